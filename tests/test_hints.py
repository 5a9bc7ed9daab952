"""Each slip, made on purpose in floats, is named. Merely wrong numbers seldom get a hint."""

import json
import random

import numpy as np
import pytest

import symmdp as sm

MRP = sm.load("student-mrp")
P, R = (x[:6, :6] if x.ndim == 2 else x[:6] for x in sm.to_arrays(MRP))


def solved(P=P, R=R, gamma=0.9):
    return np.linalg.solve(np.eye(6) - gamma * P, R)


def swept(k, in_place):
    v = np.zeros(6)
    for _ in range(k):
        seen = v if in_place else v.copy()
        for s in range(6):
            v[s] = R[s] + 0.9 * P[s] @ seen
    return v


@pytest.fixture
def hints(write):
    def hints(*entries, model="student-mrp"):
        report = sm.verify(write(json.dumps({"model": model, "claims": entries}), "claims.json"))
        return [claim.hint for claim in report.claims if not claim.ok]

    return hints


def table(v, **more):
    return {"gamma": 0.9, "v": {s: f"{x:.2f}" for s, x in zip(MRP.states, v, strict=False)}, **more}


@pytest.mark.parametrize(
    ("v", "words"),
    [
        (solved(gamma=0.99), "at γ = 0.99"),
        (solved(gamma=0.73), "at γ = 0.73"),
        (solved(gamma=2 / 3), "at γ = 2/3"),
        (swept(7, False), "after sweep 7, which"),
        (swept(4, True), "after sweep 4 in place"),
        (solved() - R, "leaving out the immediate reward"),
        (0.9 * solved(), "once too often"),
        (solved(R=P @ R), "paid on arrival"),
        (solved(P=P.T), "transposed"),
        (-solved(), "wrong sign"),
        (R + P @ solved(), "leaving γ out"),
        (solved() - 0.1 * R, "the immediate reward too"),
        (solved()[[1, 0, 2, 3, 4, 5]], "swapped"),
    ],
)
def test_slips_in_a_table(v, words, hints):
    found = hints(table(v))
    assert found
    assert all(words in hint for hint in found)


def test_a_hint_must_fit_the_whole_table(hints):
    v = solved(gamma=0.99)
    v[2] += 0.5
    assert not any(hints(table(v)))


def test_other_slips(hints, write):
    assert "after sweep 4" in hints(table(swept(4, False), sweep=3))[0]
    assert "after sweep 3 in place" in hints(table(swept(3, True), sweep=3))[0]
    assert "leaving out" in hints({"q": {"C3": {"Pub": "8.4"}}}, model="student-mdp")[0]
    assert "uniform policy" in hints({"v": {"C1": "-1.3", "C3": "7.4"}}, model="student-mdp")[0]
    lazy = {"gamma": 0.9, "v": {"FB": "-4.74", "C1": "-5.26", "C2": "7.00"}}
    assert "C1: Facebook" in hints(lazy, model="student-mdp")[0]
    backups = table(R + 0.9 * P @ solved().round(1))
    assert "successors' rounded" in hints(backups)[0]
    assert "floating-point noise" in hints({"v": {"0": "26.244000000000014"}}, model="forest")[0]
    write("terminal: [end]\ntransitions: {A: {A: 2/3, end: 1/3}}\nrewards: {A: 10}")
    assert "keeps paying" in hints({"gamma": 0.9, "v": {"A": "100.000"}}, model="model.yaml")[0]
    assert "rounded to 2 places" in hints({"gamma": 1, "v": {"A": "30.303"}}, model="model.yaml")[0]


@pytest.mark.parametrize("digits", [1, 2])
def test_numbers_that_are_merely_wrong_seldom_get_a_hint(digits, hints):
    rng, v = random.Random(digits), solved()
    states = rng.choices(range(6), k=60)
    entries = [
        {"gamma": 0.9, "v": {MRP.states[s]: f"{v[s] + rng.gauss(0, 4):.{digits}f}"}} for s in states
    ]
    assert sum(hint is not None and "you get" in hint for hint in hints(*entries)) <= 2
