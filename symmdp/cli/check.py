from pathlib import Path
from typing import Annotated

import typer

from symmdp.certificates import api
from symmdp.cli.common import (
    CLAIM_FAILS,
    JsonOption,
    ObjectiveOption,
    ReachOption,
    RewardOption,
    SetOption,
    UntilOption,
    print_json,
    reporting,
    with_values,
)
from symmdp.errors import SymmdpError
from symmdp.formats.files import load
from symmdp.runtime import progress


def check(
    certificate: Annotated[Path, typer.Argument(metavar="CERT", help="A certificate's file.")],
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="The model it must be about.")
    ] = None,
    values: SetOption = None,
    reward: RewardOption = None,
    until: UntilOption = None,
    reach: ReachOption = None,
    objective: ObjectiveOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check a certificate, with code that shares nothing with the solver."""
    with reporting(as_json):
        options = {"reward": reward, "until": until, "reach": reach, "objective": objective}
        if model is None and (values or any(options.values())):
            raise SymmdpError("Those options describe a model. Name it with --model.")
        loaded = None if model is None else with_values(load(model, **options), values)
        progress.at("checking the certificate")
        found = api.check(certificate, loaded)
    if as_json:
        print_json({"ok": found.ok, "text": found.text})
    else:
        typer.echo(found.text)
    raise typer.Exit(0 if found.ok else CLAIM_FAILS)
