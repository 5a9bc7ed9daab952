"""Every script in proofs/ runs, and the steps that they share reject what is false or empty."""

import importlib
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import sympy as sp
import z3

PROOFS = Path(__file__).parent.parent / "proofs"
SCRIPTS = sorted(path.name for path in PROOFS.glob("[!_]*.py"))

# A refutation needs only two answers that differ, so a wrong library could pass it. These pin them.
ANSWERS = {
    "slips_bellman.py": "0 1, 1/2 0, 2 1, 6/5 1, -208/405 350/81, "
    "quit stay, 3 4, 5 4, Sleep Study, 0 8, 10 8",
    "slips_chains.py": "0 1, 0 1/2, 1 1/2, bet keep, 0 1, -1/2 -9/4",
    "slips_gamma_one.py": "1 0",
    "slips_optimality.py": "False True, 2 1",
    "slips_policies.py": "9/4 3, 1 1/2, 1 0, 1 2, scissors paper, 0 1/4, -1 1",
}

x, y = z3.Reals("x y")
a, b = sp.symbols("a b")
A, B = (sp.MatrixSymbol(name, *[sp.Symbol("n", integer=True)] * 2) for name in "AB")


@pytest.fixture
def steps(monkeypatch):
    monkeypatch.syspath_prepend(PROOFS)
    return importlib.import_module("_steps")


@pytest.mark.parametrize("script", SCRIPTS)
def test_script_holds(script, steps, capsys):
    runpy.run_path(str(PROOFS / script), run_name="__main__")
    output = capsys.readouterr().out

    assert "Scope:" in output
    assert re.search(r"(?m)^  (sympy|z3|computed|refuted) ", output)
    assert max(map(len, output.splitlines())) <= 80
    answers = re.findall(r"slip gives (\S+), the truth is (\S+)\.", " ".join(output.split()))
    assert ", ".join(map(" ".join, answers)) == ANSWERS.get(script, "")


def run_optimised(script, directory, **environment):
    return subprocess.run(
        [sys.executable, "-O", script],
        cwd=directory,
        env=os.environ | environment,
        capture_output=True,
    )


def test_script_runs_alone_from_any_directory_and_in_any_encoding(tmp_path):
    done = run_optimised(PROOFS / "invertibility.py", tmp_path, PYTHONIOENCODING="ascii")

    assert done.returncode == 0, done.stderr
    assert "I − γP is invertible" in done.stdout.decode()


def test_false_theorem_exits_with_an_error_even_when_optimised(tmp_path):
    source = (PROOFS / "invertibility.py").read_text("utf-8")
    (tmp_path / "false.py").write_text(source.replace("gamma < 1", "gamma <= 1"), "utf-8")
    (tmp_path / "_steps.py").write_bytes((PROOFS / "_steps.py").read_bytes())
    done = run_optimised("false.py", tmp_path)

    assert done.returncode == 1
    assert b"negation is sat" in done.stderr


def test_readme_tables_name_every_script_and_no_other():
    text = (PROOFS / "README.md").read_text("utf-8")
    rows = "\n".join(line for line in text.splitlines() if line.startswith("|"))

    assert set(re.findall(r"\w+\.py", rows)) == set(SCRIPTS)
    assert all((PROOFS / link).exists() for link in re.findall(r"\]\(([^)#]+)", text))


def test_scripts_use_only_those_above_them_in_the_readme():
    order = re.findall(r"\[([a-z]\w*\.py)\]", (PROOFS / "README.md").read_text("utf-8"))
    for script in SCRIPTS:
        cited = re.findall(r"\w+\.py", (PROOFS / script).read_text("utf-8"))
        assert set(cited) <= set(order[: order.index(script)]), script


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((a + b) ** 2, a**2 + b**2),
        (A * B, B * A),
        (sp.Matrix([a, b]), sp.Matrix([a, a])),
        (sp.nan, sp.nan),
    ],
)
def test_false_identity_is_rejected(steps, left, right):
    with pytest.raises(steps.ProofError, match="Does not hold"):
        steps.identity("false", left, right)


@pytest.mark.parametrize(
    ("given", "claim", "reason"),
    [
        ([x >= 0], x * x >= x, "negation is sat"),
        ([x > 0, x < 0], y == 1, "hypotheses are unsat"),
        ([x >= 0, y >= x], y >= x, "one of its hypotheses"),
    ],
    ids=["false", "vacuous", "circular"],
)
def test_bad_implication_is_rejected(steps, given, claim, reason):
    with pytest.raises(steps.ProofError, match=reason):
        steps.prove("bad", given, claim)


@pytest.mark.parametrize("answers", [[z3.unknown, z3.unsat], [z3.sat, z3.unknown]])
def test_unknown_is_not_a_proof(steps, monkeypatch, answers):
    replies = iter(answers)
    monkeypatch.setattr(z3.Solver, "check", lambda solver: next(replies))
    with pytest.raises(steps.ProofError, match="unknown"):
        steps.prove("true, but undecided", [x > 1], x > 0)


@pytest.mark.parametrize(("start", "change", "part"), [(-1, 1, "base"), (0, -1, "step")])
def test_induction_needs_both_its_base_and_its_step(steps, start, change, part):
    with pytest.raises(steps.ProofError, match=part):
        steps.induction(
            "false", [y == start], lambda n: n >= 0, first=[y], before=[x], after=[x + change]
        )


@pytest.mark.parametrize("verdict", [False, None, sp.false, [False], a > 0])
def test_only_true_counts_as_computed(steps, verdict):
    with pytest.raises(steps.ProofError):
        steps.computed("not shown", verdict)


@pytest.mark.parametrize(("slip", "truth"), [("go", "go"), (a * (a + 1), a**2 + a)])
def test_equal_answers_refute_nothing(steps, slip, truth):
    with pytest.raises(steps.ProofError):
        steps.refute("the same", slip=slip, truth=truth)
