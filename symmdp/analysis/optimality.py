"""Where a given policy is optimal: in terms of γ, or of the parameters."""

import numpy as np
from flint import fmpq

from symmdp.algebra.intervals import DISCOUNTS, Interval, solutions
from symmdp.algebra.pieces import ClosedForms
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
    if (name := setting.variable) != "gamma":
        found = conditions(setting)
        within = setting.domain.ranges.get(name) or setting.model.space.ranges[name]
        return [] if found is None else solve_for(within, found + setting.domain.conditions)
    assert isinstance(setting.v, ClosedForms)
    losing = 0, 1 if setting.model.objective == "min" else -1
    tests = [(gap, losing) for gap in gaps(setting.model.table, setting.v.whole())]
    found_set = solutions(DISCOUNTS, tests)
    if attains_optimum(setting.at(fmpq(1))):
        one = Interval.at(fmpq(1))
        reaches = bool(found_set) and found_set[-1].high == one.low
        found_set.append(found_set.pop().through(one) if reaches else one)
    return found_set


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
