"""Solving x = c + Mx in floats. Its answers are guesses, for exact code to check."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from symmdp.algebra.graphs import SMALL, components
from symmdp.algebra.integers import Floats, Index, offsets_of

Solver: TypeAlias = Callable[[Floats], Floats]


def factor(size: int, rows: Index, columns: Index, entries: Floats) -> Solver | None:
    """Factor I − M, and return the map from c to x; None if it is singular in floats."""
    try:
        if size <= SMALL or len(entries) * 8 > size * size:
            matrix = np.bincount(rows * size + columns, entries, size * size)
            return np.linalg.inv(np.eye(size) - matrix.reshape(size, size)).dot
        return _factor_sparse(size, rows, columns, entries)
    except np.linalg.LinAlgError:
        return None


def _factor_sparse(size: int, rows: Index, columns: Index, entries: Floats) -> Solver | None:
    """Factor in stages: each large component alone, and each run of small ones together.

    In topological order a run has almost no fill, where a general ordering can have a lot.
    """
    from scipy.sparse import csr_array, eye_array
    from scipy.sparse.linalg import splu

    labels = components(size, rows, columns)
    order = np.argsort(labels, kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(size)
    moves = csr_array((entries, (place[rows], place[columns])), shape=(size, size))
    matrix = eye_array(size, format="csr") - moves

    sizes = np.bincount(labels)
    starts, large = offsets_of(sizes), np.flatnonzero(sizes > SMALL)
    cuts = sorted({0, size, *starts[large].tolist(), *starts[large + 1].tolist()})
    stages: list[tuple[int, int, Any, Any]] = []
    for low, high in pairwise(cuts):
        try:
            factors = splu(
                matrix[low:high, low:high].T,
                permc_spec="MMD_AT_PLUS_A" if sizes[labels[order[low]]] > SMALL else "NATURAL",
                diag_pivot_thresh=0,
                relax=1,
                panel_size=1,
                options={"SymmetricMode": True},
            )
        except RuntimeError:
            return None
        stages.append((low, high, factors, moves[low:high, :low] if low else None))

    def solve(c: Floats) -> Floats:
        x = c[order]
        for low, high, factors, earlier in stages:
            if earlier is not None:
                x[low:high] += earlier @ x[:low]
            x[low:high] = factors.solve(x[low:high], "T")
        return x[place]

    return solve
