"""Rational functions of γ, in lowest terms."""

from typing import TypeAlias

from flint import fmpq, fmpz_poly

_Operand: TypeAlias = "RationalFunction | fmpq"


class RationalFunction:
    """A quotient of coprime integer polynomials, whose denominator is positive just above 0.

    >>> g = RationalFunction.variable()
    >>> print(fmpq(-2) / (g - fmpq(2)))
    2/(2 - gamma)
    """

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: fmpz_poly, denominator: fmpz_poly) -> None:
        if denominator.is_zero():
            raise ZeroDivisionError
        common = numerator.gcd(denominator)
        if not common.is_one():
            numerator, denominator = numerator // common, denominator // common
        if (denominator[0] or next(filter(None, denominator.coeffs()))) < 0:
            numerator, denominator = -numerator, -denominator
        self.numerator, self.denominator = numerator, denominator

    @staticmethod
    def variable() -> "RationalFunction":
        return RationalFunction(fmpz_poly([0, 1]), fmpz_poly([1]))

    def degree(self) -> int:
        return max(self.numerator.degree(), self.denominator.degree())

    def height_bits(self) -> int:
        return max(self.numerator.height_bits(), self.denominator.height_bits())

    def simplest(self) -> _Operand:
        """A constant as a number, and any other function as itself."""
        return self if self.degree() else fmpq(self.numerator[0], self.denominator[0])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RationalFunction | fmpq) and _parts(self) == _parts(other)

    def __neg__(self) -> "RationalFunction":
        return RationalFunction(-self.numerator, self.denominator)

    def __add__(self, other: _Operand) -> "RationalFunction":
        p, q = _parts(other)
        return RationalFunction(self.numerator * q + p * self.denominator, self.denominator * q)

    def __mul__(self, other: _Operand) -> "RationalFunction":
        p, q = _parts(other)
        return RationalFunction(self.numerator * p, self.denominator * q)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: _Operand) -> "RationalFunction":
        return self + -other

    def __rsub__(self, other: _Operand) -> "RationalFunction":
        return -self + other

    def __truediv__(self, other: _Operand) -> "RationalFunction":
        return self * RationalFunction(*reversed(_parts(other)))

    def __rtruediv__(self, other: _Operand) -> "RationalFunction":
        return self**-1 * other

    def __pow__(self, exponent: int) -> "RationalFunction":
        size = abs(exponent)
        p, q = self.numerator**size, self.denominator**size
        return RationalFunction(p, q) if exponent >= 0 else RationalFunction(q, p)

    def text(self, variable: str, times: str, power: str) -> str:
        """The formula in rising powers, in the given notation."""

        def written(polynomial: fmpz_poly, bracket: bool = False) -> str:
            terms = []
            for k, c in enumerate(polynomial.coeffs()):
                if c:
                    factors = [str(abs(c))] if abs(c) != 1 or not k else []
                    factors += [variable if k == 1 else f"{variable}{power}{k}"] if k else []
                    terms.append(("- " if c < 0 else "+ ") + times.join(factors))
            text = " ".join(terms).removeprefix("+ ") or "0"
            text = "-" + text[2:] if text.startswith("- ") else text
            several = len(terms) > 1 and not self.denominator.is_one()
            return f"({text})" if several or bracket else text

        if self.denominator.is_one():
            return written(self.numerator)
        below = written(self.denominator, bracket=self.denominator.degree() > 0)
        return f"{written(self.numerator)}/{below}"

    def __str__(self) -> str:
        return self.text("gamma", "*", "**")

    __repr__ = __str__


def _parts(value: _Operand) -> tuple[fmpz_poly, fmpz_poly]:
    if isinstance(value, RationalFunction):
        return value.numerator, value.denominator
    return fmpz_poly([value.p]), fmpz_poly([value.q])
