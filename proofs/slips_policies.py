"""Common slips about what a policy is, each with a counterexample.

Scope: one model for each slip.
"""

import sympy as sp
from _steps import computed, identity, refute, section, title

import symmdp as sm

title(__doc__)
half, p = sp.Rational(1, 2), sp.Symbol("p")

section(
    """Slip: a policy that ignores the history also ignores the time. Stay pays 1, quit pays 2 and
    ends, and there are two steps to play at γ = 1:"""
)
# The library's policies are stationary, so the clock is unrolled into the states.
timed = sm.MDP(
    {
        now: {"stay": {"reward": 1, "to": later}, "quit": {"reward": 2, "to": "end"}}
        for now, later in [("first", "second"), ("second", "end")]
    },
    terminal=["end"],
    parameters=["p"],
    policies={"steady": {now: {"stay": p, "quit": 1 - p} for now in ("first", "second")}},
)
steady = sm.values(timed, 1, "steady")["first"]
refute(
    "The most that can be earned",
    slip=sp.maximum(steady, p, sp.Interval(0, 1)),
    truth=sm.values(timed.set(p=0), 1)["first"],  # the optimum does not depend on p
)

section("Slip: infinitely many policies have infinitely many values. Two equal loops pay 1:")
twins = sm.MDP(
    {"A": {a: {"reward": 1, "to": "A"} for a in ("left", "right")}},
    parameters=["p"],
    policies={"mixed": {"A": {"left": p, "right": 1 - p}}},
)
mixed = sm.values(twins, policy="mixed")["A"]
identity("Every mixture has the one value 1/(1 − γ).", mixed, 1 / (1 - sm.gamma))

section(
    """Slip: a deterministic policy has a certain outcome, and so does a state's only action. The
    only action in A is to toss a coin, which stays or ends:"""
)
coin = sm.MDP({"A": {"toss": {"A": half, "end": half}}}, terminal=["end"])
chance = sm.episode_probability(coin, ["A", "toss", "end"], {"A": "toss"})
refute("The probability of ending at once", slip=1, truth=chance)

section("Slip: a fixed policy fixes each move's reward. A coin picks a loop that pays 0 or 2:")
loops = sm.MDP({"A": {"low": "A", "high": {"reward": 2, "to": "A"}}})
[mean] = sm.reward_vector(loops, "uniform")
for a in loops.actions("A"):
    refute(f"The reward of A → A by {a}", slip=mean, truth=sm.episode_return(loops, ["A", a, "A"]))

section(
    """Slip: against half rock, and a quarter each of paper and scissors, the optimal deterministic
    policy is scissors half of the time. One round pays 1 for a win and −1 for a loss:"""
)
HANDS = ["rock", "paper", "scissors"]  # each beats the one before it


def payoff(mine, theirs):
    return [0, 1, -1][(HANDS.index(mine) - HANDS.index(theirs)) % 3]


def one_round(*odds):
    theirs = list(zip(HANDS, odds, strict=True))
    plays = {a: [{"to": "end", "p": p, "reward": payoff(a, b)} for b, p in theirs] for a in HANDS}
    return sm.MDP({"A": plays}, terminal=["end"], gamma=1)


game = one_round("1/2", "1/4", "1/4")
best = sm.solve(game)
refute("The best hand", slip="scissors", truth=best.policy["A"])
# Paper is the best use of the other half, so no other such mixture does better.
mixture = sm.values(game, policy={"A": {"scissors": half, best.policy["A"]: half}})
refute("The best mean reward", slip=mixture["A"], truth=best.values["A"])

section("Slip: repeating one hand is best, because that hand is the likeliest to win.")
q = sm.q_values(one_round("1/3", "1/3", "1/3"))["A"]
computed("Against a uniform opponent every hand earns 0, so all tie.", set(q.values()) == {0})
counter = {last: max(HANDS, key=lambda hand: payoff(hand, last)) for last in HANDS}
learner = sm.MDP(
    {last: {a: {"reward": payoff(a, counter[last]), "to": a} for a in HANDS} for last in HANDS}
)
refute(
    "The best reward a round, against one who counters the last hand",
    slip=sm.long_run(learner, dict.fromkeys(HANDS, "rock")).gain["rock"],
    truth=sm.long_run(learner).gain["rock"],
)
