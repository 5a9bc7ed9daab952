"""Where a given policy is optimal: in terms of γ, or of the parameters."""

import numpy as np
from flint import fmpq

from symmdp.algebra.intervals import DISCOUNTS, Interval, point_text, solutions, union
from symmdp.algebra.pieces import ClosedForms
from symmdp.algebra.roots import Root
from symmdp.analysis.domain import Inequality, solve_for
from symmdp.analysis.order import attains_optimum
from symmdp.analysis.reach import end_components
from symmdp.analysis.regions.discount import gaps
from symmdp.analysis.setting import Setting
from symmdp.analysis.totals import Totals
from symmdp.errors import SymmdpError


class Undecided(SymmdpError):
    """No list of inequalities says where the policy is optimal."""


def optimal_set(setting: Setting) -> list[Interval]:
    """For a setting with one variable. If that is γ, the set is one of [0, 1]."""
    if setting.variable == "gamma":
        assert isinstance(setting.v, ClosedForms)
        losing = 0, 1 if setting.model.objective == "min" else -1
        tests = [(gap, losing) for gap in gaps(setting.model.table, setting.v.whole())]
        found, unsettled = solutions(DISCOUNTS, tests), [fmpq(1)]
    else:
        found, unsettled = _over_parameter(setting)
    found += [Interval.at(x) for x in unsettled if attains_optimum(setting.at(x))]
    return union(found)


def _over_parameter(setting: Setting) -> tuple[list[Interval], list[fmpq]]:
    """Where the inequalities hold, and the single points that they say nothing about."""
    name, domain, needed = setting.variable, setting.domain, conditions(setting)
    declared = setting.model.space.ranges[name]
    within = domain.ranges.get(name, declared)
    found = [] if needed is None else solve_for(within, needed + domain.conditions)
    if setting.gamma != 1:
        return found, []
    valid = setting.validity.ranges.get(name, declared)
    edges = domain.conditions + [x for x in needed or () if x.relation == ">"]
    points = [x for x in (within.low, within.high) if x not in within and x in valid]
    for formula, _ in edges:
        points += [
            x.low for x in solve_for(within, [Inequality(-formula * formula, ">=")]) if x.is_point
        ]
    allowed = solve_for(valid, setting.validity.conditions)
    points = [x for x in points if any(x in stretch for stretch in allowed)]
    if irrational := [x for x in points if isinstance(x, Root)]:
        raise Undecided(
            f"At γ = 1, whether the policy is optimal at {name} = {point_text(irrational[0])} is "
            "not decided, since that is irrational. Narrow the range, or take a γ below 1."
        )
    return found, points


def conditions(setting: Setting) -> list[Inequality] | None:
    """What must hold within the domain for no action to beat the policy; None if it never does."""
    table, v, q, domain = setting.model.table, setting.v, setting.q, setting.domain
    assert isinstance(v, Totals)
    assert isinstance(q, Totals)
    better = -1 if setting.model.objective == "min" else 1
    margins = (v.finite.take(table.owners) - q.finite).entries()
    strict = np.zeros(len(margins), dtype=bool)
    if setting.gamma == 1:
        if v.kinds.any():
            raise Undecided(
                "At γ = 1 some of the policy's values are not finite, so no inequalities say "
                "where it is optimal. Set the parameters, or take a γ below 1."
            )
        # A loop that breaks even can beat a policy that no single step improves.
        loops = end_components(table, ~strict)
        paying = np.flatnonzero(loops & ~table.silent).tolist()
        if any(domain.sign(table.rewards[c] * better) != -1 for c in paying):
            tied = np.array([not margin for margin in margins])
            if (end_components(table, tied) & ~table.silent).any():
                raise Undecided(
                    "At γ = 1 a loop of the model always breaks even, so no inequalities say "
                    "where the policy is optimal. Set the parameters, or take a γ below 1."
                )
            strict = loops & ~tied
        resting = np.flatnonzero(table.any(end_components(table, table.silent)))
        margins += v.finite.take(resting).entries()
    one = next(iter(setting.model.space.symbols.values())) ** 0
    relations = [">" if flag else ">=" for flag in strict] + [">="] * (len(margins) - len(strict))
    wanted = (Inequality(one * x * better, r) for x, r in zip(margins, relations, strict=True))
    reduced = [domain.reduce(x) for x in dict.fromkeys(wanted)]
    if any(x is False for x in reduced):
        return None
    return [x for x in dict.fromkeys(reduced) if isinstance(x, Inequality)]
