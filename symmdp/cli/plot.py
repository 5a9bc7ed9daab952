from pathlib import Path
from typing import Annotated

import typer

from symmdp.cli.common import (
    EpisodesOption,
    InPlaceOption,
    JsonOption,
    ModelArgument,
    PolicyOption,
    reporting,
    require_other_file,
    wrote,
)
from symmdp.cli.loading import Loading, with_loading
from symmdp.pictures import plots


@with_loading
def plot(
    model: ModelArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="An .svg, .png or .pdf file.")
    ],
    over: Annotated[
        str, typer.Option(metavar="NAME", help="The variable: gamma, or a parameter.")
    ] = "gamma",
    within: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="LOW HIGH", help="Show only this part of the variable's range."),
    ] = None,
    gamma: Annotated[
        str | None,
        typer.Option(metavar="G", help="Fix the discount, for a parameter, sweeps or learners."),
    ] = None,
    policy: PolicyOption = None,
    states: Annotated[
        list[str] | None,
        typer.Option("--state", metavar="STATE", help="Show this state. May be repeated."),
    ] = None,
    sweeps: Annotated[
        str | None, typer.Option(metavar="K", help="Show how so many sweeps converge.")
    ] = None,
    in_place: InPlaceOption = False,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Show a learner: mc, td, q-learning or sarsa. May be repeated."
        ),
    ] = None,
    episodes: EpisodesOption = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The same seed gives the same run.")
    ] = None,
    *,
    loading: Loading,
    as_json: JsonOption = False,
) -> None:
    """Plot V against gamma or a parameter, or how sweeps and learners converge to it."""
    with reporting(as_json):
        require_other_file(output, model)
        plots.plot(
            loading.load(model, over),
            gamma,
            policy,
            over=over,
            states=states or None,
            within=within,
            sweeps=sweeps,
            in_place=in_place,
            method=method,
            episodes=episodes,
            seed=seed,
            file=output,
        )
        wrote(output, as_json)
