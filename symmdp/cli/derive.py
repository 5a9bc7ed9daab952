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
from symmdp.errors import SymmdpError
from symmdp.formats.files import load


def derive(
    model: ModelArgument,
    policy: PolicyOption = None,
    reward: RewardOption = None,
    until: UntilOption = None,
    reach: ReachOption = None,
    objective: ObjectiveOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print V as a function of gamma, for a reward process or a policy."""
    with reporting(as_json):
        loaded = load(model, reward=reward, until=until, reach=reach, objective=objective)
        setting = Setting(loaded, "gamma", policy)
        if setting.optimal:
            raise SymmdpError("derive needs a fixed policy for an MDP. Try --policy uniform.")
        print_values(setting, policy, as_json)
