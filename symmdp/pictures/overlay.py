"""What a solution adds to a diagram: a value in each state, and actions in colour."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from symmdp.algebra.integers import Mask
from symmdp.analysis.reach import staying
from symmdp.analysis.setting import Setting

_FORM_STATES, _FORM_CHOICES, _FORM_BITS = 30, 120, 12_000
_STATES_TIMES_PARAMETERS = 24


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


def has_short_forms(setting: Setting) -> bool:
    """Whether closed forms are likely to be quick to find, and short enough to read."""
    table = setting.model.table
    if len(table) > _FORM_STATES or len(table.moves) > _FORM_CHOICES:
        return False
    if setting.symbolic:
        return len(table) * len(setting.model.space.free) <= _STATES_TIMES_PARAMETERS
    return sum(int(x).bit_length() for x in table.moves.totals) <= _FORM_BITS


def _best(setting: Setting) -> Mask:
    """Choices such that every policy made of them is optimal."""
    table, best = setting.model.table, setting.optimum
    if setting.gamma != 1:
        return best.greedy
    # At γ = 1, greedy actions that can go round for ever may never collect the value.
    circling = table.any(staying(table, best.greedy & ~setting.model.named.terminal[table.owners]))
    taken = np.isin(np.arange(len(best.greedy)), best.policy)
    found: Mask = best.greedy & (taken | ~circling[table.owners])
    return found
