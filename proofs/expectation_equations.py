"""The four Bellman expectation equations, which tie v_π and q_π together.

Scope: any numbers of states and actions, any stationary policy, 0 ≤ γ < 1. The matrices Π, P and
R are those of reward_process.py.
"""

import sympy as sp
from _steps import identity, section, stochastic, title, uses

title(__doc__)
gamma = sp.Symbol("gamma")


def v_from_q(Pi, q):
    return Pi * q


def q_from_v(P, R, v):
    return R + gamma * P * v


def v_from_v(Pi, P, R, v):
    return Pi * R + gamma * (Pi * P) * v


def q_from_q(Pi, P, R, q):
    return R + gamma * (P * Pi) * q


n, pairs = sp.symbols("n pairs", integer=True, positive=True)
Pi, P = sp.MatrixSymbol("Pi", n, pairs), sp.MatrixSymbol("P", pairs, n)
R, q, v = sp.MatrixSymbol("R", pairs, 1), sp.MatrixSymbol("q", pairs, 1), sp.MatrixSymbol("v", n, 1)

section("v from v, and q from q.")
uses(
    """reward_process.py: the states form the reward process (ΠP, ΠR), whose value is v_π. The
    pairs form the reward process (PΠ, R), whose value is q_π."""
)
uses(
    """bellman_equation.py and matrix_solution.py: so v_π is the only solution of v = ΠR + γΠPv,
    and q_π is the only solution of q = R + γPΠq."""
)

section("v from q: v_π = Πq_π.")
guess = v_from_q(Pi, q)
identity(
    "Πq misses the equation for v by Π(q − R − γPΠq). That is 0 at q_π, so Πq_π is v_π.",
    guess - v_from_v(Pi, P, R, guess),
    Pi * (q - q_from_q(Pi, P, R, q)),
)

section("q from v: q_π = R + γPv_π.")
guess = q_from_v(P, R, v)
identity(
    "R + γPv misses the equation for q by γP(v − ΠR − γΠPv). That is 0 at v_π, so it is q_π.",
    guess - q_from_q(Pi, P, R, guess),
    gamma * P * (v - v_from_v(Pi, P, R, v)),
)

section("The matrices spell the lecture's sums: all models of 3 states and 2 actions.")
S, A = range(3), range(2)
SA = [(s, a) for s in S for a in A]
pi, P = stochastic("pi", 3, 2), stochastic("p", 6, 3)
Pi = sp.Matrix([[pi[s, a] if s == row else 0 for s, a in SA] for row in S])
R, q, v = (sp.Matrix(sp.symbols(names)) for names in ("R:6", "q:6", "v:3"))


def over_actions(x):
    return sp.Matrix([sum(pi[s, a] * x[SA.index((s, a))] for a in A) for s in S])


def over_successors(x):
    return sp.Matrix([R[i] + gamma * sum(P[i, t] * x[t] for t in S) for i in range(len(SA))])


identity("v(s) = Σ_a π(a|s)·q(s,a)", v_from_q(Pi, q), over_actions(q))
identity("q(s,a) = R^a_s + γ Σ_s' P^a_ss'·v(s')", q_from_v(P, R, v), over_successors(v))
identity(
    "v(s) = Σ_a π(a|s)·(R^a_s + γ Σ_s' P^a_ss'·v(s'))",
    v_from_v(Pi, P, R, v),
    over_actions(over_successors(v)),
)
identity(
    "q(s,a) = R^a_s + γ Σ_s' P^a_ss' Σ_a' π(a'|s')·q(s',a')",
    q_from_q(Pi, P, R, q),
    over_successors(over_actions(q)),
)
