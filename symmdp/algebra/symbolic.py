"""Exact values as sympy objects. Importing sympy is slow, so import this only when needed.

Expressions are built from ready-made arguments: sympy's constructors would cost many times
the solve. For `==` to hold, the arguments must be in sympy's own order.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import repeat
from math import gcd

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
    coefficients = list(map(int, numerator.coeffs()))
    if denominator.degree() == 0:
        return _polynomial(coefficients, int(denominator[0]))
    above, inverse = _polynomial(coefficients, 1), _inverse(tuple(map(int, denominator.coeffs())))
    if not (inverse.is_Pow and inverse.base.is_Add):
        return above * inverse
    factors = [inverse, above] if above.is_Add else [*Mul.make_args(above), inverse]
    return Mul._from_args([factor for factor in factors if factor is not S.One], True)


@lru_cache(maxsize=16)
def _inverse(coefficients: tuple[int, ...]) -> Expr:
    """Most states of a model share a few denominators."""
    below = _polynomial(coefficients, 1)
    return Pow(below, S.NegativeOne, evaluate=not below.is_Add)


def _polynomial(coefficients: Sequence[int], divisor: int) -> Expr:
    """sympy's order is the constant, bare powers, and then the rest by their coefficients."""
    keyed = []
    for k, p in enumerate(coefficients):
        if not p:
            continue
        common = gcd(p, divisor)
        p, q = p // common, divisor // common
        number = Rational.from_coprime_ints(p, q)
        if k == 0:
            keyed.append((0, p, q, k, number))
        elif number is S.One:
            keyed.append((1, p, q, k, _power(k)))
        else:
            term = Expr.__new__(Mul, number, _power(k))
            term.is_commutative = True
            keyed.append((_RANK[type(number)], p, q, k, term))
    keyed.sort()
    return Add._from_args([entry[-1] for entry in keyed], True)


_RANK = {type(S.Half): 2, type(S.NegativeOne): 3, Integer: 4, Rational: 5}
