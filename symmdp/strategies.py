"""Hypothesis strategies for models, policies and discounts.

Rows are small integer weights, normalised, so every model is valid as drawn. The small ranges
make ties, zero rewards and self-loops common. Models shrink toward one state that pays nothing.
"""

from fractions import Fraction
from typing import TYPE_CHECKING, Any

from hypothesis import strategies as st

from symmdp.model.models import MDP, MRP, MarkovChain
from symmdp.numbers.reading import Number

if TYPE_CHECKING:
    from sympy import Rational

__all__ = ["chains", "discounts", "mdps", "mrps", "policies"]

_REWARDS: st.SearchStrategy[Any] = (
    st.sampled_from([0, 1, -1, 2, -2, Fraction(1, 2)]) | st.just(0) | st.integers(-10, 10)
)


def _distributions(among: list[Any], most: int) -> st.SearchStrategy[list[tuple[Any, Fraction]]]:
    def normalise(drawn: list[tuple[Any, int]]) -> list[tuple[Any, Fraction]]:
        total = sum(weight for _, weight in drawn)
        return [(item, Fraction(weight, total)) for item, weight in drawn]

    pairs = st.tuples(st.sampled_from(among), st.integers(1, 4))
    return st.lists(pairs, min_size=1, max_size=most).map(normalise)


def _outline(
    draw: st.DrawFn, min_states: int, max_states: int, rewards: st.SearchStrategy[Number]
) -> tuple[list[str], list[str], st.SearchStrategy[list[dict[str, Any]]]]:
    """The states that act, the terminal ones, and a strategy for one row of outcomes."""
    states = [f"s{i}" for i in range(draw(st.integers(min_states, max_states)))]
    terminal = ["end"] if draw(st.booleans()) else []
    moves = _distributions(states + terminal, 3)

    @st.composite
    def rows(draw: st.DrawFn) -> list[dict[str, Any]]:
        return [{"to": to, "p": p, "reward": draw(rewards)} for to, p in draw(moves)]

    return states, terminal, rows()


@st.composite
def chains(draw: st.DrawFn, *, min_states: int = 1, max_states: int = 5) -> MarkovChain:
    """Markov chains. A terminal state, where there is one, comes on top of the count."""
    states, terminal, rows = _outline(draw, min_states, max_states, st.just(0))
    return MarkovChain({state: draw(rows) for state in states}, terminal=terminal)


@st.composite
def mrps(
    draw: st.DrawFn,
    *,
    min_states: int = 1,
    max_states: int = 5,
    rewards: st.SearchStrategy[Number] = _REWARDS,
) -> MRP:
    """Reward processes, with a reward on each outcome."""
    states, terminal, rows = _outline(draw, min_states, max_states, rewards)
    return MRP({state: draw(rows) for state in states}, terminal=terminal)


@st.composite
def mdps(
    draw: st.DrawFn,
    *,
    min_states: int = 1,
    max_states: int = 5,
    max_actions: int = 3,
    rewards: st.SearchStrategy[Number] = _REWARDS,
) -> MDP:
    """Decision processes, in which each state has its own number of actions."""
    states, terminal, rows = _outline(draw, min_states, max_states, rewards)
    choices = st.lists(rows, min_size=1, max_size=max_actions)
    actions = {state: {f"a{i}": row for i, row in enumerate(draw(choices))} for state in states}
    return MDP(actions, terminal=terminal)


@st.composite
def policies(draw: st.DrawFn, mdp: MDP, *, deterministic: bool = False) -> dict[Any, Any]:
    """Policies of `mdp`: state → action if deterministic, else state → action → probability."""
    policy: dict[Any, Any] = {}
    for state in mdp.states:
        if not (actions := list(mdp.actions(state))):
            continue
        if deterministic:
            policy[state] = draw(st.sampled_from(actions))
            continue
        shares = policy.setdefault(state, {})
        for action, p in draw(_distributions(actions, len(actions))):
            shares[action] = shares.get(action, 0) + p
    return policy


def discounts(*, include_one: bool = False) -> st.SearchStrategy["Rational"]:
    """Discounts in [0, 1), with 0 and some very near 1; 1 itself only if asked for."""
    from sympy import Rational

    usual = [
        Rational(1, 2),
        Rational(0),
        Rational(9, 10),
        Rational(99, 100),
        1 - Rational(1, 10**30),
    ]
    hundredths = st.integers(0, 99).map(lambda n: Rational(n, 100))
    return (
        st.sampled_from(usual)
        | hundredths
        | (st.just(Rational(1)) if include_one else st.nothing())
    )
