"""The Bellman equation v = R + γPv has exactly one solution, v = (I − γP)⁻¹R.

Scope: any number of states, 0 ≤ γ < 1.
"""

import sympy as sp
from _steps import identity, section, stochastic, title, uses

import symmdp as sm

title(__doc__)
gamma = sm.gamma
n = sp.Symbol("n", integer=True, positive=True)
P, A = sp.MatrixSymbol("P", n, n), sp.MatrixSymbol("A", n, n)
R, v = sp.MatrixSymbol("R", n, 1), sp.MatrixSymbol("v", n, 1)

section("Write A for I − γP.")
residual = A * v - R
identity(
    "v − (R + γPv) = Av − R, so the Bellman equation says Av − R = 0.",
    v - (R + gamma * P * v),
    residual.subs(A, sp.Identity(n) - gamma * P),
)
uses("invertibility.py: A has an inverse.")
identity("v = A⁻¹R makes Av − R = 0.", residual.subs(v, A.I * R), sp.ZeroMatrix(n, 1))
identity("v − A⁻¹R = A⁻¹(Av − R), so no other v does.", v - A.I * R, A.I * residual)

section("The library gives this formula: all models of 2 states.")
P, R = stochastic("p", 2, 2), sp.Matrix(sp.symbols("r1 r2"))
process = sm.MRP(
    {s: {t: P[s, t] for t in range(2)} for s in range(2)},
    rewards=dict(enumerate(R)),
    parameters=["p11", "p21", "r1", "r2"],
)
values = sm.values(process)
identity(
    "symmdp.values = (I − γP)⁻¹R, with P, R and γ symbolic.",
    sp.Matrix([values[s] for s in process.states]),
    (sp.eye(2) - gamma * P).inv() * R,
)
