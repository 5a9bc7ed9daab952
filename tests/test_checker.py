"""Each rejection of the checker, with a certificate that earns it."""

import ast
import copy
import traceback
from functools import cache
from pathlib import Path

import pytest
from test_regions import series

import symmdp as sm
from symmdp.certificates import checker
from symmdp.certificates.checker import Malformed, Rejected

GONE = object()
IDLE = {"A": {"stay": "A", "go": {"reward": -1, "to": "end"}}}
GOAL = {"A": {"stay": "A", "go": {"reward": 1, "to": "end"}}}
SPIN = {"A": {"spin": {"reward": 1, "to": "B"}}, "B": {"back": {"reward": -1, "to": "A"}}}
GO, STAY = {"A": {"go": "1"}}, {"A": {"stay": "1"}}


@cache
def sound(name):
    student = sm.load("student-mdp")
    return sm.certify(
        *{
            "values": (student, "1/2", "uniform"),
            "optimum": (student, "1/2"),
            "form": (student, "gamma", "uniform"),
            "regions": (student, "gamma"),
            "twice": (series(-1, 5, -5), "gamma"),
            "never": (series(-101, 400, -400), "gamma"),
            "idle": (sm.MDP(IDLE, terminal=["end"]), 1),
            "goal": (sm.MDP(GOAL, terminal=["end"]), 1),
            "rest": (sm.MDP(GOAL, terminal=["end"]), 1, {"A": "stay"}),
            "spin": (sm.MDP(SPIN), 1, "uniform"),
        }[name]
    )


def changed(name, changes):
    certificate = copy.deepcopy(sound(name))
    for path, value in changes.items():
        *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
        node = certificate
        for key in parents:
            node = node[key]
        if value is GONE:
            del node[last]
        else:
            node[last] = value(node) if callable(value) else value
    return certificate


S, FIRST = "statement.", "statement.breakpoints.0."
MALFORMED = [
    ("values", {"format": "other"}, "does not say"),
    ("values", {"version": 2}, "version 2"),
    ("values", {"version": True}, "of type int"),
    ("values", {S + "kind": "q"}, "no kind of statement"),
    ("values", {S + "q": {}}, "expected the keys"),
    ("values", {S + "values.C1": "1e3"}, "expected a number"),
    ("values", {S + "values.C1": "1/0"}, "expected a number"),
    ("values", {S + "limits": {"C1": "0"}}, "are for gamma = 1"),
    ("values", {"model.objective": "most"}, "max or min"),
    ("values", {"model.states.FB.Quit.0": ["1", "0"]}, "expected 3 items"),
    ("rest", {"witness.limits": {}}, "nothing needs"),
    ("goal", {"witness.losing policy": {}}, "needless policy"),
    ("optimum", {S + "gamma": "1"}, "is for gamma < 1"),
    ("form", {S + "denominator.0": "1/2"}, "whole numbers"),
]
FALSE = [
    ("values", {"model.states": {}}, "no states"),
    ("values", {"model.states.FB.Quit.0.2": "X"}, "leads to no state"),
    ("values", {"model.states.FB.Quit.0.0": "1/2"}, "positive and sum to 1"),
    ("values", {S + "policy.FB": {"Quit": "2", "Facebook": "-1"}}, "positive and sum to 1"),
    ("values", {S + "policy": None}, "a policy is needed"),
    ("values", {S + "policy.FB": {"Fly": "1"}}, "no such action"),
    ("values", {S + "values.C1": GONE}, "must cover"),
    ("values", {S + "gamma": "3/2"}, "from 0 to 1"),
    ("values", {S + "values.Sleep": "1"}, "terminal"),
    ("optimum", {S + "values.C3": "9"}, "equation fails"),
    ("optimum", {S + "values.FB": "-9"}, "fails for action"),
    ("optimum", {S + "values.FB": "1/100"}, "fails in state FB"),
    ("optimum", {S + "greedy.C3": ["Study", "Pub"]}, "greedy actions in C3"),
    ("optimum", {S + "policy.C3": {"Pub": "1"}}, "not greedy"),
    # Each of these satisfies Bellman's equation at γ = 1.
    ("rest", {S + "values.A": "5"}, "nothing is paid"),
    ("goal", {S + "values.A": "5"}, "expansion"),
    ("goal", {S + "values.A": "5", S + "policy": STAY, "witness.limits.next": {}}, "expansion"),
    ("goal", {S + "policy": STAY}, "nothing is paid"),
    ("idle", {S + "values.A": "-1", S + "policy": GO, "witness.limits.next": {"A": "1"}}, "stay"),
    ("spin", {S + "values": {"A": "1/2", "B": "-1/2"}, S + "limits": {}}, "policy's total"),
    ("spin", {S + "limits.A": "1"}, "limit of the value"),
    (
        "form",
        {S + "denominator": [], S + "numerators": lambda s: {k: [] for k in s["numerators"]}},
        "positive",
    ),
    ("form", {S + "denominator": ["1", "-2"]}, "positive"),
    ("form", {S + "numerators.Sleep": ["1"]}, "terminal"),
    ("form", {S + "numerators.C3.0": "1"}, "equation fails"),
    ("regions", {FIRST + "interval": ["1/4", "1/4"]}, "not as stated"),
    ("twice", {FIRST + "interval": ["0", "1"]}, "exactly one root"),
    ("regions", {FIRST + "polynomial": ["0", "1"], FIRST + "interval": ["0", "0"]}, "must rise"),
    (
        "twice",
        {S + "breakpoints.0": GONE, S + "regions.0": GONE, "witness.cuts.0": GONE},
        "not alone",
    ),
    ("regions", {S + "regions.0.numerators.C2": ["1"]}, "equation fails"),
    (
        "regions",
        {S + "breakpoints.0": GONE, S + "regions.0": GONE, "witness.cuts.0": GONE},
        "worse",
    ),
    (
        "twice",
        {S + "breakpoints": [], S + "regions": lambda s: s["regions"][:1], "witness.cuts": [[]]},
        "worse",
    ),
    ("never", {"witness.cuts": [[]]}, "worse"),
    ("regions", {FIRST + "greedy.C2": ["Study"]}, "breakpoint's greedy"),
    (
        "never",
        {
            S + "breakpoints": lambda s: [
                {
                    "polynomial": ["-1", "2"],
                    "interval": ["1/2"] * 2,
                    "greedy": s["regions"][0]["greedy"],
                }
            ],
            S + "regions": lambda s: s["regions"] * 2,
            "witness.cuts": lambda w: w["cuts"] * 2,
        },
        "nothing changes",
    ),
]


