"""The exact solution of x = c + Mx, where M has no negative entry and Mⁿ tends to 0.

This module picks the method by the shape of M. Each block's answer is checked exactly.
"""

from itertools import pairwise

import numpy as np
from flint import fmpz

from symmdp.algebra import integers as ints
from symmdp.algebra.elimination import eliminate, solve_dense
from symmdp.algebra.graphs import components
from symmdp.algebra.integers import Index, Ints
from symmdp.algebra.lifting import lift, satisfies
from symmdp.algebra.rationals import Rationals, cancel
from symmdp.algebra.sparse import Rows

# flint's dense solve is the quickest method up to this many unknowns.
DENSE = 28
# With a common denominator this short, lifting everything beats a loop over the components.
_SHORT_ANSWER = 320
_MOST_SUSPECTS = 4096


def solve(matrix: Rows, c: Rationals) -> Rationals:
    size = len(matrix)
    if c.is_zero():
        return Rationals.zeros(size)
    b = c.times(matrix.totals)
    if size <= DENSE:
        return _solve_block(matrix, b)
    system = _without_loops(matrix)
    labels = components(size, system.rows, system.columns)
    count = int(labels.max()) + 1
    if count == 1:
        return _solve_block(system, b)
    many = count > max(200, size // 8)
    if many and (b := b.sharing(_SHORT_ANSWER)).shared:
        x = lift(system, b.numerators, _SHORT_ANSWER)
        if x is not None:
            return x.over(b.denominators)
    return _by_components(system, b, labels)


def _without_loops(matrix: Rows) -> Rows:
    """Move the diagonal into the totals, exactly: floats would lose 1 − p for p near 1."""
    loops = matrix.rows == matrix.columns
    totals = matrix.totals - ints.sums(np.where(loops, matrix.weights, 0), matrix.offsets)
    return Rows(matrix.offsets, matrix.columns, np.where(loops, 0, matrix.weights), totals)


def _solve_block(system: Rows, b: Rationals) -> Rationals:
    """Solve (diag(totals) − weights)·x = b, over one denominator."""
    b = b.sharing()
    large = len(system) > DENSE
    x = lift(system, b.numerators) if large else None
    if x is None:
        x = (eliminate if large else solve_dense)(system, b.numerators)
        if not satisfies(system, b.numerators, x):
            raise ArithmeticError("an exact solution failed its check")
    return x.over(b.denominators)


def _by_components(system: Rows, b: Rationals, labels: Index) -> Rationals:
    """Back-substitution, one strongly connected component at a time."""
    order = np.argsort(labels, kind="stable")
    leaving = labels[system.rows] != labels[system.columns]
    offsets = ints.offsets_of(np.bincount(system.rows[leaving], minlength=len(system))).tolist()
    columns, weights = system.columns[leaving].tolist(), system.weights[leaving].tolist()
    totals, constants = system.totals.tolist(), b.pairs()
    above, below = [fmpz(0)] * len(system), [fmpz(1)] * len(system)

    def inflow(i: int) -> tuple[fmpz, fmpz]:
        """b[i], plus what row i draws from the components already solved."""
        top, bottom = map(fmpz, constants[i])
        for k in range(offsets[i], offsets[i + 1]):
            j = columns[k]
            if below[j] == bottom:
                top += weights[k] * above[j]
            else:
                common = bottom.gcd(below[j])
                missing = below[j] // common
                top = top * missing + weights[k] * (bottom // common) * above[j]
                bottom *= missing
        return top, bottom

    # Every prime of every denominator so far divides this; 0 once it is too long to help.
    suspects = fmpz(ints.lcm(b.denominators, _MOST_SUSPECTS) or 0)
    states = order.tolist()
    for low, high in pairwise(ints.offsets_of(np.bincount(labels)).tolist()):
        if high - low == 1:
            i = states[low]
            top, bottom = inflow(i)
            suspects = _widened(suspects, totals[i])
            above[i], below[i] = cancel(top, bottom * totals[i], suspects)
            continue
        tops, bottoms = zip(*map(inflow, states[low:high]), strict=True)
        rhs = Rationals(_column(tops), _column(bottoms)).sharing()
        x = _solve_block(system.block(order[low:high]), Rationals.whole(rhs.numerators))
        suspects = _widened(suspects, int(x.denominators[0]))
        x = x.over(rhs.denominators)
        if not suspects:
            x = x.lowest_terms()
        for i, (p, q) in zip(states[low:high], x.pairs(), strict=True):
            above[i], below[i] = cancel(fmpz(p), fmpz(q), suspects or fmpz(1))
    return Rationals(_column(above), _column(below), reduced=True)


def _widened(suspects: fmpz, divisor: int) -> fmpz:
    suspects = suspects.lcm(divisor)
    return suspects if suspects.bit_length() <= _MOST_SUSPECTS else fmpz(0)


def _column(entries: list[fmpz] | tuple[fmpz, ...]) -> Ints:
    return ints.column(list(map(int, entries)))
