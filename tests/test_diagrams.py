import json
import os
import warnings
from pathlib import Path
from xml.etree import ElementTree

import pygraphviz
import pytest

import symmdp as sm
from symmdp.pictures.scene import CHOSEN

NAMES = ["<script>", "$a_{1", "[bold]", '"it\'s"', "a\\N\\", "</svg>", "수업", "&amp;", "<b>"]


def texts(picture, colour=None):
    found = ElementTree.fromstring(picture.svg).findall(".//{*}text")
    return [x.text for x in found if x.text and colour in (None, x.get("fill"))]


def arrows(picture):
    return len(ElementTree.fromstring(picture.svg).findall(f".//{{*}}path[@fill='{CHOSEN}']"))


def ring(names):
    rows = {a: {a: b} for a, b in zip(names, [*names[1:], names[0]], strict=True)}
    return sm.MDP(rows, name=names[0])


def test_the_student_mdp_shows_its_values_and_optimal_actions():
    picture = sm.draw(sm.load("student-mdp"), values=True)
    assert texts(picture, CHOSEN) == ["Quit", "Study", "Study", "Study", "6", "6", "8", "10", "0"]
    assert {"Pub", "R = +10", "R = −2", "0.2", "0.4"} <= set(texts(picture))
    assert picture._repr_svg_() == picture.svg
    assert texts(sm.draw("student-mdp"), CHOSEN) == []


def test_a_policy_is_coloured_and_a_gamma_adds_its_values():
    assert texts(sm.draw("recycling-robot", policy="careful"), CHOSEN) == ["search", "recharge"]
    assert "7.385" in texts(sm.draw("student-mdp", 1, "uniform"))


def test_a_greedy_loop_that_never_collects_is_not_coloured():
    mdp = sm.MDP({"A": {"stay": "A", "go": {"reward": 1, "to": "end"}}}, terminal=["end"])
    assert sm.solve(mdp, 1).greedy["A"] == ["stay", "go"]
    assert texts(sm.draw(mdp, 1), CHOSEN) == ["go", "1", "0"]


def test_totals_that_are_no_number_are_named():
    rows = {"up": "up", "down": "down", "torn": {"up": 0.5, "down": 0.5}}
    picture = sm.draw(sm.MRP(rows, {"up": 1, "down": -1}), 1)
    assert texts(picture, CHOSEN) == ["∞", "−∞", "undefined"]


def test_parameters_are_drawn_as_formulas():
    shown = texts(sm.draw("recycling-robot", policy="careful", values=True))
    assert {"α", "1 − β", "R = r_search", "R = −3"} <= set(shown)
    assert "v(high) = r_search/((1 − γ)(1 + γ − α·γ))" in shown


def test_a_grid_has_a_value_in_each_cell_and_an_arrow_for_each_best_move():
    grid = sm.load("gridworld-5x5")
    picture = sm.draw(grid, values=True)
    assert texts(picture)[:3] == ["21.98", "A", "24.42"]
    assert arrows(picture) == sum(map(len, sm.solve(grid).greedy.values()))
    assert {"+10", "+5", "A move pays 0. A blocked move pays −1."} <= set(texts(sm.draw(grid)))


def test_a_large_model_is_drawn_by_classes_or_refused():
    assert {"0", "100", "99 states"} <= set(texts(sm.draw("gambler")))
    with pytest.raises(sm.SymmdpError, match="too many to draw with values"):
        sm.draw("gambler", values=True)
    with pytest.raises(sm.SymmdpError, match="one communicating class"):
        sm.draw(ring(list(map(str, range(500)))))
    with pytest.raises(sm.SymmdpError, match="501 classes"):
        sm.draw(sm.MarkovChain({k: k + 1 for k in range(500)}, terminal=[500]))


def test_names_stay_text_in_svg_and_dot():
    picture = sm.draw(ring(NAMES))
    assert all(texts(picture).count(name) == 2 for name in NAMES)
    with pygraphviz.AGraph(string=picture.dot) as graph:
        drawn = ElementTree.fromstring(graph.draw(format="svg", prog="dot"))
    assert sorted(x.text for x in drawn.findall(".//{*}text") if x.text != "R = 0") == sorted(
        NAMES * 2
    )
    assert "a\\x00\\n" in texts(sm.draw(ring(["a\0\n", ""])))


@pytest.mark.parametrize(("suffix", "magic"), [("png", b"\x89PNG"), ("PDF", b"%PDF")])
def test_names_stay_text_in_png_and_pdf(tmp_path, suffix, magic):
    with warnings.catch_warnings(action="ignore", category=sm.SymmdpWarning):
        sm.draw(ring([*NAMES, "$\\frac{$"]), file=tmp_path / f"out.{suffix}")
    assert (tmp_path / f"out.{suffix}").read_bytes().startswith(magic)


def test_the_command_writes_the_file(cli, write):
    result = cli("draw", "aima-4x3", "-o", "a.svg", "--values", "--set", "r=-2", "--json")
    assert json.loads(result.output) == {"ok": True, "output": "a.svg"}
    assert Path("a.svg").read_text("utf-8") == sm.draw(sm.load("aima-4x3").set(r=-2), 1).svg


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("student-mdp -o a.jpg", "End it in one of .svg"),
        ("student-mdp -o nowhere/a.svg", "Cannot write it"),
        ("student-mdp -o a.svg --gamma gamma", "Give gamma a value"),
        ("student-chain -o a.svg --policy uniform", "takes no policy"),
        ("recycling-robot -o a.svg --values", "needs a value for each parameter"),
        ("gridworld-5x5 -o a.svg --gamma gamma --policy uniform", "too long to draw"),
        ("model.yaml -o model.yaml", "model's own file"),
    ],
)
def test_bad_input_gets_advice_and_writes_nothing(cli, write, arguments, advice):
    write("transitions: {A: A}")
    result = cli("draw", *arguments.split())
    assert (result.exit_code, advice in result.output) == (2, True)
    assert os.listdir() == ["model.yaml"]


def test_a_link_cannot_lead_the_picture_onto_the_model(write):
    Path("link.svg").symlink_to(write("transitions: {A: A}"))
    with pytest.raises(sm.SymmdpError, match="is a link"):
        sm.draw(sm.load("model.yaml"), file="link.svg")
    assert Path("model.yaml").read_text() == "transitions: {A: A}"


def test_a_failed_write_leaves_the_old_file(write, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(sm.SymmdpError, match="No space"):
        sm.draw("student-chain").save(write("old", "a.svg"))
    assert Path("a.svg").read_text() == "old"
