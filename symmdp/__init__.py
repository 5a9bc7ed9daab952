"""Exact and symbolic answers for Markov chains, reward processes and decision processes."""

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
from symmdp.certificates.api import Checked, certify, check
from symmdp.claims.files import verify
from symmdp.claims.report import Claim, Report
from symmdp.errors import LimitError, SymmdpError, SymmdpWarning
from symmdp.formats.arrays import from_arrays, to_arrays
from symmdp.formats.environments import from_gymnasium
from symmdp.formats.files import load
from symmdp.formats.saving import save
from symmdp.model.grids import gridworld
from symmdp.model.models import MDP, MRP, MarkovChain, Model, Outcome
from symmdp.notebook import Explanation, explain
from symmdp.notebook import install as _install_displays
from symmdp.pictures.diagrams import draw
from symmdp.pictures.plots import plot
from symmdp.pictures.report import report

if TYPE_CHECKING:
    from symmdp.algebra.symbolic import gamma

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

_install_displays()


def __getattr__(name: str) -> Any:
    # `gamma` is a sympy symbol, and the command line should not wait for sympy to import.
    if name == "gamma":
        from symmdp.algebra.symbolic import gamma

        return gamma
    raise AttributeError(f"module 'symmdp' has no attribute {name!r}")
