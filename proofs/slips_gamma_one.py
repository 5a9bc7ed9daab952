"""Theorems for γ < 1 that are often carried over to γ = 1, each with a counterexample.

Scope: one model for each slip.
"""

import sympy as sp
from _steps import computed, refute, section, title

import symmdp as sm

title(__doc__)

section("Slip: (I − γP)⁻¹R gives the value for every γ in [0, 1]. One state loops and pays 1:")
loop = sm.MRP({"A": "A"}, rewards={"A": 1})
computed("I − P has no inverse.", (sp.eye(1) - sm.transition_matrix(loop)).det() == 0)
total = sm.values(loop, 1)["A"]
computed(f"The value is not finite: v(A) = {total}.", total == sp.oo)

section("The inverse fails even where the values are finite. The Student MRP:")
student = sm.load("student-mrp")
P, v = sm.transition_matrix(student), sm.values(student, 1)
computed("I − P has no inverse.", (sp.eye(P.rows) - P).det() == 0)
live = [i for i, s in enumerate(student.states) if s not in student.terminal]
solved = (sp.eye(len(live)) - P[live, live]).inv() * sm.reward_vector(student)[live, :]
computed(
    "Without the terminal state's row and column it has one, which gives the values.",
    list(solved) == [v[student.states[i]] for i in live],
)

section("Slip: a policy greedy for q* is optimal. In A, wait loops for free; go pays 1 and ends:")
mdp = sm.MDP({"A": {"wait": "A", "go": {"reward": 1, "to": "end"}}}, terminal=["end"], gamma=1)
best = sm.solve(mdp)
computed(f"Waiting is greedy: its q* is {best.q_values['A']['wait']}.", "wait" in best.greedy["A"])
waiting = sm.values(mdp, policy={"A": "wait"})
refute("The value of always waiting", slip=best.values["A"], truth=waiting["A"])

section("Slip: every finite MDP has an optimal policy. A and B alternate, paying 1 and −1:")
cycle = sm.MDP({"A": {"on": {"reward": 1, "to": "B"}}, "B": {"on": {"reward": -1, "to": "A"}}})
laps = ["A", "on", "B", "on"] * 3
sums = [sm.episode_return(cycle, laps[: 2 * k + 1], 1) for k in range(1, 6)]
computed(f"The sums go {sums}, and v*(A) is undefined.", sm.values(cycle, 1)["A"] is sp.nan)
computed("The only policy is not optimal.", not sm.is_optimal(cycle, "uniform", 1))
