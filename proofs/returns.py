"""The return satisfies G_t = R_{t+1} + γ·G_{t+1}, and is finite when γ < 1.

Scope: any sequence of rewards. The recursion holds for every γ over a finite episode, and for
0 ≤ γ < 1 over an endless one with bounded rewards.
"""

import sympy as sp
import z3
from _steps import identity, induction, prove, section, standard, title

title(__doc__)

section("Let G(t, n) be the sum of γ^k·R_{t+k+1} over k < n, the return of n steps.")
gamma, R = sp.Symbol("gamma"), sp.Function("R")
t, n = sp.symbols("t n", integer=True, nonnegative=True)


def term(t, k):
    return gamma**k * R(t + k + 1)


def gap(now, later):
    """G(t, n+1) − R_{t+1} − γ·G(t+1, n), given those two returns."""
    return now - R(t + 1) - gamma * later


now, later = sp.symbols("now later")
identity("Base: G(t, 1) = R_{t+1} + γ·G(t+1, 0).", gap(term(t, 0), 0), 0)
identity(
    "Step: one more term in each return leaves G(t, n+1) − R_{t+1} − γ·G(t+1, n) as it was, at 0.",
    gap(now + term(t, n + 1), later + term(t + 1, n)),
    gap(now, later),
)

section("The series converges when 0 ≤ γ < 1 and every |R| ≤ M.")
g, reward, M, S, w = z3.Reals("gamma reward M S w")
given = [g >= 0, g < 1, z3.Abs(reward) <= M]


def bounded(total, power):
    return z3.And(power >= 0, (1 - g) * total <= M * (1 - power))


induction(
    "The sum S of |γ^k·R_{t+k+1}| over k < n has (1 − γ)·S ≤ M·(1 − γ^n).",
    given,
    bounded,
    first=(0, 1),
    before=(S, w),
    after=(S + z3.Abs(w * reward), g * w),
)
prove("So S ≤ M/(1 − γ) for every n.", [*given, bounded(S, w)], M / (1 - g) >= S)
standard(
    """A series whose absolute partial sums are bounded converges. Letting n grow in the
    recursion gives G_t = R_{t+1} + γ·G_{t+1}."""
)
