from pathlib import Path
from typing import Annotated

import typer

from symmdp.cli.common import (
    JsonOption,
    ModelArgument,
    ObjectiveOption,
    ReachOption,
    RewardOption,
    SetOption,
    UntilOption,
    read_assignments,
    reporting,
    wrote,
)
from symmdp.formats import saving


def convert(
    model: ModelArgument,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="A .yaml, .json, .csv or .drn file."),
    ],
    values: SetOption = None,
    reward: RewardOption = None,
    until: UntilOption = None,
    reach: ReachOption = None,
    objective: ObjectiveOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a model in another format, and say what that format cannot hold."""
    with reporting(as_json):
        options = {"reward": reward, "until": until, "reach": reach, "objective": objective}
        saving.convert(model, output, read_assignments(values), **options)
    wrote(output, as_json)
