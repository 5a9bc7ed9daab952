"""The options, output and error handling that commands share."""

import json
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from symmdp.cli.waiting import printing, showing_progress
from symmdp.errors import SymmdpError, SymmdpWarning, quoted
from symmdp.formats.files import find
from symmdp.model.models import Model
from symmdp.render.claims import error_json
from symmdp.render.layout import printable

CLAIM_FAILS, BAD_INPUT = 1, 2

ModelArgument = Annotated[
    str, typer.Argument(metavar="MODEL", help="A file, or the name of a bundled example.")
]
PolicyOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="uniform, optimal, or a policy that the model names."),
]
GammaOption = Annotated[
    str | None,
    typer.Option(metavar="G", help="The discount, from 0 to 1; by default the model's own."),
]
SeedOption = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same run.")]
InPlaceOption = Annotated[
    bool, typer.Option("--in-place", help="Each state sees the new values of those before it.")
]
InitialOption = Annotated[
    list[str] | None,
    typer.Option(metavar="X|STATE=X", help="Start from this, and not from 0. May be repeated."),
]
JsonOption = Annotated[
    bool, typer.Option("--json", help="Print one JSON object, with every digit.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Give a parameter a value. May be repeated."),
]
CertificateOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write a proof, for `symmdp check`.")
]

RewardOption = Annotated[str | None, typer.Option(metavar="NAME", help="DRN: the reward model.")]
UntilOption = Annotated[
    str | None, typer.Option(metavar="LABEL", help="DRN: stop in these states.")
]
ReachOption = Annotated[
    str | None, typer.Option(metavar="LABEL", help="DRN: the probability of reaching these states.")
]
ObjectiveOption = Annotated[str | None, typer.Option(metavar="max|min", help="DRN: what is best.")]


def say(text: str, err: bool = False) -> None:
    with printing():
        typer.echo(text, err=err)


def print_json(found: dict[str, Any]) -> None:
    say(json.dumps(found, indent=2))


def wrote(output: Path, as_json: bool = False) -> None:
    if as_json:
        print_json({"ok": True, "output": str(output)})
    else:
        say(f"Wrote {printable(output)}.")


def tell(message: object) -> None:
    say(printable(message), err=True)


def with_values(model: Model, assignments: list[str] | None, but: str | None = None) -> Model:
    values = read_assignments(assignments)
    if but is not None and values.get(but, but) != but:
        raise SymmdpError(f"{but} is the variable here, so it takes no value. Drop its --set.")
    return model.set(values) if values else model


def read_assignments(assignments: list[str] | None) -> dict[str, str]:
    values: dict[str, str] = {}
    for text in (part for each in assignments or () for part in re.split(r",(?=[^,]*=)", each)):
        name, equals, value = map(str.strip, text.partition("="))
        if not equals or name in values:
            raise SymmdpError(f"Cannot set {quoted(text)}. Write --set p=1/2, once for each name.")
        values[name] = value
    return values


def read_initial(texts: list[str] | None) -> Any:
    if not texts or (len(texts) == 1 and "=" not in texts[0]):
        return texts[0] if texts else 0
    return {state.strip(): x for state, _, x in (text.rpartition("=") for text in texts)}


def require_other_file(path: Path, model: str) -> None:
    if path.exists() and path.samefile(find(model)):
        raise SymmdpError(f"{path} is the model's own file. Give the output another name.")


@contextmanager
def reporting(as_json: bool = False) -> Iterator[None]:
    """Show progress. Turn warnings into notes, and bad input into a message and exit status 2."""
    with warnings.catch_warnings(action="always", category=SymmdpWarning), showing_progress():
        warnings.showwarning = lambda message, *_, **__: tell(f"note: {message}")
        try:
            yield
        except SymmdpError as error:
            tell(error)
            if as_json:
                print_json({"ok": False, "errors": [error_json(error)]})
            raise typer.Exit(BAD_INPUT) from None
