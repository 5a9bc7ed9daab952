"""A policy makes an MDP a reward process, with P^π = Σ_a π(a|s)·P^a and R^π = Σ_a π(a|s)·R^a.

Scope: any numbers of states and actions, any stationary policy, any γ.

Number the pairs (s, a). Row (s, a) of P holds P^a_{ss'}, and that of R holds R^a_s. Row s of Π
holds π(a|s) at the pairs (s, a), and 0 elsewhere. Then P^π = ΠP and R^π = ΠR.
"""

from itertools import pairwise, product

import sympy as sp
from _steps import identity, section, standard, stochastic, title, uses

title(__doc__)
n, pairs = sp.symbols("n pairs", integer=True, positive=True)
Pi, P = sp.MatrixSymbol("Pi", n, pairs), sp.MatrixSymbol("P", pairs, n)

section("ΠP is a transition matrix between states, and PΠ is one between pairs.")
uses("averages.py: each entry is an average of numbers in [0, 1], so it is in [0, 1].")
for name, first, second in [("ΠP", Pi, P), ("PΠ", P, Pi)]:
    outer, inner = sp.OneMatrix(first.rows, 1), sp.OneMatrix(first.cols, 1)
    a, b = name
    identity(
        f"{name}·1 − 1 = {a}({b}·1 − 1) + ({a}·1 − 1). Both brackets are 0, so rows sum to 1.",
        first * second * outer - outer,
        first * (second * outer - inner) + (first * inner - outer),
    )

section("The MDP and the reward process expect the same reward at every step.")
standard(
    """The policy sees only the state, and the move only the pair. By total probability the next
    state has the law ΠP whatever came before, and the pair after k moves has the law Π(PΠ)^k."""
)


def gap(pair_power, state_power):
    """Π(PΠ)^k − (ΠP)^k·Π, given the two powers."""
    return Pi * pair_power - state_power * Pi


X, Y = sp.MatrixSymbol("X", pairs, pairs), sp.MatrixSymbol("Y", n, n)
identity("Base: Π(PΠ)^k = (ΠP)^k·Π at k = 0.", gap((P * Pi) ** 0, (Pi * P) ** 0), 0 * Pi)
identity(
    """Step: the difference at k + 1 is that at k times PΠ, so it stays 0. Times R, the two sides
    are the MDP's mean reward and (P^π)^k·R^π.""",
    gap(X * (P * Pi), Y * (Pi * P)),
    gap(X, Y) * P * Pi,
)

section("The Markov property, path by path: all models of 2 states and 2 actions, over 3 moves.")
two = range(2)
pi, moves = stochastic("pi", 2, 2), [stochastic(f"p{a}", 2, 2) for a in two]
P_pi = sp.Matrix(2, 2, lambda s, t: sum(pi[s, a] * moves[a][s, t] for a in two))
paths = [list(pairwise(path)) for path in product(two, repeat=4)]


def probability(path, actions):
    return sp.prod(pi[s, a] * moves[a][s, t] for (s, t), a in zip(path, actions, strict=True))


identity(
    "Summed over the actions taken, a path's probability is the product of its entries of P^π.",
    sp.Matrix([sum(probability(path, a) for a in product(two, repeat=3)) for path in paths]),
    sp.Matrix([sp.prod(P_pi[move] for move in path) for path in paths]),
)
