"""Removing a system's small cycles all at once, by inverting every small component."""

import numpy as np

from symmdp.algebra import integers as ints
from symmdp.algebra.integers import Index, Ints
from symmdp.algebra.rationals import Rationals
from symmdp.algebra.sparse import Rows

# An inverse is dense, so for a larger component it costs more than solving that one alone.
LARGEST = 8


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
    order = np.argsort(labels, kind="stable")
    for size in np.unique(sizes[small]).tolist():
        members = order[sizes[order] == size].reshape(-1, size)
        places = offsets[members][:, :, np.newaxis] + np.arange(size)
        columns[places] = members[:, np.newaxis, :]
        entries = np.flatnonzero(inner & (sizes[system.rows] == size))
        pieces.append((members, places, *_invert(_stack(system, members, entries))))
    kind = np.result_type(system.totals, *(x for piece in pieces for x in piece[2:]))
    weights, totals = np.ones(len(columns), dtype=kind), system.totals.astype(kind)
    for members, places, adjugates, determinants in pieces:
        weights[places], totals[members] = adjugates, determinants[:, np.newaxis]
    inverse = Rows(offsets, columns, weights, np.ones(len(system), dtype=np.int64))

    outer = system.without(inner).take(columns)
    scaled = ints.times(outer.weights, weights[outer.rows])
    mixed = Rows(outer.offsets[offsets], outer.columns, scaled, totals)
    return mixed.without(mixed.weights == 0).merged(), inverse @ b


def _stack(system: Rows, members: Index, entries: Index) -> Ints:
    """The matrix diag(totals) − weights of each component, given its members and entries."""
    count, size = members.shape
    rank = np.empty(len(system), dtype=np.int64)
    rank[members.ravel()] = np.arange(count * size)
    matrices = np.zeros((count * size, size), dtype=np.result_type(system.totals, system.weights))
    matrices[np.arange(count * size), np.arange(count * size) % size] = system.totals[
        members.ravel()
    ]
    places = rank[system.rows[entries]], rank[system.columns[entries]] % size
    np.subtract.at(matrices, places, system.weights[entries].astype(matrices.dtype))
    return matrices.reshape(count, size, size)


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
