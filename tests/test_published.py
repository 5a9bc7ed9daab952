"""Published examples, and the mistakes that users of other tools report."""

import json

import oracle
import pytest
import sympy
from sympy import Rational, oo

import symmdp as sm


def number(text):
    return {"inf": oo, "-inf": -oo}.get(text) or Rational(text)


def numbers(table):
    return {k: numbers(x) if isinstance(x, dict) else number(x) for k, x in table.items()}


def acting(values, model):
    return {s: v for s, v in values.items() if s not in model.terminal}


def assert_same_formulas(found, expected):
    for state, text in expected.items():
        assert sympy.cancel(found[state] - sympy.sympify(text, {"gamma": sm.gamma})) == 0


@pytest.mark.parametrize("kind", ["chain", "mrp", "mdp"])
def test_the_bundled_student_models_are_the_lectures(kind, textbook):
    source, bundled = textbook(f"silver_student_{kind}"), sm.load(f"student-{kind}")
    expected = oracle.from_rows(source["transitions"], source["terminal"])
    assert list(bundled.states) == source["states"]
    for s in bundled.states:
        for a in oracle.actions(expected, s):
            assert bundled.outcomes(s, a) == expected.outcomes(s, a)


def test_the_bundled_lecture_holds_every_printed_number(textbook):
    names = {
        "transition_probability": "p",
        "bellman_check": "equation",
        "v_star": "v",
        "q_star": "q",
    }
    verdicts = {"rounds": "rounded"}
    claims = sm.verify("silver-lecture-2").claims
    found = [(c.quantity, c.printed, str(c.exact), c.verdict) for c in claims]
    for kind in ("chain", "mrp", "mdp"):
        for x in textbook(f"silver_student_{kind}")["printed"]:
            quantity, verdict = names.get(x["quantity"], x["quantity"]), x["verdict"]
            row = quantity, x["printed"], x["exact"], verdicts.get(verdict, verdict)
            assert row in found
            found.remove(row)


def test_the_lectures_closed_forms_and_episodes(textbook):
    forms = textbook("silver_student_mrp")["closed_forms"]["v"]
    assert_same_formulas(sm.values(sm.load("student-mrp")), forms)
    forms = textbook("silver_student_mdp")["closed_forms"]["v_uniform"]
    assert_same_formulas(sm.values(sm.load("student-mdp"), sm.gamma, "uniform"), forms)
    for episode in textbook("silver_student_chain")["episodes"]:
        found = sm.episode_probability(sm.load("student-chain"), episode["states"])
        assert found == Rational(episode["probability"])


@pytest.mark.parametrize(
    "name",
    ["aima4_4x3", "cs188_racing_car", "pymdptoolbox_forest", "sb_gambler", "sb_gridworld_5x5",
     "silver_student_mdp", "small_gridworld_4x4"],
)  # fmt: skip
def test_textbook_optima(name, textbook):
    source = textbook(name)
    mdp = oracle.from_rows(source["transitions"], source["terminal"])
    assert source["optimal"]
    for gamma, expected in source["optimal"].items():
        best = sm.solve(mdp, gamma)
        assert best.values == numbers(expected["v_star"])
        assert best.greedy == expected["optimal_actions"]
        assert sm.is_optimal(mdp, best.policy, gamma)


@pytest.fixture
def pitfall(shared):
    cases = {case["id"]: case for case in json.loads((shared / "pitfalls.json").read_text())}

    def pitfall(name):
        given = cases[name]["model"]
        model = oracle.from_rows(given["transitions"], given["terminal"], gamma=given["gamma"])
        return model, cases[name]["right_answer"]

    return pitfall


@pytest.mark.parametrize("name", ["R01", "R02", "R03", "R05", "R06", "R07", "R09", "R18", "R20"])
def test_pitfall_values(name, pitfall):
    model, right = pitfall(name)
    assert acting(sm.values(model), model) == numbers(right["V"])
    if "Q" in right:
        assert sm.q_values(model) == numbers(right["Q"])
    if "optimal_policies" in right:
        optimal = [pi for pi in oracle.all_policies(model) if sm.is_optimal(model, pi)]
        assert optimal == right["optimal_policies"]
        assert sm.solve(model).policy in optimal


@pytest.mark.parametrize(
    ("name", "key"),
    [("R02", "V_first_listed_policy"), ("R07", "V_of_wait"), ("R18", "V_of_gamble")],
)
def test_pitfall_values_of_the_first_listed_policy(name, key, pitfall):
    model, right = pitfall(name)
    first = oracle.all_policies(model)[0]
    assert acting(sm.values(model, policy=first), model) == numbers(right[key])


def test_pitfall_closed_form_and_rows(pitfall):
    model, right = pitfall("R01")
    assert_same_formulas(sm.values(model, sm.gamma), right["V_of_gamma"])
    with pytest.raises(sm.SymmdpError, match="'fog' sum to 8/5"):
        pitfall("R12")
    assert sum(p for p, _, _ in pitfall("R13")[0].outcomes("a")) == 1
