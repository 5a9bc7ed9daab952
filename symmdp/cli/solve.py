from typing import Annotated

import typer

from symmdp.analysis.setting import Setting
from symmdp.cli.common import (
    CertificateOption,
    JsonOption,
    ModelArgument,
    ObjectiveOption,
    PolicyOption,
    ReachOption,
    RewardOption,
    SetOption,
    UntilOption,
    print_json,
    reporting,
    save_certificate,
    say,
    with_values,
)
from symmdp.formats.files import load
from symmdp.render.values import values_json, values_lines


def solve(
    model: ModelArgument,
    gamma: Annotated[
        str | None,
        typer.Option(metavar="G", help="The discount, from 0 to 1; by default the model's own."),
    ] = None,
    policy: PolicyOption = None,
    values: SetOption = None,
    certificate: CertificateOption = None,
    reward: RewardOption = None,
    until: UntilOption = None,
    reach: ReachOption = None,
    objective: ObjectiveOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print exact values: for an MDP the optimum, or a policy's."""
    with reporting(as_json):
        loaded = load(model, reward=reward, until=until, reach=reach, objective=objective)
        setting = Setting(with_values(loaded, values), gamma, policy)
        if setting.optimal:
            setting.require_optimum()
        save_certificate(setting, certificate, model)
        if as_json:
            print_json(values_json(setting))
        else:
            say("\n".join(values_lines(setting, policy)))
