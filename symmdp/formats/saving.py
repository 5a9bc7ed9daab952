"""Writing a model to a file, in the format that the file's suffix names."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from symmdp.errors import SymmdpError, located, note
from symmdp.formats.csv.writing import write_csv
from symmdp.formats.documents import holds_model
from symmdp.formats.drn.writing import write_drn
from symmdp.formats.dumping import dump_json, dump_yaml, tree_of
from symmdp.formats.files import TREES, Source, find, load, read_tree
from symmdp.formats.source import read_text, write_text
from symmdp.model.models import Model, require_model

_DUMPERS: dict[str, Callable[[Mapping[str, Any]], str]] = {
    ".yaml": dump_yaml,
    ".yml": dump_yaml,
    ".json": dump_json,
}
_WRITERS = {".csv": write_csv, ".drn": write_drn}


def save(model: Model, path: Source) -> None:
    """Write a model as YAML, JSON, CSV or DRN. What the format cannot hold gives a warning."""
    require_model(model)
    suffix = _suffix(target := Path(path))
    with located(file=str(target)):
        text = _DUMPERS[suffix](tree_of(model)) if suffix in _DUMPERS else _WRITERS[suffix](model)
        write_text(target, text)


def convert(source: Source, target: Path, values: Mapping[str, str], **options: str | None) -> None:
    """Like `load` and `save`, but YAML and JSON keep all that they hold, claims too, as typed."""
    path, suffix = find(source), _suffix(target)
    if target.exists() and target.samefile(path):
        raise SymmdpError(f"{target} is the file being converted. Give the output another name.")
    model = load(path, **options)
    model = model.set(values) if values else model
    tree = read_tree(path) if path.suffix.lower() in TREES else {}
    if holds_model(tree) and suffix in _DUMPERS and not values:
        with located(file=str(target)):
            write_text(target, _DUMPERS[suffix](tree))
        if path.suffix.lower() != ".json" and re.search(r"(?m)(^|\s)#[ \t]*\w", read_text(path)):
            note("Comments are not carried over.")
        moved = target.resolve().parent != path.resolve().parent
        if moved and any("model" in (entry or ()) for entry in tree.get("claims") or ()):
            note("A claim's 'model' is a path from the file's own folder, which has changed.")
        return
    save(model, target)
    if lost := [key for key in ("source", "claims") if key in tree]:
        note(f"Also left out: its {' and '.join(lost)}.")
    if path.suffix.lower() == ".drn":
        note("Left out: the DRN file's labels, and any reward model but the one that was read.")


def _suffix(target: Path) -> str:
    if (suffix := target.suffix.lower()) not in (known := [*_DUMPERS, *_WRITERS]):
        raise SymmdpError(
            f"Cannot tell the format of {target}. End its name in {', '.join(known)}."
        )
    return suffix
