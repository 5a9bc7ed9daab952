"""A model's rows from a function of the state."""

from collections.abc import Callable, Iterable
from typing import Any

from symmdp import limits
from symmdp.model.description import draft_decisions, draft_process, sequence
from symmdp.model.draft import State, require_name
from symmdp.runtime import progress


def explore(
    moves: Callable[[Any], Any], states: Iterable[State], decisions: bool
) -> tuple[dict[State, Any], list[State]]:
    """The row of each state that can be reached, and those states in order. None is no row."""
    queue = sequence(states, "The states to start from", "[0] or range(10)")
    for state in queue:
        require_name(state)
    queue, rows = list(seen := dict.fromkeys(queue)), dict[State, Any]()
    for state in queue:
        limits.EXPLORED.check(len(queue))
        progress.at("exploring", len(rows), "states")
        if (row := moves(state)) is None or (isinstance(row, dict | list) and not row):
            continue
        rows[state] = row
        one = {state: row}
        draft = (
            draft_decisions(one, None, None, None)
            if decisions
            else draft_process(one, None, None, None, None)
        )
        for target in draft.targets:
            require_name(target)
            if target not in seen:
                seen[target] = None
                queue.append(target)
    return rows, queue
