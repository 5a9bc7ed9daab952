from symmdp.analysis.setting import Setting
from symmdp.cli.common import JsonOption, ModelArgument, PolicyOption, print_values, reporting
from symmdp.errors import SymmdpError
from symmdp.formats.files import load


def derive(model: ModelArgument, policy: PolicyOption = None, as_json: JsonOption = False) -> None:
    """Print V as a function of gamma, for a reward process or a policy."""
    with reporting(as_json):
        setting = Setting(load(model), "gamma", policy)
        if setting.optimal:
            raise SymmdpError("derive needs a fixed policy for an MDP. Try --policy uniform.")
        print_values(setting, policy, as_json)
