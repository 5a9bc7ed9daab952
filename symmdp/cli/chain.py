from typing import Annotated

import typer

from symmdp.analysis.setting import Setting
from symmdp.cli.common import (
    GammaOption,
    JsonOption,
    ModelArgument,
    PolicyOption,
    SetOption,
    print_json,
    reporting,
    say,
    with_values,
)
from symmdp.formats.files import load
from symmdp.render.blocks import as_text
from symmdp.render.chains import ChainReport


def chain(
    model: ModelArgument,
    policy: PolicyOption = None,
    start: Annotated[
        str | None, typer.Option(metavar="STATE", help="Or uniform; by default the model's start.")
    ] = None,
    steps: Annotated[
        str | None, typer.Option(metavar="N", help="Show the distribution after so many steps.")
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="STATE", help="Show the time and chance to get there.")
    ] = None,
    gamma: GammaOption = None,
    values: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a chain's classes, periods, stationary distributions and expected times."""
    with reporting(as_json):
        report = ChainReport(
            Setting(with_values(load(model), values), gamma, policy), start, steps, to
        )
        if as_json:
            print_json(report.json())
        else:
            say(as_text(report.blocks(policy)))
