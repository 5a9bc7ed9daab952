"""The output of `solve` and `derive`."""

from collections.abc import Iterator
from typing import Any

from symmdp.analysis.evaluation import Exact
from symmdp.analysis.results import Solution
from symmdp.analysis.setting import Setting
from symmdp.analysis.totals import Totals
from symmdp.numbers.extended import Undefined
from symmdp.numbers.text import gamma_text
from symmdp.render.layout import decimal_cell, exact_cell, printable, table, wrapped


def values_json(setting: Setting) -> dict[str, Any]:
    model = setting.model
    found: dict[str, Any] = {
        "gamma": "gamma" if setting.gamma is None else str(setting.gamma),
        "values": {str(state): str(setting.v[s]) for s, state in enumerate(model.states)},
        "terminal": list(map(str, model.terminal)),
        "undefined": {
            str(model.states[s]): {"reason": why.reason, "limit": str(why.limit)}
            for s, why in _undefined(setting).items()
        },
    }
    if setting.decisions:
        found["q"] = {}
        for state, action, q in _q_rows(setting):
            found["q"].setdefault(state, {})[action] = str(q)
    if setting.optimal:
        best = Solution(setting)
        found["greedy"] = {str(state): list(map(str, row)) for state, row in best.greedy.items()}
        found["policy"] = {str(state): str(action) for state, action in best.policy.items()}
    return found


def values_lines(setting: Setting, policy: str | None) -> Iterator[str]:
    model = setting.model
    what = "optimal values" if setting.optimal else f"{policy} policy" if policy else None
    costs = "as costs" if model.objective == "min" else None
    title = [model.name, gamma_text(setting.gamma), what, costs]
    yield from wrapped(", ".join(filter(None, title)))
    yield ""
    yield from _formulas(setting) if setting.gamma is None else _tables(setting)
    for s, why in _undefined(setting).items():
        yield from wrapped(
            f"v({model.states[s]}) is undefined: {why.reason}. "
            f"The limit as γ rises to 1 is {exact_cell(why.limit)}.",
            hang=2,
        )


def _undefined(setting: Setting) -> dict[int, Undefined]:
    return setting.v.undefined if isinstance(setting.v, Totals) else {}


def _q_rows(setting: Setting) -> Iterator[tuple[str, str, Exact]]:
    for s, state in enumerate(setting.model.states):
        for action, choice in setting.model.choices(s).items():
            yield str(state), str(action), setting.q[choice]


def _formulas(setting: Setting) -> Iterator[str]:
    for s, state in enumerate(setting.model.states):
        text = f"v({state}) = {exact_cell(setting.v[s])}"
        above, bar, below = text.partition(")/(")
        if len(lines := wrapped(text, indent=2, hang=4)) > 1 and bar:
            lines = wrapped(f"{above})", indent=2, hang=4) + wrapped(
                f"/ ({below}", indent=6, hang=3
            )
        yield from lines


def _tables(setting: Setting) -> Iterator[str]:
    star, best = "*" * setting.optimal, Solution(setting) if setting.optimal else None
    header, rows = ["state", f"v{star}", "decimal"], []
    for s, state in enumerate(setting.model.states):
        v, ends = setting.v[s], setting.model.named.terminal[s]
        rows.append([str(state), exact_cell(v), "terminal" if ends else decimal_cell(v)])
        if best:
            rows[-1] += [str(best.policy.get(state, "")), exact_cell(best.greedy.get(state, ""))]
    yield from table(header + ["policy", "greedy"] * setting.optimal, rows)
    if setting.decisions:
        yield ""
        rows = [
            [state, action, exact_cell(q), decimal_cell(q)] for state, action, q in _q_rows(setting)
        ]
        yield from table(["state", "action", f"q{star}", "decimal"], rows)
    # The pictures come last, where they do not scroll off the screen.
    if layout := setting.model.layout:
        pictures = [layout.draw_values(setting.v.__getitem__)]
        pictures += [layout.draw_actions(best.greedy)] if best else []
        for picture in pictures:
            yield ""
            yield from ("  " + printable(line) for line in picture)
    if _undefined(setting):
        yield ""
