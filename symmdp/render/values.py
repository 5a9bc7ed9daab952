"""Values and q at one setting, as numbers or as closed forms."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from symmdp.algebra.quotients import PYTHON
from symmdp.analysis.evaluation import Exact
from symmdp.analysis.results import Solution, Vector
from symmdp.analysis.setting import Setting
from symmdp.analysis.totals import Totals
from symmdp.model.models import Model
from symmdp.numbers.extended import Undefined
from symmdp.render.blocks import (
    Block,
    Drawing,
    Equation,
    Math,
    Part,
    Table,
    Text,
    applied,
    math,
)
from symmdp.render.layout import decimal_cell, exact_cell


def by_name(found: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(k): list(map(str, x)) if isinstance(x, list) else str(x) for k, x in found.items()}


def v_json(model: Model, v: Any) -> dict[str, str]:
    return {str(state): str(v[s]) for s, state in enumerate(model.states)}


def q_json(model: Model, q: Vector) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for state, action, value in q_rows(model, q):
        found.setdefault(state, {})[action] = str(value)
    return found


def values_json(setting: Setting) -> dict[str, Any]:
    model, best = setting.model, Solution(setting) if setting.optimal else None
    found: dict[str, Any] = {
        "gamma": "gamma" if setting.gamma is None else str(setting.gamma),
        "set": by_name(model.space.values),
        "values": v_json(model, setting.v),
        "terminal": list(map(str, model.terminal)),
        "undefined": {
            str(model.states[s]): {
                "reason": why.reason,
                "limit": None if why.limit is None else str(why.limit),
            }
            for s, why in _undefined(setting).items()
        },
    }
    if setting.varies:
        found["holds_for"] = setting.domain.text(PYTHON)
    if setting.has_q:
        found["q"] = q_json(model, setting.q)
    if best:
        found["greedy"], found["policy"] = by_name(best.greedy), by_name(best.policy)
    return found


def title(setting: Setting, policy: str | None) -> Text:
    model = setting.model
    if setting.optimal:
        what = None if setting.estimated else "optimal values"
    else:
        what = f"{policy} policy" if policy else None
    costs = "as costs" if model.objective == "min" else None
    return Text(", ".join(filter(None, [model.name, setting.text(), what, costs])))


def values_blocks(setting: Setting, policy: str | None) -> Iterator[Block]:
    model, best = setting.model, Solution(setting) if setting.optimal else None
    yield from [title(setting, policy), None]
    if setting.varies:
        for s, state in enumerate(model.states):
            yield equation(f"v{setting.mark}", [state], setting.v[s])
    else:
        yield from _tables(setting, best)
    yield from undefined_notes(setting, _undefined(setting))


def undefined_notes(setting: Setting, states: Iterable[int]) -> Iterator[Block]:
    undefined = _undefined(setting)
    for k, s in enumerate(s for s in states if s in undefined):
        why = undefined[s]
        limit: list[Part] = [" The limit as γ rises to 1 is ", math(why.limit), "."]
        limit = [] if why.limit is None else limit
        yield from [None] * (k == 0)
        yield Text([f"v({setting.model.states[s]}) is undefined: {why.reason}.", *limit], hang=2)


def _undefined(setting: Setting) -> dict[int, Undefined]:
    return setting.v.undefined if isinstance(setting.v, Totals) else {}


def q_rows(model: Model, q: Vector) -> Iterator[tuple[str, str, Exact]]:
    for s, state in enumerate(model.states):
        for action, choice in model.choices(s).items():
            yield str(state), str(action), q[choice]


def equation(function: str, names: list[Any], value: Exact) -> Equation:
    return Equation([*applied(function, *names), Math(" = "), math(value)])


def _tables(setting: Setting, best: Solution | None) -> Iterator[Block]:
    rows: list[list[Part]] = []
    for s, state in enumerate(setting.model.states):
        v, ends = setting.v[s], setting.model.named.terminal[s]
        rows.append([str(state), math(v), "terminal" if ends else decimal_cell(v)])
        if best:
            rows[-1] += [str(best.policy.get(state, "")), exact_cell(best.greedy.get(state, ""))]
    more: list[Part] = ["policy", "greedy"] if setting.optimal else []
    yield Table(["state", Math(f"v{setting.mark}"), "decimal", *more], rows)
    if setting.has_q:
        each = q_rows(setting.model, setting.q)
        rows = [[state, action, math(q), decimal_cell(q)] for state, action, q in each]
        yield from [None, Table(["state", "action", Math(f"q{setting.mark}"), "decimal"], rows)]
    # The pictures come last, where they do not scroll off the screen.
    if layout := setting.model.layout:
        yield from [None, Drawing(layout.draw_values(setting.v.__getitem__))]
        yield from [None, Drawing(layout.draw_actions(best.greedy))] if best else []
