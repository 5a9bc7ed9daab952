from typing import Annotated

import typer

from symmdp.analysis.setting import Setting
from symmdp.cli.common import (
    JsonOption,
    ModelArgument,
    ObjectiveOption,
    PolicyOption,
    ReachOption,
    RewardOption,
    UntilOption,
    print_values,
    reporting,
)
from symmdp.formats.files import load


def solve(
    model: ModelArgument,
    gamma: Annotated[
        str | None,
        typer.Option(metavar="G", help="The discount, from 0 to 1; by default the model's own."),
    ] = None,
    policy: PolicyOption = None,
    reward: RewardOption = None,
    until: UntilOption = None,
    reach: ReachOption = None,
    objective: ObjectiveOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print exact values: for an MDP the optimum, or a policy's."""
    with reporting(as_json):
        loaded = load(model, reward=reward, until=until, reach=reach, objective=objective)
        print_values(Setting(loaded, gamma, policy), policy, as_json)
