"""Common slips in reading the Bellman equations, each with a counterexample.

Scope: one model for each slip, and the lecture's own where the slip is often made. With one state
the readings agree, so each counterexample has two.
"""

import sympy as sp
from _steps import computed, refute, section, title

import symmdp as sm

title(__doc__)
half = sp.Rational(1, 2)


def matrices(process, gamma):
    v = sm.values(process, gamma)
    column = sp.Matrix([v[s] for s in process.states])
    return sm.transition_matrix(process), sm.reward_vector(process), column


section("A pays 1 and ends, and γ = 1/2.")
P, R, v = matrices(sm.MRP({"A": "end"}, rewards={"A": 1}, terminal=["end"]), half)
computed(f"v = {list(v)} satisfies v = R + γPv.", v == R + half * P * v)

section("Slip: the equation takes the next state's reward.")
refute("v(A)", slip=(P * R + half * P * v)[0], truth=v[0])

section("Slip: the sum runs over the states that lead here.")
refute("v(end)", slip=(R + half * P.T * v)[1], truth=v[1])

section("Slip: row 1 of the matrix form multiplies V(1), in place of the whole vector.")
x = sp.Symbol("x")
[scalar] = sp.solve(R[0] + half * sum(P.row(0) * x) - x, x)
refute("v(A)", slip=scalar, truth=v[0])

section("The sum over predecessors again, in the Student MRP at γ = 1.")
student = sm.load("student-mrp")
P, R, v = matrices(student, 1)
c3 = student.states.index("C3")
refute("The weights at C3", slip=sum(P.col(c3)), truth=sum(P.row(c3)))
refute("v(C3)", slip=(R + P.T * v)[c3], truth=v[c3])

section(
    """Slip: in max_a R + γ Σ P·v*, written without brackets, the max covers only R. In A, stay
    pays 2 and loops, quit pays 3 and ends, and γ = 1/2:"""
)
offers = {"stay": {"reward": 2, "to": "A"}, "quit": {"reward": 3, "to": "end"}}
mdp = sm.MDP({"A": offers}, terminal=["end"], gamma=half)


def unbracketed(mdp, s):
    best = sm.solve(mdp)
    reward = {a: sum(o.p * o.reward for o in mdp.outcomes(s, a)) for a in mdp.actions(s)}
    future = {a: best.q_values[s][a] - reward[a] for a in reward}
    hasty = max(reward, key=reward.get)
    refute(f"The action in {s}", slip=hasty, truth=best.policy[s])
    refute(f"v*({s})", slip=reward[hasty] + future[hasty], truth=best.values[s])
    apart = max(reward.values()) + max(future.values())
    refute(f"v*({s}), with a max for each term", slip=apart, truth=best.values[s])


unbracketed(mdp, "A")
section("The same in the Student MDP, at γ = 1.")
unbracketed(sm.load("student-mdp"), "C2")
