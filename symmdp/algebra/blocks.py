"""Many small components at once: inverting them to remove their cycles, or solving them."""

from collections.abc import Iterator

import numpy as np
from flint import fmpq, fmpz_mat

from symmdp.algebra import integers as ints
from symmdp.algebra.integers import Index, Ints, Mask
from symmdp.algebra.rationals import Rationals
from symmdp.algebra.sparse import Rows

# An inverse is dense, so for a larger component it costs more than solving that one alone.
LARGEST = 8
# flint's dense solve is the quickest method up to this many unknowns.
DENSE = 28


def untangle(system: Rows, b: Rationals, labels: Index) -> tuple[Rows, Rationals]:
    """An equivalent system in which no row of a small component refers to that component."""
    sizes = np.bincount(labels)[labels]
    small = (sizes > 1) & (sizes <= LARGEST)
    if not small.any():
        return system, b
    # `inverse` is block diagonal: an adjugate for each small component, and 1 elsewhere.
    offsets = ints.offsets_of(np.where(small, sizes, 1))
    columns, pieces = ints.owners(offsets), []
    inner = small[system.rows] & (labels[system.rows] == labels[system.columns])
    for members, matrices in stacks(system, labels, small):
        places = offsets[members][:, :, np.newaxis] + np.arange(members.shape[1])
        columns[places] = members[:, np.newaxis, :]
        pieces.append((members, places, *_invert(matrices)))
    kind = np.result_type(system.totals, *(x for piece in pieces for x in piece[2:]))
    weights, totals = np.ones(len(columns), dtype=kind), system.totals.astype(kind)
    for members, places, adjugates, determinants in pieces:
        weights[places], totals[members] = adjugates, determinants[:, np.newaxis]
    inverse = Rows(offsets, columns, weights, np.ones(len(system), dtype=np.int64))

    outer = system.without(inner).take(columns)
    scaled = ints.times(outer.weights, weights[outer.rows])
    mixed = Rows(outer.offsets[offsets], outer.columns, scaled, totals)
    return mixed.without(mixed.weights == 0).merged(), inverse @ b


def solve_each(system: Rows, b: Rationals, labels: Index) -> Rationals:
    """Solve a system whose components are small and do not refer to each other."""
    alone = b.over(system.totals).lowest_terms()
    above, below = alone.numerators.astype(object), alone.denominators.astype(object)
    for members, matrices in stacks(system, labels, np.bincount(labels)[labels] > 1):
        count, size = members.shape
        tops, bottoms = b.take(members.ravel()).aligned(np.arange(count + 1) * size)
        sides = tops.reshape(count, size).tolist(), np.resize(bottoms, count).tolist()
        x: list[fmpq] = []
        for matrix, top, bottom in zip(matrices.reshape(count, -1).tolist(), *sides, strict=True):
            found = fmpz_mat(size, size, matrix).solve(fmpz_mat(size, 1, top))
            x += (found if bottom == 1 else found / bottom).entries()
        above[members.ravel()] = ints.column([int(entry.p) for entry in x])
        below[members.ravel()] = ints.column([int(entry.q) for entry in x])
    return Rationals(above, below, reduced=True)


def stacks(system: Rows, labels: Index, wanted: Mask) -> Iterator[tuple[Index, Ints]]:
    """For each size of component: the members of each, and its diag(totals) − weights."""
    sizes, order = np.bincount(labels)[labels], np.argsort(labels, kind="stable")
    inner = labels[system.rows] == labels[system.columns]
    rank = np.empty(len(system), dtype=np.int64)
    for size in np.unique(sizes[wanted]).tolist():
        members = order[sizes[order] == size]
        rank[members] = places = np.arange(len(members))
        kind = np.result_type(system.totals, system.weights)
        matrices = np.zeros((len(members), size), dtype=kind)
        matrices[places, places % size] = system.totals[members]
        entries = np.flatnonzero(inner & (sizes[system.rows] == size))
        where = rank[system.rows[entries]], rank[system.columns[entries]] % size
        np.subtract.at(matrices, where, system.weights[entries].astype(kind))
        yield members.reshape(-1, size), matrices.reshape(-1, size, size)


def _invert(a: Ints) -> tuple[Ints, Ints]:
    """Adjugates and determinants, by Bareiss's fraction-free Gauss–Jordan elimination in place.

    No pivoting is needed: every principal minor of these matrices is positive.
    """
    previous = np.ones((len(a), 1, 1), dtype=np.int64)
    for k in range(a.shape[1]):
        pivot, row, column = a[:, k : k + 1, k : k + 1], a[:, k : k + 1], a[:, :, k : k + 1]
        a = ints.plus(ints.times(a, pivot), -ints.times(column, row)) // previous
        a[:, k : k + 1], a[:, :, k : k + 1] = row, -column
        a[:, k : k + 1, k : k + 1], previous = previous, pivot
    return a, previous[:, 0, 0]
