"""Exact and symbolic answers for Markov chains, reward processes and decision processes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symmdp.algorithms.iteration import PolicyStep, Step, policy_iteration, q_sweeps, sweep, sweeps
from symmdp.algorithms.learning import Learning, learn
from symmdp.algorithms.replay import replay
from symmdp.algorithms.sampling import Episode, simulate
from symmdp.analysis.chains.results import Chain, chain
from symmdp.analysis.episodes import episode_probability, episode_return
from symmdp.analysis.order import Comparison, compare, is_optimal
from symmdp.analysis.regions.results import (
    Region,
    Regions,
    optimal_for,
    optimality_conditions,
    regions,
)
from symmdp.analysis.results import QValues, Solution, Values
from symmdp.analysis.values import long_run, q_values, solve, values
from symmdp.analysis.views import graph, reward_process, reward_vector, transition_matrix
from symmdp.claims.files import verify
from symmdp.claims.report import Claim, Report
from symmdp.errors import LimitError, SymmdpError, SymmdpWarning
from symmdp.formats.arrays import from_arrays, to_arrays
from symmdp.formats.environments import from_gymnasium
from symmdp.formats.files import load
from symmdp.formats.saving import save
from symmdp.model.grids import gridworld
from symmdp.model.kinds import MDP, MRP, MarkovChain
from symmdp.model.models import Model, Outcome

if TYPE_CHECKING:
    from symmdp.algebra.symbolic import gamma
    from symmdp.certificates.api import Checked, certify, check
    from symmdp.pictures.diagrams import draw
    from symmdp.pictures.plots import plot
    from symmdp.pictures.report import report
    from symmdp.render.worked import Explanation, explain

# A command should not wait for what it does not use: sympy, above all.
_ON_DEMAND = {
    "gamma": "algebra.symbolic",
    **dict.fromkeys(("Checked", "certify", "check"), "certificates.api"),
    **dict.fromkeys(("Explanation", "explain"), "render.worked"),
    "draw": "pictures.diagrams",
    "plot": "pictures.plots",
    "report": "pictures.report",
}

__all__ = [
    "MDP",
    "MRP",
    "Chain",
    "Checked",
    "Claim",
    "Comparison",
    "Episode",
    "Explanation",
    "Learning",
    "LimitError",
    "MarkovChain",
    "Model",
    "Outcome",
    "PolicyStep",
    "QValues",
    "Region",
    "Regions",
    "Report",
    "Solution",
    "Step",
    "SymmdpError",
    "SymmdpWarning",
    "Values",
    "certify",
    "chain",
    "check",
    "compare",
    "draw",
    "episode_probability",
    "episode_return",
    "explain",
    "from_arrays",
    "from_gymnasium",
    "gamma",
    "graph",
    "gridworld",
    "is_optimal",
    "learn",
    "load",
    "long_run",
    "optimal_for",
    "optimality_conditions",
    "plot",
    "policy_iteration",
    "q_sweeps",
    "q_values",
    "regions",
    "replay",
    "report",
    "reward_process",
    "reward_vector",
    "save",
    "simulate",
    "solve",
    "sweep",
    "sweeps",
    "to_arrays",
    "transition_matrix",
    "values",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module 'symmdp' has no attribute {name!r}")
    return getattr(import_module(f"symmdp.{_ON_DEMAND[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
