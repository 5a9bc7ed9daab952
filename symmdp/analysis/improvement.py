"""Exact policy iteration, which maximises: at γ < 1, and for all γ just below 1 at once."""

import numpy as np
from flint import fmpq

from symmdp.algebra import integers as ints
from symmdp.algebra.integers import Floats, Index, Mask
from symmdp.algebra.linear import solve
from symmdp.algebra.rationals import Rationals
from symmdp.algebra.sparse import Rows
from symmdp.analysis.guess import guess_policy
from symmdp.analysis.long_run import LongRun
from symmdp.analysis.reach import end_components
from symmdp.model.table import Table


def best_discounted(table: Table, gamma: fmpq) -> tuple[Rationals, Index, Mask]:
    """V*, a policy that attains it, and the greedy choices."""
    moves = table.moves.scaled(gamma)
    policy = guess_policy(table, table.rewards.floats(), float(gamma))
    everything = np.ones(len(moves), dtype=bool)
    while True:
        v = solve(moves.take(policy), table.rewards.take(policy))
        better, tied = _improve(table, policy, everything, table.rewards, moves, v)
        if better is None:
            return v, policy, tied
        policy = better


def best_long_run(table: Table, thorough: bool = False) -> tuple[LongRun, Index, Mask]:
    """A policy of greatest gain and, among those, greatest bias; and the choices that tie.

    The terms of V(γ) about γ = 1 are compared in turn, each among the ties of the last.
    Every switch therefore raises V(γ) for all γ near 1, and no policy comes round twice.
    The third term is compared only where it can change the bias, unless `thorough`.
    """
    moves, owners = table.moves, table.owners
    policy = guess_policy(table, table.rewards.floats(), 1)
    while True:
        run = LongRun(table.keep(policy))
        better, tied = None, np.ones(len(moves), dtype=bool)
        if not run.gain.is_zero():
            better, tied = _improve(
                table, policy, tied, Rationals.zeros(len(moves)), moves, run.gain
            )
        if better is None:
            net = table.rewards - run.gain.take(owners)
            better, tied = _improve(table, policy, tied, net, moves, run.bias)
        if better is None and (thorough or circling_may_pay(table, tied, run.bias)):
            third = run.deviation(-run.bias)
            better, _ = _improve(table, policy, tied, -run.bias.take(owners), moves, third)
        if better is None:
            return run, policy, tied
        policy = better


def circling_may_pay(table: Table, tied: Mask, bias: Rationals) -> bool:
    """Circling among tied choices for ever puts off the bias, which helps only if it is below 0."""
    below = bias.numerators < 0
    return bool(below.any() and (below & table.any(end_components(table, tied))).any())


def _improve(
    table: Table, policy: Index, among: Mask, c: Rationals, moves: Rows, v: Rationals
) -> tuple[Index | None, Mask]:
    """Compare c + moves·v with v, which `policy` solves: a better policy or None, and the ties."""
    gaps, errors = _estimate_gaps(table, c, moves, v)
    signs = np.where(among, np.where(gaps > 0, 1, -1), -1)
    close = among & ~(np.abs(gaps) > errors)
    signs[policy], close[policy] = 0, False
    if len(calls := np.flatnonzero(close)):
        exact = moves.take(calls) @ v + c.take(calls) - v.take(table.owners[calls])
        signs[calls] = exact.signs()
    if not (signs > 0).any():
        return None, signs == 0
    best = table.best(np.where(signs > 0, np.fmax(gaps, 0), -1))
    return np.where(signs[best] > 0, best, policy), signs == 0


@np.errstate(all="ignore")
def _estimate_gaps(table: Table, c: Rationals, moves: Rows, v: Rationals) -> tuple[Floats, Floats]:
    """c + moves·v − v in floats, with a rigorous bound on the error; nan on overflow."""
    constants, x = c.floats(), v.floats()
    gaps = constants + moves.estimate(x) - x[table.owners]
    sizes = np.abs(constants) + moves.estimate(np.abs(x)) + np.abs(x)[table.owners]
    # Conversions, a product and a sum of k terms round under k + 16 times, by 2⁻⁵³ each.
    # The second term covers underflow, in a value or in the probability that multiplies it.
    roundings = ints.lengths(moves.offsets) + 16
    return gaps, roundings * (2.0**-52 * sizes + 2.0**-1060 * (1 + np.abs(x).max()))
