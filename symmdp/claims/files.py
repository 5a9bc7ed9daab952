"""Verifying the claims in files."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from symmdp.analysis.setting import Setting
from symmdp.claims.entries import judge_entry
from symmdp.claims.quantities import Entry
from symmdp.claims.report import Claim, Report
from symmdp.errors import SymmdpError, located
from symmdp.formats.documents import MODEL_KEYS, holds_model, read_document, read_model
from symmdp.formats.files import Source, find, load, read_tree, shown
from symmdp.model.description import sequence
from symmdp.model.models import Model


def verify(source: Source) -> Report:
    """Judge every claim in a file or a bundled example.

    >>> verify("silver-lecture-2")
    <Verified: 67 claims (48 exact, 18 rounded, 1 known erratum).>
    """
    report = verify_all([source])
    if report.errors:
        raise report.errors[0]
    return report


def verify_all(sources: Iterable[Source]) -> Report:
    """Judge every file, going on past those that cannot be read."""
    report, verifier = Report(), _Verifier()
    for source in sources:
        try:
            report.claims.extend(verifier.judge_file(find(source)))
        except SymmdpError as error:
            report.errors.append(error)
    return report


class _Verifier:
    """Holds what claims share, so that each model is loaded, and each setting solved, once."""

    def __init__(self) -> None:
        self.models: dict[Path, Model] = {}

    def judge_file(self, path: Path) -> list[Claim]:
        with located(file=shown(path)):
            document = read_document(read_tree(path))
            if not (claims := self._judge(document, self._model(document, path), path)):
                raise SymmdpError(
                    "The file has no claims, so there is nothing to verify. "
                    "Add a list such as 'claims: [{gamma: 0.9, v: {C1: -5.0}}]'.",
                    document,
                )
            return claims

    def _model(self, document: Mapping[str, Any], path: Path) -> Model | None:
        if holds_model(document):
            return read_model(document)
        for key in document:
            if key in MODEL_KEYS and key != "name":
                raise SymmdpError(
                    f"{key!r} describes a model, but this file has no 'transitions' or 'actions'. "
                    "Move it to the model's file or, if it is 'gamma', into each claim.",
                    key,
                )
        return self._load(document["model"], path) if "model" in document else None

    def _load(self, source: Any, beside: Path) -> Model:
        path = find(source, beside.parent)
        if path.resolve() not in self.models:
            self.models[path.resolve()] = load(path)
        return self.models[path.resolve()]

    def _judge(self, document: Mapping[str, Any], model: Model | None, path: Path) -> list[Claim]:
        claims = []
        setting_for = partial(self._setting, {}, model, path)
        for entry in sequence(document.get("claims") or [], "'claims'", "[{v: {C1: -5.0}}]"):
            with located(entry if entry is not None else document["claims"]):
                claims += judge_entry(entry, setting_for, shown(path))
        return claims

    def _setting(
        self, known: dict[object, Setting], model: Model | None, path: Path, entry: Entry
    ) -> Setting | None:
        if "model" in entry:
            model = self._load(entry["model"], path)
        if model is None:
            return None
        gamma, policy = entry.get("gamma"), entry.get("policy")
        key = id(model), gamma, policy if isinstance(policy, str) else id(policy)
        if key not in known:
            known[key] = Setting(model, gamma, policy)
        return known[key]
