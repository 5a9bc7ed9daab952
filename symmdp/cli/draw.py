from pathlib import Path
from typing import Annotated

import typer

from symmdp.cli.common import (
    GammaOption,
    JsonOption,
    ModelArgument,
    ObjectiveOption,
    PolicyOption,
    ReachOption,
    RewardOption,
    SetOption,
    UntilOption,
    reporting,
    require_other_file,
    with_values,
    wrote,
)
from symmdp.formats.files import load
from symmdp.pictures import diagrams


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
    assignments: SetOption = None,
    reward: RewardOption = None,
    until: UntilOption = None,
    reach: ReachOption = None,
    objective: ObjectiveOption = None,
    as_json: JsonOption = False,
) -> None:
    """Draw the state diagram, or a gridworld's map."""
    with reporting(as_json):
        loaded = load(model, reward=reward, until=until, reach=reach, objective=objective)
        require_other_file(output, model)
        diagrams.draw(with_values(loaded, assignments), gamma, policy, values=values, file=output)
    wrote(output, as_json)
