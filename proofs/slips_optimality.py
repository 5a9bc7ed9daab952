"""Common slips about optimal policies and values, each with a counterexample.

Scope: one model for each slip, at γ < 1.
"""

import sympy as sp
from _steps import computed, identity, refute, section, title

import symmdp as sm

title(__doc__)
half = sp.Rational(1, 2)


def loops(parameters=None, **rewards):
    """One state, with an action that loops for each reward."""
    actions = {a: {"reward": reward, "to": "A"} for a, reward in rewards.items()}
    return sm.MDP({"A": actions}, parameters=parameters)


section("Slip: π beats π' when v_π exceeds v* everywhere. Two loops pay 0 and 1, and γ = 1/2:")
mdp, work, idle = loops(idle=0, work=1), {"A": "work"}, {"A": "idle"}
refute(
    "Whether work beats idle",
    slip=sm.compare(mdp, work, "optimal", half).relation == "better",
    truth=sm.compare(mdp, work, idle, half).relation == "better",
)

section("Slip: the optimality equation is not linear, so it never has a closed form.")
v = sm.values(mdp)["A"]
identity("For those two loops v* = 1/(1 − γ), the best reward over 1 − γ.", v, 1 / (1 - sm.gamma))
student = sm.load("student-mdp")
regions = sm.regions(student)


def by_inversion(policy):
    P, R = sm.transition_matrix(student, policy), sm.reward_vector(student, policy)
    return (sp.eye(P.rows) - sm.gamma * P).LUsolve(R)


identity(
    f"In each of the Student MDP's {len(regions)} ranges of γ, v* is one policy's (I − γP)⁻¹R.",
    sp.Matrix([region.values[s] for region in regions for s in student.states]),
    sp.Matrix.vstack(*(by_inversion(region.policy) for region in regions)),
)

section("Slip: probability 1 on each maximiser of q* is a policy. Two loops both pay 1:")
twins = loops(left=1, right=1)
best = sm.solve(twins, half)
refute(
    "The total probability",
    slip=len(best.greedy["A"]),
    truth=sum(sm.transition_matrix(twins, best.policy)),
)

section(
    """Slip: an optimal policy exists even with infinitely many actions. Loop n pays 1 − 1/n, for
    n = 1, 2, …, and γ = 1/2:"""
)
n = sp.Symbol("n")
pair = loops({"n": [1, "oo"]}, this=1 - 1 / n, next=1 - 1 / (n + 1))
this, following = (sm.values(pair, half, {"A": a})["A"] for a in ("this", "next"))
gain = sp.factor(following - this)
computed(
    f"For every n, loop n + 1 is worth {gain} more than loop n, so no action is best.",
    gain.subs(n, sp.Symbol("n", positive=True)).is_positive,
)
