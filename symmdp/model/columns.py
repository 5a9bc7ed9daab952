"""Reading whole columns of users' numbers, and rows of them that must be distributions."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from symmdp.algebra import integers as ints
from symmdp.algebra.integers import Index
from symmdp.algebra.rationals import Rationals
from symmdp.algebra.sparse import Rows
from symmdp.errors import SymmdpError, note
from symmdp.numbers.reading import float_noise, read_number
from symmdp.numbers.text import brief, decimal_text

Raw: TypeAlias = Sequence[Any] | NDArray[Any]
# From a position to words that name it in a message, and to the input that knows its line.
Describe: TypeAlias = Callable[[int], tuple[str, object]]


class RowSumError(SymmdpError):
    """A row of probabilities does not sum to 1."""


@lru_cache(maxsize=4096, typed=True)
def _pair(raw: object) -> tuple[int, int]:
    number = read_number(raw)
    return int(number.p), int(number.q)


def read_column(raws: Raw, describe: Describe) -> Rationals:
    pairs = []
    for raw in raws:
        try:
            pairs.append(_pair(raw) if raw.__hash__ else _pair.__wrapped__(raw))
        except SymmdpError as error:
            name, at = describe(len(pairs))
            raise type(error)(f"In {name}: {error.message}", at, line=error.line) from None
    above, below = ints.column([p for p, _ in pairs]), ints.column([q for _, q in pairs])
    return Rationals(above, below).sharing(ints.WORD // 2)


def read_distributions(
    raws: Raw, offsets: Index, columns: Index, describe: Describe
) -> tuple[Rows, Index]:
    """Rows of probabilities without their zeros, and the positions that were kept."""
    rows = ints.owners(offsets)
    probabilities = read_column(raws, lambda k: describe(rows[k]))
    for k in np.flatnonzero(probabilities.numerators < 0)[:1]:
        name, at = describe(rows[k])
        raise SymmdpError(
            f"A probability of {name} is {brief(probabilities[k])}, which is negative. "
            "Each must be from 0 to 1; check that it is not a reward.",
            raws[k] if hasattr(raws[k], "line") else at,
        )
    weights, common = probabilities.aligned(offsets)
    totals = ints.sums(weights, offsets)
    if len(off := np.flatnonzero(totals != common)):
        found = Rationals(totals, common)
        for row in off.tolist():
            _require_noise(raws[offsets[row] : offsets[row + 1]], found[row], *describe(row))
        weights = _as_floats(raws, offsets, off, probabilities).aligned(offsets)[0]
        totals = ints.sums(weights, offsets)
        more = f" and of {len(off) - 1:,} more" if len(off) > 1 else ""
        note(
            f"The probabilities of {describe(off[0])[0]}{more} miss 1 by float noise alone. "
            "They were read as floats and rescaled to sum to 1."
        )
    divisors = np.gcd(np.gcd.reduceat(weights, offsets[:-1]), totals)
    kept = np.flatnonzero(weights)
    weights, totals = ints.column((weights // divisors[rows])[kept]), totals // divisors
    return Rows(np.searchsorted(kept, offsets), columns[kept], weights, ints.column(totals)), kept


def _require_noise(raws: Raw, total: fmpq, name: str, at: object) -> None:
    noises = [noise for raw in raws if (noise := float_noise(raw)) is not None]
    if len(noises) == len(raws) and abs(total - 1) <= max(noises):
        return
    if abs(total - 1) <= fmpq(1, 50):
        remedy = "If they were rounded, write them as fractions: 1/3 rather than 0.33."
    elif total == 100:
        remedy = "If they are percentages, write them so: 25% or 0.25."
    else:
        remedy = "Look for an entry that is missing, repeated or mistyped."
    shown = brief(total)
    if (decimal := decimal_text(total)) != shown:
        shown += f" ({decimal})"
    raise RowSumError(f"The probabilities of {name} sum to {shown}, not 1. {remedy}", at)


def _as_floats(raws: Raw, offsets: Index, rows: Index, read: Rationals) -> Rationals:
    """Read the text in some rows again, as the floats that it was printed from."""
    pairs = read.pairs()
    for k in ints.gather(offsets, rows)[1].tolist():
        # A number too small for a float stays as typed, so that its outcome stays possible.
        if isinstance(raws[k], str) and (x := pairs[k][0] / pairs[k][1]):
            pairs[k] = _pair(x)
    return Rationals(ints.column([p for p, _ in pairs]), ints.column([q for _, q in pairs]))
