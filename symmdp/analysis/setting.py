"""A model with a γ and a policy: what every question is asked of. Each part is solved once."""

from functools import cached_property

from flint import fmpq

from symmdp.algebra.pieces import ClosedForms
from symmdp.algebra.sparse import Rows
from symmdp.analysis.evaluation import SymbolicLookahead, evaluate, look_ahead
from symmdp.analysis.optimum import Optimum, optimum
from symmdp.analysis.totals import Totals
from symmdp.errors import SymmdpError, quoted
from symmdp.model.models import MDP, Model, require_model
from symmdp.model.policies import Policy, deterministic, find_policy
from symmdp.model.table import Table
from symmdp.numbers.reading import Number, read_discount


class Setting:
    def __init__(
        self, model: Model, gamma: Number | None = None, policy: Policy | None = None
    ) -> None:
        require_model(model)
        self.model, self.decisions = model, isinstance(model, MDP)
        self.gamma: fmpq | None = model.discount if gamma is None else read_discount(gamma)
        if policy is not None and not self.decisions:
            raise SymmdpError("This model has no actions, so it takes no policy. Drop it.", policy)
        default = policy is None or (isinstance(policy, str) and policy == "optimal")
        self.optimal = self.decisions and default
        self._fixed = None if policy is None or default else find_policy(model, policy)

    @property
    def rational_gamma(self) -> fmpq:
        if self.gamma is None:
            raise SymmdpError(
                "The optimal policy depends on gamma. "
                "Give gamma a value, or name a policy such as 'uniform'."
            )
        return self.gamma

    @cached_property
    def optimum(self) -> Optimum:
        return optimum(self.model.table, self.rational_gamma, self.model.objective)

    @cached_property
    def policy(self) -> Rows:
        if self._fixed is not None:
            return self._fixed
        return deterministic(self.optimum.policy if self.optimal else self.model.table.owners)

    @cached_property
    def process(self) -> Table:
        return self.model.table.follow(self.policy) if self.decisions else self.model.table

    @cached_property
    def v(self) -> Totals | ClosedForms:
        return self.optimum.values if self.optimal else evaluate(self.process, self.gamma)

    @cached_property
    def q(self) -> Totals | SymbolicLookahead:
        if not self.decisions:
            raise SymmdpError("This model has no actions, so it has no q. Ask for its values.")
        return look_ahead(self.model.table, self.gamma, self.v)

    def shares(self, s: int) -> dict[int, fmpq]:
        """The policy's probability of each choice in state s, where that is determined."""
        if self.optimal and self.optimum.greedy[self.model.table.choices(s)].sum() != 1:
            raise SymmdpError(
                f"There is no single best action in {quoted(self.model.states[s])}, so 'optimal' "
                "does not fix the probabilities there. Name a policy, or write one out."
            )
        policy = self.policy
        return {int(policy.columns[k]): policy.entry(s, k) for k in policy.span(s)}
