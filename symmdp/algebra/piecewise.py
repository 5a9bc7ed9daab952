"""A value that has a different formula on each of several neighbouring intervals."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from symmdp.algebra.intervals import Interval
from symmdp.algebra.quotients import Quotient, simplest
from symmdp.numbers.extended import Infinite, Undefined


@dataclass(frozen=True)
class Piecewise:
    variable: str
    pieces: list[tuple[Interval, Any]]

    @staticmethod
    def of(variable: str, pieces: Iterable[tuple[Interval, Any]]) -> Any:
        """With like neighbours joined; and where that leaves one piece, its value."""
        joined: list[tuple[Interval, Any]] = []
        for interval, value in pieces:
            value = simplest(value)
            if joined and covers(variable, joined[-1][1], interval, value):
                joined[-1] = joined[-1][0].through(interval), joined[-1][1]
            elif joined and covers(variable, value, *joined[-1]):
                joined[-1] = joined[-1][0].through(interval), value
            else:
                joined.append((interval, value))
        return Piecewise(variable, joined) if len(joined) > 1 else joined[0][1]

    def cases(self) -> list[tuple[Any, str | None, Any]]:
        """Each value, with the relation to a point that selects it; None selects all the rest.

        Outside a parameter's range there is no value. In γ, the last formula runs on to 1.
        """
        cases: list[tuple[Any, str | None, Any]] = [
            (value, "<=" if where.has_high else "<", where.high) for where, value in self.pieces
        ]
        first, (last, value) = self.pieces[0][0], self.pieces[-1]
        if self.variable == "gamma" or isinstance(last.high, Infinite):
            cases[-1] = value, None, None
        if self.variable != "gamma" and not isinstance(first.low, Infinite):
            cases.insert(0, (Undefined(), "<" if first.has_low else "<=", first.low))
        return cases

    def __str__(self) -> str:
        pairs = (
            f"({value}, {f'{self.variable} {relation} {end}' if relation else True})"
            for value, relation, end in self.cases()
        )
        return f"Piecewise({', '.join(pairs)})"


def covers(variable: str, formula: Any, interval: Interval, value: Any) -> bool:
    """Whether a formula gives the value, which at a single point may be a plain number."""
    if isinstance(formula, Quotient) and interval.is_point and isinstance(value, fmpq):
        try:
            return isinstance(interval.low, fmpq) and formula.at({variable: interval.low}) == value
        except ZeroDivisionError:
            return False
    return bool(formula == value)
