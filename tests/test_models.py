"""Building models in Python, and the questions that are asked of one model."""

import pickle
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from sympy import Matrix, Rational, Symbol

import symmdp as sm

HALF = Rational(1, 2)
STUDY = {"FB": "Quit", "C1": "Study", "C2": "Study", "C3": "Study"}
coin = sm.MRP({"A": {"A": "1/2", "end": "1/2"}}, rewards={"A": 1}, terminal=["end"])
student = sm.load("student-mdp")


def test_a_closed_form_is_written_as_a_person_would():
    assert sm.gamma == Symbol("gamma")
    assert sm.values(coin)["A"] == 2 / (2 - sm.gamma)
    assert str(sm.values(coin)["A"]) == "2/(2 - gamma)"
    assert repr(sm.values(coin)) == "{'A': 2/(2 - gamma), 'end': 0}"


def test_an_argument_overrides_the_models_gamma():
    model = sm.MRP({"A": "A"}, {"A": 1}, gamma=0.5)
    assert (model.gamma, coin.gamma) == (HALF, sm.gamma)
    assert [sm.values(model, g)["A"] for g in (None, 0, "γ")] == [2, 1, 1 / (1 - sm.gamma)]


def test_any_hashable_is_a_state_or_an_action():
    a, b = (0, 1), frozenset({2})
    mdp = sm.MDP({a: {(1, 0): {"reward": 1, "to": b}}, b: {None: 7}, 7: {0: {"to": {a: 1}}}})
    assert sm.solve(mdp, 0.5).values == {a: Rational(8, 7), b: Rational(2, 7), 7: Rational(4, 7)}
    assert sm.solve(mdp, 0.5).policy == {a: (1, 0), b: None, 7: 0}


def test_rewards_on_the_state_the_action_and_the_outcome_add_up():
    row = [{"to": "end", "p": 0.5, "reward": 100}, {"to": "end", "p": 0.5}]
    mdp = sm.MDP({"A": {"go": {"reward": 10, "to": row}}}, {"A": 1}, terminal=["end"])
    assert mdp.outcomes("A", "go") == [(HALF, 111, "end"), (HALF, 11, "end")]


def test_a_matrix_gives_the_same_model():
    rows = [[0.5, 0.5], [0, 1]]
    for matrix in (rows, np.array(rows), Matrix([[HALF, HALF], [0, 1]]), [rows[0], [0, 0]]):
        assert sm.MRP(states=["A", "end"], matrix=matrix, rewards=[1, 0], terminal=["end"]) == coin


def test_a_state_may_be_called_to():
    assert sm.MarkovChain({"to": {"to": 0.5, "fro": 0.5}, "fro": {"to": 1}}).outcomes("fro") == [
        (1, 0, "to")
    ]


def test_models_are_immutable_and_keep_no_tie_to_their_input():
    rows = {"A": {"A": 1}}
    chain = sm.MarkovChain(rows)
    rows["A"]["A"] = 2
    assert chain.outcomes("A") == [(1, 0, "A")]
    with pytest.raises(AttributeError):
        chain.start = "A"


def test_models_and_values_pickle():
    v = sm.values(student, 0.5, "uniform")
    assert pickle.loads(pickle.dumps((student, dict(v), v))) == (student, v, v)


def test_float_noise_is_rescaled_with_one_warning():
    rows = np.random.default_rng(0).dirichlet(np.ones(5), 5)
    for matrix in (rows, rows.astype(np.float32)):
        with pytest.warns(sm.SymmdpWarning, match="rescaled") as told:
            chain = sm.MarkovChain(states=range(5), matrix=matrix)
        assert len(told) == 1
        assert sm.transition_matrix(chain) * Matrix([1] * 5) == Matrix([1] * 5)
        assert np.allclose(np.array(sm.transition_matrix(chain), dtype=float), rows)


