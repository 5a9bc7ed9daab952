"""Averages and maxima keep order: the lemmas behind every inequality in this folder.

Scope: any number of terms. An average has weights p ≥ 0 that sum to 1, such as a row of P or the
probabilities that a policy gives to actions.
"""

import z3
from _steps import induction, larger, prove, section, standard, title

title(__doc__)
p, x, y, c = z3.Reals("p x y c")  # the next term
W, X, Y = z3.Reals("W X Y")  # the total weight, and the sums or maxima, of the terms before it

section("If x ≤ y + c in every term, then avg x ≤ avg y + c. The constant c may have any sign.")


def shifted(weight, sum_x, sum_y):
    return sum_x <= sum_y + c * weight


induction(
    "Σ p·x ≤ Σ p·y + c·Σ p, by induction on the number of terms.",
    [p >= 0, x <= y + c],
    shifted,
    first=(p, p * x, p * y),
    before=(W, X, Y),
    after=(W + p, X + p * x, Y + p * y),
)
prove("With Σ p = 1, avg x ≤ avg y + c.", [shifted(W, X, Y), W == 1], Y + c >= X)

section("An average lies between any bounds on its terms.")
low, high = z3.Reals("low high")


def between(weight, total):
    return z3.And(low * weight <= total, total <= high * weight)


induction(
    "If low ≤ x ≤ high in every term, then low·Σ p ≤ Σ p·x ≤ high·Σ p.",
    [p >= 0, low <= x, x <= high],
    between,
    first=(p, p * x),
    before=(W, X),
    after=(W + p, X + p * x),
)
prove("With Σ p = 1, low ≤ avg x ≤ high.", [between(W, X), W == 1], z3.And(low <= X, high >= X))

section("If x ≤ y + c in every term, then max x ≤ max y + c.")
x0, y0 = z3.Reals("x0 y0")
induction(
    "The running maxima keep the inequality, from two terms on. One term is its own maximum.",
    [x0 <= y0 + c, x <= y + c],
    lambda max_x, max_y: max_x <= max_y + c,
    first=(larger(x0, x), larger(y0, y)),
    before=(X, Y),
    after=(larger(X, x), larger(Y, y)),
)
standard("The principle of induction, here and in every script.")
