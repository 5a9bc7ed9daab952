"""Policy iteration in floats. It only proposes a policy: exact iteration has the last word."""

import numpy as np

from symmdp.algebra import floating
from symmdp.algebra.integers import Floats, Index
from symmdp.model.table import Table

# Short of 1, every policy has a value, and a free loop no longer ties with getting on.
_LARGEST_GAMMA = 1 - 2.0**-33
_NOISE = 2.0**-46
# Sweeps between evaluations: each carries news one step further, for a fraction of the cost.
_SWEEPS = 8


@np.errstate(all="ignore")
def guess_policy(table: Table, rewards: Floats, gamma: float) -> Index:
    moves, gamma = table.moves, min(gamma, _LARGEST_GAMMA)
    policy = table.best(rewards)
    record = np.full(len(table), -np.inf)
    for _ in range(len(table) + 50):
        chosen = np.zeros(len(rewards), dtype=bool)
        chosen[policy] = True
        used = chosen[moves.rows]
        solve = floating.factor(
            len(table), table.sources[used], moves.columns[used], gamma * moves.floats[used]
        )
        if solve is None:
            break
        v = solve(rewards[policy])
        # Rounding can make tied actions take turns for ever, but cannot go on raising values.
        if not (v > record + 64 * _NOISE * np.abs(v)).any():
            break
        record = np.maximum(record, v)
        noise = _NOISE * (np.abs(rewards) + moves.estimate(np.abs(v)))[policy]
        for sweep in range(_SWEEPS):
            q = rewards + gamma * moves.estimate(v)
            best = table.best(q)
            if not (better := q[best] > q[policy] + noise).any():
                if sweep == 0:
                    return policy
                break
            policy = np.where(better, best, policy)
            v = q[policy]
    return policy
