"""v and q of a table, at any γ: a rational below 1, 1, or the symbol (None)."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from flint import fmpq

from symmdp.algebra.functions import RationalFunction
from symmdp.algebra.integers import Index
from symmdp.algebra.linear import solve
from symmdp.algebra.pieces import ClosedForms
from symmdp.analysis.totals import UNDEFINED, Totals, total_rewards
from symmdp.model.table import Table
from symmdp.numbers.extended import Infinite, Undefined

Exact: TypeAlias = fmpq | RationalFunction | Infinite | Undefined

_SUCCESSORS = "a successor's value is undefined, or successors mix +oo and -oo"


def evaluate(process: Table, gamma: fmpq | None) -> Totals | ClosedForms:
    """The solution of v = r + γPv that is the expected return."""
    if gamma is None:
        return ClosedForms(process.moves, process.rewards)
    if gamma == 1:
        return total_rewards(process)
    return Totals.of(solve(process.moves.scaled(gamma), process.rewards))


def successor_kinds(table: Table, v: Totals) -> Index:
    """The kind of each choice's q."""
    return np.bitwise_or.reduceat(v.kinds[table.moves.columns], table.moves.offsets[:-1])


@dataclass(frozen=True, eq=False)
class SymbolicLookahead:
    """q as functions of γ, each worked out when it is read."""

    table: Table
    v: ClosedForms

    def __getitem__(self, choice: int) -> RationalFunction:
        moves = self.table.moves
        terms = [self.v[moves.columns[k]] * moves.entry(choice, k) for k in moves.span(choice)]
        return RationalFunction.variable() * sum(terms[1:], terms[0]) + self.table.rewards[choice]


def look_ahead(
    table: Table, gamma: fmpq | None, v: Totals | ClosedForms
) -> Totals | SymbolicLookahead:
    """q = r + γPv for each choice."""
    if isinstance(v, ClosedForms):
        return SymbolicLookahead(table, v)
    assert gamma is not None
    kinds = successor_kinds(table, v)
    undefined = dict.fromkeys(np.flatnonzero(kinds == UNDEFINED).tolist(), Undefined(_SUCCESSORS))
    return Totals(table.moves.scaled(gamma) @ v.finite + table.rewards, kinds, undefined)
