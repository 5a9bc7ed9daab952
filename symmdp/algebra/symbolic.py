"""Exact values as sympy objects. Importing sympy is slow, so import this only when needed.

Expressions are built from ready-made arguments: sympy's constructors would cost many times
the solve. For `==` to hold, the arguments must be in sympy's own order.
"""

from functools import cache
from itertools import repeat
from typing import Any

from flint import fmpq, fmpz_poly
from sympy import Add, Expr, Integer, Mul, Pow, Rational, S, Symbol

from symmdp.algebra.functions import RationalFunction
from symmdp.algebra.rationals import Rationals
from symmdp.numbers.extended import Infinite, Undefined
from symmdp.runtime import collector_paused

gamma = Symbol("gamma")


def to_sympy(value: fmpq | RationalFunction | Infinite | Undefined) -> Expr:
    if isinstance(value, fmpq):
        return Rational.from_coprime_ints(int(value.p), int(value.q))
    if isinstance(value, RationalFunction):
        return _quotient(value.numerator, value.denominator)
    if isinstance(value, Infinite):
        return S.Infinity if value.sign > 0 else S.NegativeInfinity
    return S.NaN


def all_to_sympy(vector: Rationals) -> list[Expr]:
    with collector_paused():
        distinct, places = vector.distinct()
        distinct = distinct.lowest_terms()
        below = (
            repeat(int(distinct.denominators[0]))
            if distinct.shared
            else distinct.denominators.tolist()
        )
        numbers = list(map(Rational.from_coprime_ints, distinct.numerators.tolist(), below))
        return numbers if places is None else list(map(numbers.__getitem__, places))


@cache
def _power(k: int) -> Expr:
    return gamma**k


def _quotient(numerator: fmpz_poly, denominator: fmpz_poly) -> Expr:
    if denominator.degree() == 0:
        return _polynomial(numerator, int(denominator[0]))
    above, below = _polynomial(numerator, 1), _polynomial(denominator, 1)
    if not below.is_Add:
        return above / below
    factors = [*Mul.make_args(above), Pow(below, S.NegativeOne, evaluate=False)]
    if above.is_Add:
        factors.reverse()
    return Mul._from_args([factor for factor in factors if factor is not S.One], True)


def _polynomial(polynomial: fmpz_poly, divisor: int) -> Expr:
    keyed: list[tuple[tuple[Any, ...], Expr]] = []
    for k, c in enumerate(polynomial.coeffs()):
        if not c:
            continue
        number = Integer(int(c)) if divisor == 1 else to_sympy(fmpq(c, divisor))
        if k == 0:
            keyed.append(((0,), number))
        elif number is S.One:
            keyed.append(((1, k), _power(k)))
        else:
            key = (2, _RANK[type(number)], number.p, number.q, k)
            keyed.append((key, Mul._from_args((number, _power(k)), True)))
    return Add._from_args([term for _, term in sorted(keyed)], True)


_RANK = {type(S.Half): 0, type(S.NegativeOne): 1, Integer: 2, Rational: 3}
