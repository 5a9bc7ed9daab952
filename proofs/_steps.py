"""The steps that the scripts are written in. Each prints itself, and raises if it does not hold."""

import io
import re
import sys
import textwrap
from collections.abc import Callable, Sequence

import sympy as sp
import z3

WIDTH = 80
TIMEOUT_MS = 60_000


class ProofError(Exception):
    """A step is false, undecided or empty."""


def _print(tag: str, text: str) -> None:
    margin = f"  {tag:<9}" if tag else ""
    indents = {"initial_indent": margin, "subsequent_indent": " " * len(margin)}
    # No-break spaces keep a formula on one line.
    text = re.sub(r" ([=+−≤≥<>]) ", "\u00a0\\1\u00a0", " ".join(text.split()))
    print(textwrap.fill(text, WIDTH, **indents).replace("\u00a0", " "))


def title(docstring: str | None) -> None:
    """Print a script's statement and scope."""
    # A pipe on Windows would otherwise refuse γ.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    first, *rest = (docstring or "").split("\n\n")  # python -OO drops docstrings
    _print("", first)
    for paragraph in rest:
        section(paragraph)


def section(text: str) -> None:
    print()
    _print("", text)


def standard(text: str) -> None:
    """State a step that no machine checks."""
    _print("standard", text)


def uses(text: str) -> None:
    """State a result proved elsewhere, in the form in which the next steps assume it."""
    _print("uses", text)


def _report(tag: str, text: str, holds: object) -> None:
    # A truthy formula or list is not a verdict.
    if holds is not True and holds is not sp.true:
        raise ProofError(f"Does not hold: {text}")
    _print(tag, text)


def identity(text: str, left: sp.Basic, right: sp.Basic) -> None:
    """Prove that two scalars or matrices are equal for all values of their symbols."""
    gap = (left - right).doit().expand().doit()
    if isinstance(gap, sp.MatrixBase):
        _report("sympy", text, all(sp.cancel(entry) == 0 for entry in gap))
    else:
        _report("sympy", text, gap.is_ZeroMatrix if gap.is_Matrix else sp.cancel(gap) == 0)


def _decide(formulas: Sequence[z3.BoolRef]) -> z3.CheckSatResult:
    # In a fresh context the search does not depend on what was proved before.
    context = z3.Context()
    solver = z3.Solver(ctx=context)
    solver.set(timeout=TIMEOUT_MS)
    solver.add(*(formula.translate(context) for formula in formulas))
    return solver.check()


def prove(text: str, given: Sequence[z3.BoolRef], claim: z3.BoolRef) -> None:
    """Prove that hypotheses which can all hold imply the claim, for all values of the variables."""
    if any(z3.simplify(claim).eq(z3.simplify(hypothesis)) for hypothesis in given):
        raise ProofError(f"The claim is one of its hypotheses: {text}")
    if (answer := _decide(given)) != z3.sat:
        raise ProofError(f"The hypotheses are {answer}, not sat: {text}")
    if (answer := _decide([*given, z3.Not(claim)])) != z3.unsat:
        raise ProofError(f"The claim's negation is {answer}, not unsat: {text}")
    _print("z3", text)


def induction(
    text: str,
    given: Sequence[z3.BoolRef],
    invariant: Callable[..., z3.BoolRef],
    *,
    first: Sequence[object],
    before: Sequence[object],
    after: Sequence[object],
) -> None:
    """Prove that one invariant holds at `first`, and passes from `before` to `after`."""
    _print("claim", text)
    prove("base case", given, invariant(*first))
    prove("induction step", [*given, invariant(*before)], invariant(*after))


def larger(x: z3.ArithRef, y: z3.ArithRef) -> z3.ArithRef:
    return z3.If(x >= y, x, y)


def stochastic(name: str, rows: int, columns: int) -> sp.Matrix:
    """Return the general matrix whose rows sum to 1."""
    free = sp.Matrix(rows, columns - 1, lambda i, j: sp.Symbol(f"{name}{i + 1}{j + 1}"))
    return free.row_join(sp.ones(rows, 1) - free * sp.ones(columns - 1, 1))


def computed(text: str, holds: object) -> None:
    """Check a fact about one model."""
    _report("computed", text, holds)


def refute(text: str, *, slip: object, truth: object) -> None:
    """Check that a misreading and the truth give different answers."""
    same = slip == truth
    if isinstance(slip, sp.Expr) and isinstance(truth, sp.Expr):
        same = same or sp.simplify(slip - truth) == 0
    _report("refuted", f"{text}: the slip gives {slip}, the truth is {truth}.", not same)
