"""The optimum of a table at a rational γ, for either objective."""

from dataclasses import dataclass

from flint import fmpq

from symmdp.algebra.integers import Index, Mask
from symmdp.analysis.evaluation import successor_kinds
from symmdp.analysis.improvement import best_discounted
from symmdp.analysis.totals import FINITE, UNDEFINED, Totals
from symmdp.analysis.undiscounted import best_total
from symmdp.model.table import Table


@dataclass(frozen=True, eq=False)
class Optimum:
    values: Totals
    policy: Index  # a choice for each state
    greedy: Mask  # over choices


def optimum(table: Table, gamma: fmpq, objective: str) -> Optimum:
    if objective == "min":
        best = optimum(table.negated(), gamma, "max")
        return Optimum(-best.values, best.policy, best.greedy)
    if gamma < 1:
        v, policy, greedy = best_discounted(table, gamma)
        return Optimum(Totals.of(v), policy, greedy)
    values, policy, tied = best_total(table)
    own = values.kinds[table.owners]
    alike = (successor_kinds(table, values) == own) & (own != UNDEFINED)
    return Optimum(values, policy, alike & (tied | (own != FINITE)))
