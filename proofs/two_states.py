"""The main inequalities again, put to z3 with the whole model and no induction or limit.

Scope: all models of 2 states and 2 actions, 0 ≤ γ < 1. A policy's value is here any solution of its
Bellman equation. This guards the steps by which the proofs for any size are joined.
"""

from itertools import product

import z3
from _steps import larger, prove, section, title

title(__doc__)
two = range(2)
gamma = z3.Real("gamma")
R, p = ([z3.RealVector(f"{name}{s}", 2) for s in two] for name in "Rp")
u, v, pi = (z3.RealVector(name, 2) for name in ("u", "v", "pi"))


def unit(*numbers):
    return [z3.And(x >= 0, x <= 1) for x in numbers]


def q(v, s, a):
    return R[s][a] + gamma * (p[s][a] * v[0] + (1 - p[s][a]) * v[1])


def best(v, s):
    return larger(q(v, s, 0), q(v, s, 1))


def distance(u, v):
    return larger(z3.Abs(u[0] - v[0]), z3.Abs(u[1] - v[1]))


def at_least(u, v):
    return z3.And(u[0] >= v[0], u[1] >= v[1])


model = [gamma >= 0, gamma < 1, *unit(*p[0], *p[1])]
value_of_pi = [*unit(*pi), *(v[s] == pi[s] * q(v, s, 0) + (1 - pi[s]) * q(v, s, 1) for s in two)]

section("Contraction.")
for s in two:
    prove(
        f"|T*u − T*v| ≤ γ·‖u − v‖ in state {s + 1}.",
        model,
        z3.Abs(best(u, s) - best(v, s)) <= gamma * distance(u, v),
    )

section("Improvement and optimality.")
improvable = z3.And([v[s] <= best(v, s) for s in two])
prove("Every policy's value v has v ≤ T*v.", model + value_of_pi, improvable)
fixed = [u[s] == best(u, s) for s in two]
prove("A solution of u = T*u is ≥ every such v.", [*model, improvable, *fixed], at_least(u, v))

# One query for each deterministic policy is far easier for z3 than one for all four.
for g in product(two, two):
    section(f"The policy that takes the actions {g[0] + 1} and {g[1] + 1}, with the value u.")
    value_of_g = [u[s] == q(u, s, g[s]) for s in two]
    prove(
        "If one step of it loses nothing against v, as when it is greedy for v_π, then u ≥ v.",
        [*model, *value_of_g, *(v[s] <= q(v, s, g[s]) for s in two)],
        at_least(u, v),
    )
    prove(
        "If one step of it keeps v, as when it is greedy for a solution of v = T*v, then u = v.",
        [*model, *value_of_g, *(v[s] == q(v, s, g[s]) for s in two)],
        distance(u, v) == 0,
    )
