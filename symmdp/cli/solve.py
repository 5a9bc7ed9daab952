from typing import Annotated

import typer

from symmdp.analysis.setting import Setting
from symmdp.cli.common import JsonOption, ModelArgument, PolicyOption, print_values, reporting
from symmdp.formats.files import load


def solve(
    model: ModelArgument,
    gamma: Annotated[
        str | None,
        typer.Option(metavar="G", help="The discount, from 0 to 1; by default the model's own."),
    ] = None,
    policy: PolicyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print exact values: for an MDP the optimum, or a policy's."""
    with reporting(as_json):
        print_values(Setting(load(model), gamma, policy), policy, as_json)
