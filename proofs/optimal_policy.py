"""Some deterministic policy is at least as good as every policy, in every state at once.

Scope: any finite numbers of states and actions, 0 ≤ γ < 1. The rivals may be random, and may
depend on the time and on the whole history.
"""

import z3
from _steps import induction, prove, section, standard, title, uses

title(__doc__)
gamma, R, u, Pu, B = z3.Reals("gamma R u Pu B")

section("The candidate.")
uses("contraction.py: T* has a fixed point u. So u(s) = max_a [R^a_s + γ·(P^a u)(s)].")
standard("Each state has finitely many actions, so some action g(s) attains that maximum.")

section("No policy earns more than u.")
standard(
    """There are finitely many states, so |u| ≤ B for some B. By total expectation, a policy's mean
    return over k + 1 steps is an average over its first action of R^a_s + γ·W. Here W averages,
    over the successors, the mean return of k steps of whatever the policy does next."""
)
W, power = z3.Reals("W power")


def capped(earned, u, power):
    return earned <= u + power * B


uses("averages.py: a bound that holds in every successor, or for every action, holds on average.")
induction(
    "From any state and history, k steps earn at most u(s) + γ^k·B on average.",
    [gamma >= 0, z3.Abs(u) <= B, R + gamma * Pu <= u],
    capped,
    first=(0, u, 1),
    before=(W, Pu, power),
    after=(R + gamma * W, u, gamma * power),
)
standard("γ^k·B tends to 0, and the mean return of k steps tends to v_π. So v_π ≤ u.")

section("The deterministic policy g earns u.")
v, Pv, d = z3.Reals("v Pv d")
uses("expectation_equations.py: v_g(s) = R^a_s + γ·(P^a v_g)(s), with a = g(s).")
standard("|v_g − u| takes its largest value d at some state.")
uses("averages.py: P^a v_g and P^a u differ by at most d.")
prove(
    "At that state d ≤ γd, so d = 0. Hence v_g = u.",
    [
        gamma >= 0,
        gamma < 1,
        u == R + gamma * Pu,
        v == R + gamma * Pv,
        d == z3.Abs(v - u),
        z3.Abs(Pv - Pu) <= d,
    ],
    d == 0,
)

section("So v* = max over π of v_π exists and is u, and g attains it.")
optimal = z3.Real("optimal")
prove(
    "Every optimal policy has the value v*: it is no worse than g, and no better than u.",
    [optimal >= v, v == u, optimal <= u],
    optimal == u,
)
