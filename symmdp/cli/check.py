from pathlib import Path
from typing import Annotated

import typer

from symmdp.certificates import api
from symmdp.cli.common import (
    CLAIM_FAILS,
    JsonOption,
    print_json,
    reporting,
)
from symmdp.cli.loading import Loading, with_loading
from symmdp.errors import SymmdpError
from symmdp.runtime import progress


@with_loading
def check(
    certificate: Annotated[Path, typer.Argument(metavar="CERT", help="A certificate's file.")],
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="The model it must be about.")
    ] = None,
    *,
    loading: Loading,
    as_json: JsonOption = False,
) -> None:
    """Check a certificate, with code that shares nothing with the solver."""
    with reporting(as_json):
        if model is None and loading != Loading():
            raise SymmdpError("Those options describe a model. Name it with --model.")
        loaded = None if model is None else loading.load(model)
        progress.at("checking the certificate")
        found = api.check(certificate, loaded)
    if as_json:
        print_json({"ok": found.ok, "text": found.text})
    else:
        typer.echo(found.text)
    raise typer.Exit(0 if found.ok else CLAIM_FAILS)