def test_printed_floats_are_read_as_the_fractions_they_came_from():
    with pytest.warns(sm.SymmdpWarning):
        chain = sm.MarkovChain({0: {0: "0.3333333333333333", 1: "0.6666666666666666"}, 1: 0})
    assert [p for p, _, _ in chain.outcomes(0)] == [Rational(1, 3), Rational(2, 3)]


def test_fractions_are_never_rescaled():
    with pytest.raises(sm.SymmdpError, match="not 1"):
        sm.MarkovChain({0: {0: Fraction(1, 3), 1: Fraction(2, 3) - Fraction(1, 10**15)}, 1: 0})


def test_the_graph():
    chain = sm.graph(sm.load("student-mrp"))
    assert chain.edges["C3", "Pub"] == {"p": Rational(2, 5), "reward": -2}
    assert list(nx.attracting_components(chain)) == [{"Sleep"}]
    assert list(nx.topological_sort(sm.graph(student, STUDY))) == ["FB", "C1", "C2", "C3", "Sleep"]


def test_episodes():
    path = ["C2", "Study", "C3", "Pub", "C3", "Study", "Sleep"]
    assert sm.episode_return(student, path) == 9
    assert sm.episode_return(student, path, sm.gamma) == -2 + sm.gamma + 10 * sm.gamma**2
    assert sm.episode_probability(student, path) == Rational(2, 5)
    assert sm.episode_probability(student, path, "uniform") == Rational(1, 20)
    assert sm.episode_probability(student, ["C2", "Study", "C1"]) == 0
    with pytest.raises(sm.SymmdpError, match="probability 0"):
        sm.episode_return(student, ["C2", "Study", "C1"])


def test_the_order_on_policies_is_partial():
    skip, dawdle = {**STUDY, "C2": "Sleep"}, {**STUDY, "FB": "Facebook"}
    assert sm.compare(student, STUDY, skip) == sm.Comparison("better", better_in="FB")
    assert sm.compare(student, skip, STUDY) == sm.Comparison("worse", worse_in="FB")
    assert sm.compare(student, STUDY, "optimal") == sm.Comparison("equal")
    assert sm.compare(student, skip, dawdle) == sm.Comparison("incomparable", "FB", "C1")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sm.MRP({}), "no states"),
        (lambda: sm.MRP([1]), "must be a mapping"),
        (lambda: sm.MRP({"A": {"A": [1]}}), "In state 'A': Expected a number"),
        (lambda: sm.MRP({"A": [{"to": ["A"]}]}), "Expected a name"),
        (lambda: sm.MRP({"A": "A"}, states=[["A"]], rewards=[1]), "Expected a name"),
        (lambda: sm.MarkovChain({"A": [{"to": "A", "reward": 1}]}), "Build an MRP"),
        (lambda: sm.values(coin, 1.5), "outside"),
        (lambda: sm.values(coin, -(10**5000)), "5001 digits"),
        (lambda: sm.values(coin, 1, "uniform"), "takes no policy"),
        (lambda: sm.values(coin, [10**5000]), "Expected a number"),
        (lambda: sm.values("student-mrp"), "Expected a model"),
        (lambda: sm.solve(coin, 1), "no actions"),
        (lambda: sm.solve(student, sm.gamma), "depends on gamma"),
        (lambda: sm.values(student, policy={"FB": "Quit"}), "leaves out 'C1', 'C2', 'C3'"),
        (lambda: sm.values(student, policy={**STUDY, "C1": "Pub"}), "'C1' has no action 'Pub'"),
        (lambda: sm.values(student, policy={**STUDY, "C1": {"Study": 0.5}}), "sum to 1/2"),
        (lambda: sm.values(student, policy="unifrom"), "Did you mean 'uniform'"),
        (lambda: sm.transition_matrix(student), "for each policy"),
        (lambda: sm.episode_return(student, ["C1", "C2"]), "state, action, state"),
        (lambda: sm.load("student-mpd"), "Did you mean 'student-m"),
    ],
)
def test_bad_arguments_name_their_cause(call, message):
    with pytest.raises(sm.SymmdpError, match=message):
        call()
