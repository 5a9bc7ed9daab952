"""What a solution adds to a diagram: a value in each state, and actions in colour."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from symmdp.algebra.integers import Mask
from symmdp.analysis.setting import Setting


class Overlay(NamedTuple):
    values: Sequence[Any] = ()  # by state, or none at all
    chosen: frozenset[int] = frozenset()  # choices


def overlay_of(setting: Setting, with_values: bool = True) -> Overlay:
    if setting.optimal:
        chosen = np.flatnonzero(_best(setting)).tolist()
    else:
        chosen = [] if setting.fixed is None else setting.fixed.columns.tolist()
    states = range(len(setting.model.states)) if with_values else ()
    return Overlay([setting.v[s] for s in states], frozenset(chosen))


def _best(setting: Setting) -> Mask:
    """Choices such that every policy made of them is optimal."""
    table, best = setting.model.table, setting.optimum
    if setting.gamma != 1:
        return best.greedy
    # At γ = 1, greedy actions that can go round for ever may never collect the value.
    circling = ~setting.model.named.terminal
    while ((fewer := table.any(table.within(circling) & best.greedy)) != circling).any():
        circling = fewer
    taken = np.isin(np.arange(len(best.greedy)), best.policy)
    found: Mask = best.greedy & (taken | ~circling[table.owners])
    return found
