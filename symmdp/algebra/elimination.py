"""The plain exact routes for A·x = b: for systems that are small, symbolic or beyond floats."""

from heapq import heapify, heappop, heappush
from typing import Any

from flint import fmpq, fmpq_mat, fmpz_mat

from symmdp.algebra import integers as ints
from symmdp.algebra.integers import Ints
from symmdp.algebra.rationals import Rationals
from symmdp.algebra.sparse import Rows
from symmdp.runtime import progress


def solve_dense(system: Rows, b: Ints) -> Rationals:
    matrix = fmpz_mat(system.dense().tolist())
    return _shared(matrix.solve(fmpz_mat(len(b), 1, b.tolist())))


def _shared(x: Any) -> Rationals:
    above, below = x.numer_denom()
    return Rationals(ints.column(list(map(int, above.entries()))), ints.scalar(int(below)))


def eliminate(system: Rows, b: Ints) -> Rationals:
    """Eliminate the unknowns that cause little fill, and solve for the rest densely."""
    x = _eliminate(system, list(map(fmpq, b.tolist())), dense_core=True)
    return _shared(fmpq_mat(len(x), 1, x))


def eliminate_formulas(system: Rows, b: Rationals) -> Rationals:
    return Rationals.of(_eliminate(system, b.entries(), dense_core=False))


def _eliminate(system: Rows, right: list[Any], dense_core: bool) -> list[Any]:
    size = len(system)
    # rows[i] is the equation Σ rows[i][j]·x[j] = right[i]; users[j] are the others that hold j.
    rows: list[dict[int, Any]] = [{i: fmpq(t)} for i, t in enumerate(system.totals.tolist())]
    users: list[set[int]] = [set() for _ in rows]
    entries = zip(
        system.rows.tolist(), system.columns.tolist(), system.weights.tolist(), strict=True
    )
    for i, j, weight in entries:
        rows[i][j] = rows[i].get(j, fmpq()) - weight
        if i != j:
            users[j].add(i)

    def fill(k: int) -> int:
        return len(users[k]) * (len(rows[k]) - 1)

    queue = [(fill(k), k) for k in range(size)]
    heapify(queue)
    left, gone = set(range(size)), list[int]()
    while queue and (queue[0][0] <= len(left) // 8 or not dense_core):
        cost, k = heappop(queue)
        if k not in left or cost != fill(k):
            continue
        progress.at("eliminating states", len(gone), f"of {size:,}")
        left.remove(k)
        gone.append(k)
        pivot = rows[k].pop(k)
        rows[k] = {j: entry / pivot for j, entry in rows[k].items()}
        right[k] /= pivot
        for i in users[k]:
            factor = rows[i].pop(k)
            right[i] -= factor * right[k]
            for j, entry in rows[k].items():
                rows[i][j] = rows[i].get(j, fmpq()) - factor * entry
        for j in rows[k]:
            users[j] = (users[j] | users[k]) - {j, k}
        for neighbour in users[k].union(rows[k]):
            heappush(queue, (fill(neighbour), neighbour))

    core = sorted(left)
    matrix = fmpq_mat(len(core), len(core), [rows[i].get(j, 0) for i in core for j in core])
    solved = matrix.solve(fmpq_mat(len(core), 1, [right[i] for i in core]))
    x: dict[int, Any] = dict(zip(core, solved.entries(), strict=True))
    for k in reversed(gone):
        x[k] = right[k] - sum(entry * x[j] for j, entry in rows[k].items())
    return [x[i] for i in range(size)]
