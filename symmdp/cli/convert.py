from pathlib import Path
from typing import Annotated

import typer

from symmdp.cli.common import (
    JsonOption,
    ModelArgument,
    ObjectiveOption,
    ReachOption,
    RewardOption,
    UntilOption,
    print_json,
    reporting,
)
from symmdp.formats import saving


def convert(
    model: ModelArgument,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="A .yaml, .json, .csv or .drn file."),
    ],
    reward: RewardOption = None,
    until: UntilOption = None,
    reach: ReachOption = None,
    objective: ObjectiveOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a model in another format, and say what that format cannot hold."""
    with reporting(as_json):
        saving.convert(model, output, reward=reward, until=until, reach=reach, objective=objective)
    if as_json:
        print_json({"ok": True, "output": str(output)})
    else:
        typer.echo(f"Wrote {output}.")
