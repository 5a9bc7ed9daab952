"""How answers show themselves in Jupyter. The classes lie below the code that sets them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from symmdp.algorithms.iteration import Step
from symmdp.algorithms.learning import Learning
from symmdp.analysis.chains.results import Chain
from symmdp.analysis.regions.results import Regions
from symmdp.analysis.results import QValues, Solution, Values
from symmdp.analysis.setting import Setting
from symmdp.claims.report import Report
from symmdp.errors import SymmdpError
from symmdp.model.models import Model
from symmdp.model.policies import Policy
from symmdp.numbers.reading import Number
from symmdp.pictures.diagrams import draw
from symmdp.render.algorithms import learning_blocks
from symmdp.render.blocks import Block, Drawing, Table, Text, as_text, math
from symmdp.render.chains import ChainReport
from symmdp.render.claims import report_blocks
from symmdp.render.explanations import explanation
from symmdp.render.latex import as_latex
from symmdp.render.layout import decimal_cell
from symmdp.render.markdown import as_markdown
from symmdp.render.regions import regions_blocks
from symmdp.render.values import q_rows, values_blocks

# Past these sizes a cell shows the start of a table, or the short `repr`.
_MOST_ROWS, _MOST_CHARACTERS = 60, 60_000


class Explanation:
    """Worked steps. It prints as text, and has `.latex` and `.markdown`."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self._blocks = list(blocks)

    @property
    def latex(self) -> str:
        return as_latex(self._blocks)

    @property
    def markdown(self) -> str:
        return as_markdown(self._blocks)

    def _repr_markdown_(self) -> str:
        return self.markdown

    def __repr__(self) -> str:
        return as_text(self._blocks)


def explain(
    model: Model,
    state: Any = None,
    action: Any = None,
    gamma: Number | None = None,
    policy: Policy | None = None,
) -> Explanation:
    """Return a state's Bellman backup, or one action's; with no state, the whole derivation.

    >>> from symmdp import load
    >>> explain(load("student-mrp"), "C3", gamma=1)
    Student MRP, γ = 1
    <BLANKLINE>
      v(C3) = -2 + 0.6·v(Pass) + 0.4·v(Pub)
      v(C3) = -2 + 0.6·10 + 0.4·65/81 = 350/81 ≈ 4.32
    """
    name = policy if isinstance(policy, str | None) else "given"
    return Explanation(explanation(Setting(model, gamma, policy), name, state, action))


def _table(header: list[str], rows: Iterator[tuple[Any, ...]]) -> Iterator[Block]:
    shown = [[*names, math(x), decimal_cell(x)] for *names, x in islice(rows, _MOST_ROWS)]
    columns = len(header) + any(row[-1] for row in shown)
    yield Table([*header, "decimal"][:columns], [row[:columns] for row in shown])
    if next(rows, None):
        yield Text(f"Only the first {_MOST_ROWS} rows are shown.")


def _values(values: Values) -> Iterator[Block]:
    model, exact = values._model, values._vector.exact
    if model.layout and "\n" in str(values) and len(model.states) <= 400:
        yield Drawing(str(values).split("\n"))
    else:
        yield from _table(
            ["state", "value"], ((str(x), exact[s]) for s, x in enumerate(model.states))
        )


def _markdown(blocks: Callable[[Any], Iterable[Block]], size: Callable[[Any], int]) -> Any:
    def method(self: Any) -> str | None:
        if size(self) > _MOST_ROWS:
            return None
        return text if len(text := as_markdown(blocks(self))) <= _MOST_CHARACTERS else None

    return method


def _diagram(model: Model) -> str | None:
    try:
        return draw(model).svg
    except SymmdpError:  # too large to read
        return None


def _states(setting: Setting) -> int:
    return len(setting.model.states)


def install() -> None:
    shown: dict[type, tuple[Callable[[Any], Iterable[Block]], Callable[[Any], int]]] = {
        Values: (_values, lambda _: 0),
        QValues: (
            lambda q: _table(["state", "action", "q"], q_rows(q._model, q._vector.exact)),
            lambda _: 0,
        ),
        Step: (lambda step: _values(step.values), lambda _: 0),
        Solution: (lambda x: values_blocks(x._setting, None), lambda x: _states(x._setting)),
        Regions: (lambda x: regions_blocks(x._setting, False), lambda x: _states(x._setting)),
        Chain: (
            lambda x: ChainReport(x._setting, None, None, None).blocks(None),
            lambda x: _states(x._setting),
        ),
        Learning: (lambda x: learning_blocks(x, None), lambda x: _states(x.setting)),
        Report: (report_blocks, lambda x: len(x.claims) // 10),
    }
    for kind, (blocks, size) in shown.items():
        kind._repr_markdown_ = _markdown(blocks, size)  # type: ignore[attr-defined]
    Model._repr_svg_ = _diagram  # type: ignore[attr-defined]
