"""Vectors of exact rationals, stored as two columns of integers."""

import math
from dataclasses import dataclass
from typing import cast

import numpy as np
from flint import fmpq, fmpz

from symmdp.algebra import integers as ints
from symmdp.algebra.integers import Floats, Index, Ints, Mask

# From here, flint's gcd and product repay the cost of converting Python's ints.
BIG = 1000
_BATCH = 64


@dataclass(frozen=True, eq=False)
class Rationals:
    """Denominators are positive. A single denominator is shared by every entry."""

    numerators: Ints
    denominators: Ints
    reduced: bool = False

    @staticmethod
    def whole(numerators: Ints) -> "Rationals":
        return Rationals(numerators, ints.scalar(1), reduced=True)

    @staticmethod
    def zeros(size: int) -> "Rationals":
        return Rationals.whole(np.zeros(size, dtype=np.int64))

    def __len__(self) -> int:
        return len(self.numerators)

    def __getitem__(self, i: int) -> fmpq:
        return fmpq(int(self.numerators[i]), int(self.denominators[0 if self.shared else i]))

    @property
    def shared(self) -> bool:
        return len(self.denominators) == 1

    def take(self, where: Index | Mask) -> "Rationals":
        below = self.denominators if self.shared else self.denominators[where]
        return Rationals(self.numerators[where], below, self.reduced)

    def only(self, keep: Mask) -> "Rationals":
        """Zero where `keep` is false."""
        below = self.denominators if self.shared else np.where(keep, self.denominators, 1)
        return Rationals(
            np.where(keep, self.numerators, 0), below, self.reduced and not self.shared
        )

    def is_zero(self) -> bool:
        return not np.count_nonzero(self.numerators)

    def signs(self) -> Index:
        return ints.signs(self.numerators)

    def __neg__(self) -> "Rationals":
        return Rationals(-self.numerators, self.denominators, self.reduced)

    def __add__(self, other: "Rationals") -> "Rationals":
        if other.is_zero():
            return self
        common = np.gcd(self.denominators, other.denominators)
        mine, theirs = other.denominators // common, self.denominators // common
        above = ints.plus(ints.times(self.numerators, mine), ints.times(other.numerators, theirs))
        return Rationals(above, ints.times(self.denominators, mine))

    def __sub__(self, other: "Rationals") -> "Rationals":
        return self + -other

    def times(self, factors: Ints) -> "Rationals":
        common = np.gcd(self.denominators, factors)
        return Rationals(
            ints.times(self.numerators, factors // common), self.denominators // common
        )

    def over(self, divisors: Ints) -> "Rationals":
        """Divide by positive integers."""
        return Rationals(self.numerators, ints.times(self.denominators, divisors))

    def aligned(self, offsets: Index) -> tuple[Ints, Ints]:
        """The numerators over one denominator for each segment, and those denominators."""
        if self.shared:
            return self.numerators, self.denominators
        common = ints.lcms(self.denominators, offsets)
        factors = common.repeat(ints.lengths(offsets)) // self.denominators
        return ints.times(self.numerators, factors), common

    def sharing(self, most_bits: float = math.inf) -> "Rationals":
        """The same numbers over one denominator, unless that has more than `most_bits`."""
        if self.shared or (common := ints.lcm(self.denominators, most_bits)) is None:
            return self
        below = ints.scalar(common)
        return Rationals(ints.times(self.numerators, below // self.denominators), below)

    def floats(self) -> Floats:
        """Each entry to within two units in the last place; ±inf if it is too large."""
        try:
            return np.asarray(self.numerators / self.denominators, dtype=np.float64)
        except OverflowError:
            quotients = np.frompyfunc(_quotient, 2, 1)(self.numerators, self.denominators)
            return cast(Ints, quotients).astype(np.float64)

    def lowest_terms(self) -> "Rationals":
        if self.reduced:
            return self
        if self.shared and (below := int(self.denominators[0])).bit_length() > BIG:
            return _cancel_in_batches(self.numerators.tolist(), fmpz(below))
        common = np.gcd(self.numerators, self.denominators)
        return Rationals(self.numerators // common, self.denominators // common, reduced=True)

    def pairs(self) -> list[tuple[int, int]]:
        below = self.denominators.tolist() * (len(self) if self.shared else 1)
        return list(zip(self.numerators.tolist(), below, strict=True))


def _quotient(above: int, below: int) -> float:
    try:
        return above / below
    except OverflowError:
        return math.inf if above > 0 else -math.inf


def cancel(above: fmpz, below: fmpz, suspects: fmpz) -> tuple[fmpz, fmpz]:
    """Lowest terms, given that each common prime divides `suspects`; quick if that is small."""
    while (common := above.gcd(suspects).gcd(below)) != 1:
        above, below, suspects = above // common, below // common, common * common
    return above, below


def _cancel_in_batches(numerators: list[int], below: fmpz) -> Rationals:
    """A product modulo `below` costs a fraction of a gcd, and one gcd then serves a batch."""
    tops, bottoms = [], []
    for start in range(0, len(numerators), _BATCH):
        batch = [fmpz(above) for above in numerators[start : start + _BATCH]]
        product = fmpz(1)
        for above in filter(None, batch):
            product = product * above % below
        suspects = product.gcd(below)
        for above in batch:
            top, bottom = cancel(above, below, suspects) if above else (0, 1)
            tops.append(int(top))
            bottoms.append(int(bottom))
    return Rationals(np.array(tops, dtype=object), np.array(bottoms, dtype=object), reduced=True)
