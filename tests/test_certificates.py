"""Every certificate that we write is accepted, and none that is accepted says anything false."""

import ast
import copy
import json
import random
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import oracle
import pytest
import shapes
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from test_regions import series

import symmdp as sm
from symmdp.certificates import checker
from symmdp.strategies import discounts, mdps, mrps, policies

GAMMAS = discounts() | st.just(1) | st.just("gamma")


@st.composite
def settings_of(draw, max_states):
    if draw(st.integers(0, 4)) == 0:
        return draw(mrps(max_states=max_states)), draw(GAMMAS), None
    objective = draw(st.sampled_from(["max", "min"]))
    mdp = sm.MDP.of(draw(mdps(max_states=max_states)).named, objective=objective)
    return mdp, draw(GAMMAS), draw(st.none() | st.none() | policies(mdp))


@settings(max_examples=settings().max_examples * 4)
@given(settings_of(5))
def test_every_certificate_is_accepted(setting):
    assert sm.check(json.loads(json.dumps(sm.certify(*setting))), setting[0]).ok


@pytest.mark.parametrize(
    "rewards", [(-1, 4, -4), (-1, 5, -5), (-1, 2, 0, 0, 0, 1), (-1, 0, 4, 0, -4), (-101, 400, -400)]
)
def test_hard_regions_are_accepted(rewards):
    assert sm.check(sm.certify(series(*rewards))).ok


@pytest.mark.parametrize("gamma", ["19/20", 1, "gamma"])
@pytest.mark.parametrize("shape", ["random", "layers", "islands"])
def test_larger_models_are_accepted(shape, gamma):
    mdp = shapes.model(shape, 14 if gamma == "gamma" else 120, actions=3)
    for policy in (None, "uniform"):
        assert sm.check(sm.certify(mdp, gamma, policy), mdp).ok


def test_minus_infinity_that_no_one_policy_attains_with_the_rest():
    mdp = sm.MDP({
        "S": {"go": {"up": "1/10", "down": "9/10"}},
        "up": {"stay": {"reward": 1, "to": "up"}, "leave": "down"},
        "down": {"stay": {"reward": -1, "to": "down"}},
    })  # fmt: skip
    certificate = sm.certify(mdp, 1)
    assert certificate["statement"]["values"] == {"S": "-oo", "up": "oo", "down": "-oo"}
    assert sm.check(certificate).ok


def test_numbers_past_pythons_limit_on_digits():
    mrp = sm.MRP({"A": "A"}, {"A": Fraction(7**9000, 3**9000)})
    assert "[7607 digits]/12339355...[4295 digits]" in sm.check(sm.certify(mrp, "1/2"), mrp).text


def model_in(certificate):
    given = certificate["model"]
    rows = {
        s: {a: [{"p": p, "reward": r, "to": t} for p, r, t in row] for a, row in actions.items()}
        for s, actions in given["states"].items()
    }
    ends = [s for s in rows if not rows[s]]
    return sm.MDP(rows, terminal=ends, objective=given["objective"])


def exact(values):
    return {s: sympy.sympify(x.replace("undefined", "nan")) for s, x in values.items()}


def evaluated(part, gamma):
    def at(coefficients):
        return sum(sympy.Integer(c) * gamma**k for k, c in enumerate(coefficients))

    return {s: at(n) / at(part["denominator"]) for s, n in part["numerators"].items()}


def greedy_in(mdp, gamma):
    v = oracle.optimal_values(mdp, gamma)
    best = {s: {a for a in mdp.actions(s) if oracle.q(mdp, v, gamma, s, a) == v[s]} for s in v}
    return v, {s: actions for s, actions in best.items() if actions}


def as_sets(greedy):
    return {s: set(actions) for s, actions in greedy.items()}


