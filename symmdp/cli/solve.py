from functools import partial
from typing import Annotated

import typer

from symmdp.algorithms.sweeps import swept
from symmdp.analysis.setting import Setting
from symmdp.cli.common import (
    CertificateOption,
    GammaOption,
    InitialOption,
    InPlaceOption,
    JsonOption,
    ModelArgument,
    ObjectiveOption,
    PolicyOption,
    ReachOption,
    RewardOption,
    SetOption,
    UntilOption,
    read_initial,
    reporting,
    with_values,
)
from symmdp.cli.output import FormatOption, OutputOption, save_certificate, show
from symmdp.errors import SymmdpError
from symmdp.formats.files import load
from symmdp.render.values import values_blocks, values_json


def solve(
    model: ModelArgument,
    gamma: GammaOption = None,
    policy: PolicyOption = None,
    values: SetOption = None,
    sweeps: Annotated[
        str | None, typer.Option(metavar="K", help="Stop after so many sweeps.")
    ] = None,
    in_place: InPlaceOption = False,
    initial: InitialOption = None,
    certificate: CertificateOption = None,
    reward: RewardOption = None,
    until: UntilOption = None,
    reach: ReachOption = None,
    objective: ObjectiveOption = None,
    form: FormatOption = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print exact values: for an MDP the optimum, or a policy's."""
    with reporting(as_json):
        loaded = load(model, reward=reward, until=until, reach=reach, objective=objective)
        setting = Setting(with_values(loaded, values), gamma, policy)
        setting.require_one_policy()
        if sweeps is not None:
            setting = swept(setting, sweeps, in_place, read_initial(initial))
        elif in_place or initial:
            raise SymmdpError("--in-place and --initial go with --sweeps. Add it.")
        save_certificate(setting, certificate, model)
        blocks, tree = values_blocks(setting, policy), partial(values_json, setting)
        show(model, form, output, as_json, blocks, tree, setting)
