"""I − γP is invertible for 0 ≤ γ < 1, and singular at γ = 1.

Scope: any number of states, any P with entries ≥ 0 and rows that sum to 1.
"""

import sympy as sp
import z3
from _steps import identity, induction, prove, section, standard, stochastic, title, uses

title(__doc__)

section("Below 1. Suppose (I − γP)x = 0.")
gamma, m, x, Px = z3.Reals("gamma m x Px")
standard("There are finitely many states, so |x| takes its largest value m at some state s.")
uses("averages.py: (Px)(s) is an average of entries of x, so it lies between −m and m.")
prove(
    "From x(s) = γ·(Px)(s) it follows that m = 0, and so x = 0.",
    [gamma >= 0, gamma < 1, m == z3.Abs(x), -m <= Px, Px <= m, x - gamma * Px == 0],
    m == 0,
)
standard("A square matrix that sends only 0 to 0 is invertible.")

section("At 1. Add up row s of I − P, column by column.")
s, k, n = z3.Ints("s k n")
p, total, mass = z3.Reals("p total mass")


def entry(column):
    return z3.If(s == column, 1, 0) - p


def partial(columns, total, mass):
    return total == z3.If(s <= columns, 1, 0) - mass


induction(
    "The first k entries sum to [s ≤ k] − (P_s1 + … + P_sk).",
    [s >= 1],
    partial,
    first=(1, entry(1), p),
    before=(k, total, mass),
    after=(k + 1, total + entry(k + 1), mass + p),
)
prove(
    "The whole row sums to 0, so I − P sends the vector of ones to 0.",
    [partial(n, total, mass), s <= n, mass == 1],
    total == 0,
)
standard("A matrix that sends a non-zero vector to 0 is singular.")

section("The same from the determinant alone: all models of 2, 3 and 4 states.")
for size in (2, 3, 4):
    P = stochastic("p", size, size)
    identity(f"det(I − P) = 0 for {size} states.", (sp.eye(size) - P).det("berkowitz"), 0)
