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
from symmdp.errors import SymmdpError
from symmdp.formats.files import load
from symmdp.render.derivations import derivation_json, derivation_lines


def derive(
    model: ModelArgument,
    policy: PolicyOption = None,
    over: Annotated[
        str | None, typer.Option(metavar="NAME", help="The variable: gamma, or a parameter.")
    ] = None,
    gamma: Annotated[
        str | None, typer.Option(metavar="G", help="Fix the discount, to vary a parameter.")
    ] = None,
    values: SetOption = None,
    with_q: Annotated[bool, typer.Option("--q", help="Print q as well as v.")] = False,
    certificate: CertificateOption = None,
    reward: RewardOption = None,
    until: UntilOption = None,
    reach: ReachOption = None,
    objective: ObjectiveOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print V as a formula; for an MDP, with each point at which the best policy changes."""
    with reporting(as_json):
        loaded = load(model, reward=reward, until=until, reach=reach, objective=objective)
        loaded = with_values(loaded, values, but=over)
        if over is None and gamma is not None:
            setting = Setting(loaded, gamma, policy)
        else:
            setting = Setting.over(over or "gamma", loaded, gamma, policy)
        if not setting.varies:
            raise SymmdpError(
                "With --gamma, nothing is left to vary. Name a parameter with --over, "
                "drop --gamma, or use solve."
            )
        save_certificate(setting, certificate, model)
        if as_json:
            print_json(derivation_json(setting))
        else:
            say("\n".join(derivation_lines(setting, policy, with_q)))
