"""Regions over γ.

For a policy with value N/D, the *gap* of a choice is the polynomial D·(q − v). A policy that is
optimal at one γ stays so, with the same greedy actions, until a gap that is not always 0 vanishes.
"""

from typing import Any

import numpy as np
from flint import fmpq, fmpz_poly

from symmdp.algebra.integers import Mask
from symmdp.algebra.intervals import DISCOUNTS, Interval, tile, with_points
from symmdp.algebra.roots import vanishes_at
from symmdp.algebra.series import CommonDenominator, sum_series
from symmdp.analysis.evaluation import SymbolicLookahead
from symmdp.analysis.optimum import optimum
from symmdp.analysis.regions.pieces import Answer, Partition, Piece, solved_afresh
from symmdp.model.table import Table
from symmdp.runtime import progress


def gaps(table: Table, v: CommonDenominator) -> list[fmpz_poly]:
    """For each choice, a positive multiple of q − v."""
    pairs = zip(SymbolicLookahead(table, v).scaled, v.polynomials[table.owners], strict=True)
    return [above - k * own for (above, k), own in pairs]


def tied(polynomials: list[fmpz_poly], at: Any = None) -> Mask:
    """The polynomials that are 0: everywhere, or at one point."""
    return np.array([not p if at is None else vanishes_at(p, at) for p in polynomials])


def over_gamma(table: Table, objective: str, within: Interval) -> Partition:
    def look(gamma: fmpq) -> tuple[tuple[Answer, list[fmpz_poly]], list[fmpz_poly]]:
        policy = optimum(table, gamma, objective).policy
        process = table.keep(policy)
        v = sum_series(process.moves, process.rewards)
        progress.at("finding where the best policy changes")
        return (Answer(table, None, policy, v), found := gaps(table, v)), found

    below_one = within & DISCOUNTS
    cells, pieces = tile(below_one, look), []
    # V* is continuous below 1, so a cell's formulas hold at its ends too.
    for where, (answer, found) in with_points(below_one, cells):
        pieces.append(Piece(where, tied(found, where.low if where.is_point else None), answer))
    if (one := fmpq(1)) in within:
        pieces.append(solved_afresh(Interval.at(one), table, one, objective))
    return Partition("gamma", pieces)