@pytest.mark.parametrize(("name", "changes", "message"), MALFORMED)
def test_malformed(name, changes, message):
    with pytest.raises(sm.SymmdpError, match=f"Not a certificate.*{message}"):
        sm.check(changed(name, changes))


@pytest.mark.parametrize(("name", "changes", "message"), FALSE)
def test_false(name, changes, message):
    assert sm.check(sound(name)).ok
    found = sm.check(changed(name, changes))
    assert not found.ok
    assert message in found.text


FILES = [b"", b"\xff\xfe\xfd", b"[" * 100_000, b'{"a": 1, "a": 2}', b"9" * 5000, b"[]", b"null"]


@pytest.mark.parametrize("content", FILES, ids=range(len(FILES)))
def test_files_that_are_no_certificate(content, cli, write):
    result = cli("check", write(content, "c.json"))
    assert (result.exit_code, result.stdout) == (2, "")
    assert "Not a certificate" in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor(encoding, write):
    sm.certify(sm.load("student-mdp"), file=(path := Path(write("", "c.json"))))
    write(path.read_text().replace("\n", "\r\n").encode(encoding), "c.json")
    assert sm.check(path).ok


def test_every_rejection_is_tested(write):
    attempts = [lambda case=case: checker.check(changed(*case[:2])) for case in MALFORMED + FALSE]
    attempts += [lambda x=x: checker.load(Path(write(x, "c.json"))) for x in FILES[:4]]
    reached = set()
    for attempt in attempts:
        with pytest.raises((Rejected, Malformed)) as caught:
            attempt()
        frames = traceback.extract_tb(caught.tb)
        reached |= {frame.lineno for frame in frames if frame.filename == checker.__file__}
    functions = ast.parse(Path(checker.__file__).read_text("utf-8")).body
    rejections = {
        node.lineno
        for function in functions
        if getattr(function, "name", "main") != "main"
        for node in ast.walk(function)
        if isinstance(node, ast.Raise)
        or getattr(getattr(node, "func", None), "id", "") == "require"
    }
    assert len(rejections) > 30
    assert rejections - reached == set()
    assert checker.main([]) == 2
