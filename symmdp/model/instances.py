"""Putting values for parameters into a table. The rows are validated again, and zeros dropped."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from flint import fmpq

from symmdp.algebra.integers import Index, Ints
from symmdp.algebra.multivariate import Formula
from symmdp.algebra.rationals import Rationals
from symmdp.algebra.sparse import Rows
from symmdp.errors import SymmdpError
from symmdp.model.columns import Describe, read_distributions
from symmdp.model.table import Table


def formulas_in(*columns: Ints) -> list[Formula]:
    found = (x for column in columns if column.dtype.hasobject for x in column.tolist())
    return list(dict.fromkeys(x for x in found if isinstance(x, Formula)))


def _entries_at(vector: Rationals, values: Mapping[str, fmpq]) -> list[Any]:
    @cache
    def entry(above: Any, below: int) -> Any:
        try:
            return (above.at(values) if isinstance(above, Formula) else above) * fmpq(1, below)
        except ZeroDivisionError:
            raise SymmdpError(f"The formula {above} divides by zero. Pick other values.") from None

    return [entry(*pair) for pair in vector.pairs()]


def rows_at(rows: Rows, values: Mapping[str, fmpq], describe: Describe) -> tuple[Rows, Index]:
    """The rows, and the positions that were kept."""
    entries = _entries_at(rows.entries, values)
    return read_distributions(entries, rows.offsets, rows.columns, describe, {})


def table_at(
    table: Table, values: Mapping[str, fmpq], describe: Describe = lambda _: ("a row", None)
) -> Table:
    moves, payments = table.moves, table.payments
    if payments.symbolic:
        payments = Rationals.of(_entries_at(payments, values))
    if moves.symbolic:
        moves, kept = rows_at(moves, values, describe)
        payments = payments.take(kept)
    return Table.of(table.offsets, moves, payments)
