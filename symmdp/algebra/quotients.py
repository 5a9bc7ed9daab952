"""Quotients of integer polynomials in lowest terms: the arithmetic, for any number of variables."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

from flint import fmpq, fmpz


class Notation(NamedTuple):
    gamma: str
    times: str
    power: str
    adjacent: bool  # whether a number may stand next to a letter, as in 2γ


PYTHON = Notation("gamma", "*", "**", adjacent=False)
SCREEN = Notation("γ", "·", "^", adjacent=True)


class Quotient:
    """The parts are coprime, and the denominator's lowest term is positive."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: Any, denominator: Any) -> None:
        if denominator.is_zero():
            raise ZeroDivisionError
        common = numerator.gcd(denominator)
        if not common.is_one():
            numerator, denominator = numerator / common, denominator / common
        if self.lowest(denominator) < 0:
            numerator, denominator = -numerator, -denominator
        self.numerator, self.denominator = numerator, denominator

    @staticmethod
    def lowest(polynomial: Any) -> fmpz:
        raise NotImplementedError

    def variables(self) -> list[str]:
        raise NotImplementedError

    def at(self, values: Mapping[str, fmpq]) -> Any:
        """With some variables given values. It raises ZeroDivisionError at a pole."""
        raise NotImplementedError

    def simplest(self) -> Any:
        """The same value, as the simplest type that holds it."""
        raise NotImplementedError

    def text(self, notation: Notation) -> str:
        raise NotImplementedError

    def __bool__(self) -> bool:
        return not self.numerator.is_zero()

    def __neg__(self) -> Self:
        return type(self)(-self.numerator, self.denominator)

    def __add__(self, other: Any) -> Self:
        p, q = other.numerator, other.denominator
        if self.denominator == q:
            return type(self)(self.numerator + p, self.denominator)
        return type(self)(self.numerator * q + self.denominator * p, self.denominator * q)

    def __mul__(self, other: Any) -> Self:
        return type(self)(self.numerator * other.numerator, self.denominator * other.denominator)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> Self:
        return self.__add__(-other)

    def __rsub__(self, other: Any) -> Self:
        return (-self).__add__(other)

    def __truediv__(self, other: Any) -> Self:
        return type(self)(self.numerator * other.denominator, self.denominator * other.numerator)

    def __rtruediv__(self, other: Any) -> Self:
        return (self**-1).__mul__(other)

    def __pow__(self, exponent: int) -> Self:
        p, q = self.numerator ** abs(exponent), self.denominator ** abs(exponent)
        return type(self)(p, q) if exponent >= 0 else type(self)(q, p)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self) | fmpq | int):
            return NotImplemented
        return bool(self.numerator == other.numerator and self.denominator == other.denominator)

    def __str__(self) -> str:
        return self.text(PYTHON)

    __repr__ = __str__


def simplest(value: Any) -> Any:
    return value.simplest() if isinstance(value, Quotient) else value


def power_text(base: str, exponent: int, notation: Notation) -> str:
    base = notation.gamma if base == "gamma" else base
    return base if exponent == 1 else f"{base}{notation.power}{exponent}"


def product_text(number: fmpz, factors: list[str], notation: Notation) -> str:
    """A whole number, without its sign, times some factors."""
    if not factors:
        return str(abs(number))
    text = factors[0]
    for factor in factors[1:]:
        text += factor if notation.adjacent and factor[0] == "(" else notation.times + factor
    letter = not factors[0][:2].isidentifier() or len(factors[0]) == 1
    joint = "" if notation.adjacent and letter else notation.times
    return text if abs(number) == 1 else f"{abs(number)}{joint}{text}"


def sum_text(terms: Iterable[tuple[fmpz, list[str]]], notation: Notation) -> str:
    text = " ".join(f"{'-' if c < 0 else '+'} {product_text(c, x, notation)}" for c, x in terms)
    return "-" + text[2:] if text.startswith("-") else text[2:] or "0"
