"""Judging one printed number or formula against the exact value."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from flint import fmpq

from symmdp.algebra.functions import RationalFunction
from symmdp.analysis.evaluation import Exact
from symmdp.numbers.decimals import PLAIN_SIGNS, read_decimal
from symmdp.numbers.extended import Infinite, Undefined
from symmdp.numbers.formulas import evaluate
from symmdp.numbers.reading import GAMMA_NAMES

Verdict: TypeAlias = Literal["exact", "rounded", "truncated", "wrong"]

_INFINITIES = ("oo", "∞", "inf", ".inf", "infinity")
_WORDS: dict[str, Exact] = {
    **{sign + word: Infinite(1) for word in _INFINITIES for sign in ("", "+")},
    **{"-" + word: Infinite(-1) for word in _INFINITIES},
    "undefined": Undefined(),
}


@dataclass(frozen=True)
class Standard:
    """How close a printed number must be."""

    tolerance: fmpq | None = None
    truncate: bool = False

    def passes(self, verdict: Verdict) -> bool:
        return verdict in ("exact", "rounded") or (verdict == "truncated" and self.truncate)

    def judge(self, printed: str, exact: Exact, gamma: fmpq | None) -> Verdict:
        claimed, exact = read_printed(printed, gamma), simplest(exact)
        if claimed == exact:
            return "exact"
        if not (isinstance(claimed, fmpq) and isinstance(exact, fmpq)):
            return "wrong"
        miss = abs(claimed - exact)
        if self.tolerance is not None:
            return "rounded" if miss <= self.tolerance else "wrong"
        decimal = read_decimal(printed)
        # A whole number of one digit says too little to be a rounding: 1 does not stand for 0.6.
        if decimal is None or (decimal.unit >= 1 and abs(claimed) < 10):
            return "wrong"
        if 2 * miss <= decimal.unit:
            return "rounded"
        cut = miss < decimal.unit and abs(claimed) < abs(exact) and claimed * exact >= 0
        return "truncated" if cut else "wrong"


def simplest(value: Exact) -> Exact:
    return value.simplest() if isinstance(value, RationalFunction) else value


def read_printed(text: str, gamma: fmpq | None) -> Exact:
    if (word := text.strip().translate(PLAIN_SIGNS).lower()) in _WORDS:
        return _WORDS[word]
    if decimal := read_decimal(text):
        return decimal.value
    variable: Any = RationalFunction.variable() if gamma is None else gamma
    return simplest(evaluate(text, dict.fromkeys(GAMMA_NAMES, variable)))
