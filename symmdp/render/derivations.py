"""The output of `derive`: closed forms or regions, and what follows from them."""

from collections.abc import Iterator
from typing import Any

from symmdp.algebra.intervals import union_text
from symmdp.algebra.quotients import PYTHON, SCREEN
from symmdp.analysis.optimality import Undecided, conditions, optimal_set
from symmdp.analysis.setting import Setting
from symmdp.render.blocks import (
    Block,
    Equation,
    Math,
    Part,
    Table,
    Text,
    math,
)
from symmdp.render.regions import regions_blocks, regions_json
from symmdp.render.values import equation, q_rows, v_json, values_blocks, values_json


def derivation_json(setting: Setting) -> dict[str, Any]:
    found = regions_json(setting) if setting.optimal else values_json(setting)
    if _over_gamma_alone(setting):
        for key, vector in zip(("gain", "bias"), setting.long_run, strict=True):
            found[key] = v_json(setting.model, vector)
    if setting.optimal or not setting.decisions:
        return found
    try:
        if setting.symbolic:
            needed = conditions(setting)
            found["optimal_if"] = ["False"] if needed is None else [x.text(PYTHON) for x in needed]
        if len(setting.variables) == 1:
            found["optimal_for"] = [
                {"from": str(x.low), "to": str(x.high), "closed": [x.has_low, x.has_high]}
                for x in optimal_set(setting)
            ]
    except Undecided:
        found["optimal_if"] = None
    return found


def derivation_blocks(setting: Setting, policy: str | None, with_q: bool) -> Iterator[Block]:
    if setting.optimal:
        yield from regions_blocks(setting, with_q)
    else:
        yield from values_blocks(setting, policy)
        for state, action, q in q_rows(setting.model, setting.q) if with_q else ():
            yield equation("q", [state, action], q)
        if setting.decisions:
            yield from [None, *_optimality(setting)]
    if _over_gamma_alone(setting) and not setting.long_run[0].is_zero():
        near = Math("gain/(1 - γ) + bias")
        yield from [None, Text(["Near γ = 1, ", Math(f"v{setting.mark}"), " is about ", near, "."])]
        rows: list[list[Part]] = [
            [str(state), *(math(vector[s]) for vector in setting.long_run)]
            for s, state in enumerate(setting.model.states)
        ]
        yield Table(["state", "gain", "bias"], rows)


def _over_gamma_alone(setting: Setting) -> bool:
    return setting.variables == ["gamma"]


def _optimality(setting: Setting) -> list[Block]:
    try:
        if len(setting.variables) == 1:
            where = union_text(optimal_set(setting), setting.variable)
            return [Text(f"The policy is optimal for {where}.", hang=2)]
        needed = conditions(setting)
    except Undecided as error:
        return [Text(error.message)]
    if not needed:
        return [Text(f"The policy is optimal {'nowhere' if needed is None else 'throughout'}.")]
    inequalities = (Equation([Math(each.text(SCREEN))]) for each in needed)
    return [Text("The policy is optimal where:"), *inequalities]
