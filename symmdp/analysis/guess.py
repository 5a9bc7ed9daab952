"""Policy iteration in floats. It only proposes a policy: exact iteration has the last word."""

import numpy as np

from symmdp.algebra import floating
from symmdp.algebra.graphs import SMALL
from symmdp.algebra.integers import Floats, Index
from symmdp.model.table import Table
from symmdp.runtime import progress

# Short of 1, every policy has a value, and a free loop no longer ties with getting on.
_LARGEST_GAMMA = 1 - 2.0**-33
_NOISE = 2.0**-46
# Sweeps between evaluations. Each carries news one step further, and these cost about as much
# as one sparse factorisation.
_SWEEPS = 24


@np.errstate(all="ignore")
def guess_values(table: Table, gamma: float, objective: str) -> Floats:
    """The optimal values, roughly; nan if floats cannot cope."""
    rewards, gamma = table.rewards.floats(), min(gamma, _LARGEST_GAMMA)
    policy = table.offsets[:-1]
    if len(rewards) > len(table):
        policy = guess_policy(table, -rewards if objective == "min" else rewards, gamma)
    chosen = table.moves.take(policy)
    solve = floating.factor(len(table), chosen.rows, chosen.columns, gamma * chosen.floats)
    return np.full(len(table), np.nan) if solve is None else solve(rewards[policy])


@np.errstate(all="ignore")
def guess_policy(table: Table, rewards: Floats, gamma: float) -> Index:
    moves, gamma = table.moves, min(gamma, _LARGEST_GAMMA)
    sweeps = _SWEEPS if len(table) > SMALL else 2
    policy = table.best(rewards)
    v, record = rewards[policy], np.full(len(table), -np.inf)
    for step in range(len(table) + 50):
        progress.at("searching for the best policy", step, "steps")
        q = rewards + gamma * moves.estimate(v)
        noise = _NOISE * (np.abs(rewards) + moves.estimate(np.abs(v)))[policy]
        if step and not (table.greatest(q) > q[policy] + noise).any():
            break
        for _ in range(sweeps):
            v, previous = table.greatest(q), v
            if settled := bool((v == previous).all()):
                break
            q = rewards + gamma * moves.estimate(v)
        best = table.best(q)
        policy = np.where(q[best] > q[policy] + noise, best, policy)
        # The sweeps of a shallow model reach their fixed point.
        if settled and not step:
            break
        chosen = moves.take(policy)
        solve = floating.factor(len(table), chosen.rows, chosen.columns, gamma * chosen.floats)
        if solve is None:
            break
        v = solve(rewards[policy])
        # Rounding can make tied actions take turns for ever, but cannot go on raising values.
        if not (v > record + 64 * _NOISE * np.abs(v)).any():
            break
        record = np.maximum(record, v)
    return policy
