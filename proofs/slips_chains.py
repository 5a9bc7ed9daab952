"""Common slips about chains, rewards and returns, each with a counterexample.

Scope: one model for each slip.
"""

import sympy as sp
from _steps import computed, refute, section, title

import symmdp as sm

title(__doc__)
half = sp.Rational(1, 2)

section("Slip: a row of P sums to 1 over the other states. One state that loops:")
P = sm.transition_matrix(sm.MarkovChain({"A": "A"}))
refute("The row's sum", slip=sum(P.row(0)) - P[0, 0], truth=sum(P.row(0)))

section("Slip: a value is the return of a sampled episode. A coin sends A to pay 0 or 1:")
coin = sm.MRP(
    {"A": [{"to": "tails", "p": half}, {"to": "heads", "p": half, "reward": 1}]},
    terminal=["tails", "heads"],
)
for side in coin.terminal:
    sample = sm.episode_return(coin, ["A", side], 1)
    refute(f"v(A), from {side}", slip=sample, truth=sm.values(coin, 1)["A"])

section(
    """Slip: the goal is the largest return, not the largest mean. One action pays 2 for sure, and
    the other pays 0 or 3 on a coin:"""
)
bet = [{"to": "end", "p": half, "reward": prize} for prize in (0, 3)]
choice = sm.MDP({"A": {"keep": {"reward": 2, "to": "end"}, "bet": bet}}, terminal=["end"])
luckiest = max(choice.actions("A"), key=lambda a: max(o.reward for o in choice.outcomes("A", a)))
refute("The best action", slip=luckiest, truth=sm.solve(choice, 1).policy["A"])

section("Slip: a state's reward is paid on arriving there. A has reward 1, and ends:")
step = sm.MRP({"A": "end"}, rewards={"A": 1}, terminal=["end"])


def paid_on_arrival(process, episode):
    reward = dict(zip(process.states, sm.reward_vector(process), strict=True))
    return sum(half**k * reward[s] for k, s in enumerate(episode[1:]))


for name, process, episode in [
    ("The return", step, ["A", "end"]),
    ("In the Student MRP, the return", sm.load("student-mrp"), ["C1", "C2", "C3", "Pass", "Sleep"]),
]:
    refute(
        f"{name} along {' '.join(episode)} at γ = 1/2",
        slip=paid_on_arrival(process, episode),
        truth=sm.episode_return(process, episode, half),
    )

section(
    """Slip: every episode must start in the same state. A and B each loop on a reward of 0 or 1,
    as they choose, and a coin picks the start. At γ = 1/2:"""
)
rooms = {s: {"idle": s, "work": {"reward": 1, "to": s}} for s in "AB"}
fixed = sm.solve(sm.MDP(rooms), half)
tossed = sm.MDP({"start": {"toss": {"A": half, "B": half}}, **rooms})
computed(
    "The policy that is optimal from each fixed start is optimal from the random one.",
    sm.is_optimal(tossed, {"start": "toss", **fixed.policy}, half),
)
