"""The claims of a file, with the models that they are about."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from symmdp.claims.files import _trees, _Verifier
from symmdp.claims.report import Report
from symmdp.errors import SymmdpError, located
from symmdp.formats import markdown
from symmdp.formats.files import TREES, Source, find, load, shown
from symmdp.model.models import Model


class _Collector(_Verifier):
    """A verifier that keeps each model that it meets, once."""

    def __init__(self) -> None:
        super().__init__()
        self.models: dict[int, Model] = {}

    def _model(self, document: Mapping[str, Any], path: Path) -> Model | None:
        if (model := super()._model(document, path)) is not None:
            self.models[id(model)] = model
        return model

    def _load(self, source: Any, beside: Path) -> Model:
        model = super()._load(source, beside)
        return self.models.setdefault(id(model), model)


def read_lecture(source: Source) -> tuple[str, list[Model], Report]:
    """A title, the models in order of first mention, and the verdicts."""
    path = find(source)
    if path.is_dir():
        raise SymmdpError(f"{source} is a folder, and a report is of one file. Name the file.")
    if path.suffix.lower() not in (*TREES, *markdown.SUFFIXES):
        return path.stem, [load(path)], Report()
    collector, trees = _Collector(), _trees(path)
    if not collector.judge_file(path, trees) and not collector.models:
        with located(file=shown(path)):
            raise SymmdpError(
                "The file holds no model and no claims, so there is nothing to report. "
                "In Markdown, put them in a fenced symmdp block."
            )
    name = trees[0].get("name") if len(trees) == 1 else None
    title = name if isinstance(name, str) else path.stem
    return title, list(collector.models.values()), collector.report
