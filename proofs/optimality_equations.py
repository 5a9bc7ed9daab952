"""The four Bellman optimality equations, which tie v* and q* together.

Scope: any finite numbers of states and actions, 0 ≤ γ < 1. By definition v* and q* are the largest
v_π and q_π over all policies.
"""

import z3
from _steps import prove, section, standard, title, uses

title(__doc__)
gamma, R, q, q_star, Pv, Pv_star = z3.Reals("gamma R q q_star Pv Pv_star")
lookahead = R + gamma * Pv_star

section("v from v: v*(s) = max_a [R^a_s + γ Σ_s' P^a_ss'·v*(s')].")
uses("optimal_policy.py: v* is the fixed point of T*, which is this equation.")

section("q from v: q*(s,a) = R^a_s + γ Σ_s' P^a_ss'·v*(s').")
uses(
    """expectation_equations.py: q_π = R^a + γP^a v_π. A policy with memory has the same equation,
    by total expectation, with the value of whatever it does next."""
)
uses("optimal_policy.py and averages.py: v_π ≤ v*, so P^a v_π ≤ P^a v*.")
prove(
    "No q_π(s, a) exceeds the right side, so q*(s, a) does not.",
    [gamma >= 0, q == R + gamma * Pv, Pv <= Pv_star],
    q <= lookahead,
)
uses("optimal_policy.py: a stationary optimal policy exists, and each one has v_π = v*.")
prove(
    "q* is the right side, and every stationary optimal policy has q_π = q*.",
    [q == R + gamma * Pv, Pv == Pv_star, q <= q_star, q_star <= lookahead],
    z3.And(q_star == lookahead, q == q_star),
)

section("v from q: v*(s) = max_a q*(s,a).")
v_star, v_g, q_g, q_star_g = z3.Reals("v_star v_g q_g q_star_g")
uses("v from v and q from v: every lookahead of v* is at most v*(s), and is q*(s, a).")
prove("No q*(s, a) exceeds v*(s).", [lookahead <= v_star, q_star == lookahead], q_star <= v_star)
uses(
    """optimal_policy.py and expectation_equations.py: v*(s) = v_g(s) = q_g(s, g(s)) for a
    deterministic g. And q_g ≤ q*, by definition."""
)
prove(
    "At a = g(s), q*(s, a) = v*(s).",
    [v_star == v_g, v_g == q_g, q_g <= q_star_g, q_star_g <= v_star],
    q_star_g == v_star,
)
uses("optimal_policy.py: so any one maximiser of q* in each state is a policy g, and is optimal.")

section("q from q: q*(s,a) = R^a_s + γ Σ_s' P^a_ss'·max_a' q*(s',a').")
standard("Substitute v from q into q from v.")
