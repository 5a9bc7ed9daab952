"""A policy π' that is greedy for q_π is as good as π everywhere, and better where it gains a step.

Scope: any numbers of states and actions, any stationary π, 0 ≤ γ < 1. Write v and v' for the two
policies' values, and T' for the backup of π'.
"""

import z3
from _steps import prove, section, standard, title, uses

title(__doc__)
gamma, c, best = z3.Reals("gamma c best")
v, v_new, backup, backup_new = z3.Reals("v v_new backup backup_new")  # v, v', T'v, T'v' at a state

section("One step of π', followed by π, loses nothing.")
uses("expectation_equations.py: v(s) is an average of the q_π(s, a), and v' = T'v'.")
uses("averages.py: so v(s) ≤ max_a q_π(s, a). As π' is greedy, that maximum is (T'v)(s).")
greedy = [v <= best, backup == best, v_new == backup_new]

section("Nor does following π' for ever.")
standard("There are finitely many states, so v − v' takes its largest value c at some state.")
uses("contraction.py, the shift rule: v ≤ v' + c everywhere, so T'v ≤ T'v' + γc.")
prove(
    "At that state c ≤ γc, so c ≤ 0. Hence v' ≥ v in every state.",
    [*greedy, gamma < 1, c == v - v_new, backup <= backup_new + gamma * c],
    c <= 0,
)

section("A gain in one step is kept.")
uses("contraction.py: T' keeps order, so T'v ≤ T'v'.")
ordered = [*greedy, backup <= backup_new]
prove("Wherever max_a q_π(s, a) > v(s), also v'(s) > v(s).", [*ordered, best > v], v_new > v)
prove(
    "Wherever v'(s) = v(s), the optimality equation v(s) = max_a q_π(s, a) holds.",
    [*ordered, v_new == v],
    v == best,
)
standard(
    """There are finitely many deterministic policies. So repeated improvement stops, at values
    that satisfy the optimality equation in every state."""
)