def assert_true(certificate):
    """By brute force. A statement about all γ is tried at several, and by each breakpoint."""
    mdp, said = model_in(certificate), certificate["statement"]
    only = {s: {a: "1"} for s in mdp.states for a in mdp.actions(s)}
    policy = {
        s: {a: Fraction(p) for a, p in x.items()} for s, x in (said.get("policy") or only).items()
    }
    gamma, samples = (
        sympy.Rational(said.get("gamma", 1)),
        [sympy.Rational(k, 997) for k in (1, 500, 996)],
    )
    if said["kind"] == "values":
        assert exact(said["values"]) == oracle.values(mdp, gamma, policy)
        if said["limits"]:
            assert exact(said["limits"]).items() <= oracle.abel(oracle.process(mdp, policy)).items()
    elif said["kind"] == "optimum":
        assert (exact(said["values"]), as_sets(said["greedy"])) == greedy_in(mdp, gamma)
        assert exact(said["values"]) == oracle.values(mdp, gamma, policy)
    elif said["kind"] == "best total":
        assert exact(said["values"]).items() <= oracle.optimal_values(mdp, 1).items()
        best, worst = (min, sympy.oo) if mdp.objective == "min" else (max, -sympy.oo)
        own = oracle.values(mdp, 1, policy)
        assert all(v in (own[s], worst) for s, v in exact(said["values"]).items())
        every = [oracle.abel(oracle.process(mdp, each)) for each in oracle.all_policies(mdp)]
        assert all(x == best(v.get(s, 0) for v in every) for s, x in exact(said["limits"]).items())
    elif said["kind"] == "closed form":
        assert all(evaluated(said, x) == oracle.values(mdp, x, policy) for x in samples)
    else:
        ends = [list(map(sympy.Rational, point["interval"])) for point in said["breakpoints"]]
        step = sympy.Rational(1, 10**20)
        for x in samples + [x for low, high in ends for x in (low - step, high + step)]:
            if 0 < x < 1 and not any(low <= x <= high for low, high in ends):
                part = said["regions"][sum(bool(high < x) for _, high in ends)]
                assert (evaluated(part, x), as_sets(part["greedy"])) == greedy_in(mdp, x)
        for point, (low, high) in zip(said["breakpoints"], ends, strict=True):
            assert low != high or as_sets(point["greedy"]) == greedy_in(mdp, low)[1]


def places(node):
    """Each container, with each of its keys."""
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@settings(max_examples=settings().max_examples * 2)
@given(settings_of(3), st.integers())
def test_a_mutated_certificate_is_rejected_or_still_true(setting, seed):

    rng, original = random.Random(seed), sm.certify(*setting)
    assert_true(original)
    for _ in range(25):
        mutant = copy.deepcopy(original)
        for _ in range(rng.choice([1, 1, 2])):
            every = list(places(mutant))
            node, key = rng.choice(every)
            other, its = rng.choice(every)
            words = ["0", "1", "-1", "2", "1/2", "oo", "-oo", "undefined", "min", None, {}, [], 1]
            move = rng.randrange(4)
            if move == 0:
                del node[key]
            elif move == 1 and isinstance(node, dict):
                node[rng.choice(["s0", "s1", "a0", "a1", "end"])] = copy.deepcopy(node[key])
            else:
                node[key] = rng.choice(words) if move == 2 else copy.deepcopy(other[its])
        try:
            checker.check(mutant)
        except checker.Rejected:
            continue
        assert_true(mutant)


def test_the_checker_stands_alone(tmp_path):
    source = Path(checker.__file__).read_text("utf-8")
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = node.names[0].name if isinstance(node, ast.Import) else node.module
            assert module.partition(".")[0] in sys.stdlib_module_names
    (script := tmp_path / "checker.py").write_text(source, "utf-8")
    certificate = sm.certify(sm.MRP({"방": "방"}, {"방": 1}), "1/2", file=tmp_path / "good.json")
    certificate["statement"]["values"]["방"] = "3"
    (tmp_path / "false.json").write_text(json.dumps(certificate))
    runs = [
        subprocess.run(
            [sys.executable, "-I", "-S", script, name], cwd=tmp_path, capture_output=True
        )
        for name in ("good.json", "false.json", "checker.py")
    ]
    assert [run.returncode for run in runs] == [0, 1, 2]
    assert "v(방) = 2" in runs[0].stdout.decode()


def test_commands(cli, write):
    write("terminal: [B]\nparameters: [r]\nset: {r: 1}\nactions: {A: {go: {reward: r, to: B}}}")
    assert (
        cli(
            "solve", "model.yaml", "--gamma", "1", "--set", "r=2", "--certificate", "c.json"
        ).exit_code
        == 0
    )
    for arguments, status in [
        ((), 0),
        (("--model", "model.yaml", "--set", "r=2"), 0),
        (("--model", "model.yaml"), 1),
        (("--model", "student-mdp"), 1),
        (("--set", "r=2"), 2),
    ]:
        result = cli("check", "c.json", "--json", *arguments)
        assert (result.exit_code, json.loads(result.stdout)["ok"]) == (status, status == 0)
    assert cli("check", "model.yaml").stderr.startswith("model.yaml: Not a certificate")
    for arguments, message in [
        (("--over", "r", "--gamma", "1", "--certificate", "d.json"), "regions over a parameter"),
        (("--set", "r=r", "--policy", "uniform", "--certificate", "d.json"), "forms in parameters"),
        (("--certificate", "model.yaml"), "the model's own file"),
    ]:
        result = cli("derive", "model.yaml", *arguments)
        assert (result.exit_code, message in result.stderr) == (2, True)
    assert not Path("d.json").exists()


def test_the_objective_is_part_of_the_model():
    mdp = sm.load("student-mdp")
    assert not sm.check(sm.certify(mdp, 1, "uniform"), sm.MDP.of(mdp.named, objective="min"))
