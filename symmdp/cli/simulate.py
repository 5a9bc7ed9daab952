from typing import Annotated

import typer

from symmdp.algorithms.sampling import episodes_of
from symmdp.analysis.setting import Setting
from symmdp.cli.common import (
    GammaOption,
    JsonOption,
    ModelArgument,
    PolicyOption,
    SeedOption,
    SetOption,
    print_json,
    reporting,
    say,
    with_values,
)
from symmdp.formats.files import load
from symmdp.render.algorithms import episodes_blocks, episodes_json
from symmdp.render.blocks import as_text


def simulate(
    model: ModelArgument,
    episodes: Annotated[int, typer.Option(metavar="N", help="How many to draw.")] = 5,
    gamma: GammaOption = None,
    policy: PolicyOption = None,
    start: Annotated[
        str | None, typer.Option(metavar="STATE", help="By default the model's, or its first.")
    ] = None,
    seed: SeedOption = 0,
    max_steps: Annotated[int, typer.Option(metavar="N", help="Cut an episode off here.")] = 100,
    values: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Draw episodes exactly, and print them with their returns."""
    with reporting(as_json):
        setting = Setting(with_values(load(model), values), gamma, policy)
        found = episodes_of(setting, episodes, start, seed, max_steps)
        if as_json:
            print_json(episodes_json(found))
        else:
            say(as_text(episodes_blocks(setting, policy, found)))
