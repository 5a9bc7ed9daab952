from pathlib import Path
from typing import Annotated

import typer

from symmdp.cli.common import (
    GammaOption,
    JsonOption,
    ModelArgument,
    PolicyOption,
    reporting,
    require_other_file,
    wrote,
)
from symmdp.cli.loading import Loading, with_loading
from symmdp.pictures import diagrams


@with_loading
def draw(
    model: ModelArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="An .svg, .png, .pdf or .dot.")
    ],
    values: Annotated[
        bool, typer.Option("--values", help="Add the values, and colour the optimal actions.")
    ] = False,
    gamma: GammaOption = None,
    policy: PolicyOption = None,
    *,
    loading: Loading,
    as_json: JsonOption = False,
) -> None:
    """Draw the state diagram, or a gridworld's map."""
    with reporting(as_json):
        require_other_file(output, model)
        diagrams.draw(loading.load(model), gamma, policy, values=values, file=output)
    wrote(output, as_json)
