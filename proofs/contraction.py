"""The Bellman backups keep order, and shrink the largest difference by the factor γ.

Scope: any numbers of states and actions, 0 ≤ γ < 1.

The lookahead of u at (s, a) is R^a_s + γ·(P^a u)(s). The backup T^π u averages it over a by π, and
T* u takes its maximum over a. T stands for either, and ‖u‖ for the largest |u(s)|.
"""

import z3
from _steps import induction, prove, section, standard, title, uses

title(__doc__)
gamma, c, d, R, Pu, Pv, Tu, Tv = z3.Reals("gamma c d R Pu Pv Tu Tv")

section("The shift rule: if u ≤ v + c in every state, then Tu ≤ Tv + γc. At c = 0, T keeps order.")
uses("averages.py, over successors: P^a u ≤ P^a v + c.")
prove(
    "Each lookahead of u is at most that of v, plus γc.",
    [gamma >= 0, Pu <= Pv + c],
    R + gamma * Pu <= R + gamma * Pv + gamma * c,
)
uses("averages.py, over actions: an average or a maximum keeps that inequality.")

section("Contraction: ‖Tu − Tv‖ ≤ γd, where d = ‖u − v‖.")
uses("The shift rule twice, as u ≤ v + d and v ≤ u + d in every state.")
prove(
    "|Tu − Tv| ≤ γd in every state.",
    [Tu <= Tv + gamma * d, Tv <= Tu + gamma * d],
    z3.Abs(Tu - Tv) <= gamma * d,
)

section("T has exactly one fixed point, and repeated backups converge to it.")
standard("Banach's theorem: a contraction of ℝ^n has a fixed point.")
prove(
    "Two fixed points at distance d have d ≤ γd, so d = 0.",
    [gamma < 1, d >= 0, d <= gamma * d],
    d == 0,
)
error, next_error, power = z3.Reals("error next_error power")
induction(
    "A start at distance d from the fixed point is within γ^k·d of it after k backups.",
    [gamma >= 0, next_error <= gamma * error],
    lambda error, power: error <= power * d,
    first=(d, 1),
    before=(error, power),
    after=(next_error, gamma * power),
)
standard("γ^k tends to 0.")
