"""The value v(s) = E[G_t | S_t = s] of a reward process satisfies v = R + γPv.

Scope: any number of states, 0 ≤ γ < 1.
"""

from itertools import pairwise, product

import sympy as sp
from _steps import identity, section, standard, stochastic, title, uses

title(__doc__)
gamma = sp.Symbol("gamma")
n = sp.Symbol("n", integer=True, positive=True)
k = sp.Symbol("k", integer=True, nonnegative=True)


def term(P, R, k):
    return gamma**k * P**k * R


section("Let v_k be the expected return of k steps.")
standard(
    """By the Markov property and total expectation, the reward after j moves has mean P^j·R.
    Expectation is linear, so v_k is the sum of γ^j·P^j·R over j < k."""
)
P = sp.MatrixSymbol("P", n, n)
R, longer, shorter = (sp.MatrixSymbol(name, n, 1) for name in ("R", "longer", "shorter"))


def gap(longer, shorter):
    return longer - R - gamma * P * shorter


zero = sp.ZeroMatrix(n, 1)
identity("Base: v_1 = R + γP·v_0.", gap(term(P, R, 0), zero), zero)
identity(
    "Step: one more term in each sum leaves v_{k+1} − R − γP·v_k as it was, at 0.",
    gap(longer + term(P, R, k + 1), shorter + term(P, R, k)),
    gap(longer, shorter),
)
uses("returns.py: the returns of k steps converge, and all lie within one bound.")
standard("So v_k tends to v, by dominated convergence, and in the limit v = R + γPv.")

section("The formula for v_k, from the definition alone: all models of 3 states, over 4 steps.")
P, R = stochastic("p", 3, 3), sp.Matrix(sp.symbols("R1:4"))


def expected_return(start):
    paths = [(start, *rest) for rest in product(range(3), repeat=3)]
    return sum(
        sp.prod(P[s, t] for s, t in pairwise(path))
        * sum(gamma**j * R[s] for j, s in enumerate(path))
        for path in paths
    )


identity(
    "Σ over paths of probability × return = R + γPR + γ²P²R + γ³P³R.",
    sp.Matrix([expected_return(s) for s in range(3)]),
    sum((term(P, R, j) for j in range(4)), sp.zeros(3, 1)),
)
