"""Closed forms and regions in parameters, against published ones and against solving afresh."""

import pickle
from fractions import Fraction

import oracle
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st
from sympy import Rational, oo
from test_regions import TINY, formula, near

import symmdp as sm

p, r = sympy.symbols("p r")
ROBOT = ("alpha", "beta", "r_search", "r_wait")
RANGES = {"p": [0, 1], "r": ["-oo", "oo"]}


def coin(**options):
    return sm.MRP({"A": {"A": "p", "end": "1 - p"}}, {"A": "r"}, terminal=["end"], **options)


@st.composite
def parametric_mdps(draw, names):
    """Small MDPs in which p is a probability and r a reward."""
    states = [f"s{i}" for i in range(draw(st.integers(1, 3)))]
    rewards = [0, 0, 1, -1, 2] + ["r", "-r", "2r - 1", "r^2 - 1"] * ("r" in names)
    splits = [[1], [1], ["1/2", "1/2"], ["1/3", "2/3"]]
    splits += [["p", "1 - p"], ["p^2", "1 - p^2"], ["p/2", "1 - p/2"]] * ("p" in names)
    targets, rewards = st.sampled_from([*states, "end"]), st.sampled_from(rewards)

    def row():
        split = draw(st.sampled_from(splits))
        return [{"to": draw(targets), "p": x, "reward": draw(rewards)} for x in split]

    rows = {s: {a: row() for a in range(draw(st.integers(1, 3)))} for s in states}
    objective, ranges = draw(st.sampled_from(["max", "min"])), {x: RANGES[x] for x in names}
    return sm.MDP(rows, terminal=["end"], parameters=ranges, objective=objective)


def same(found, expected):
    return found == expected or (found is sympy.nan and expected is sympy.nan)


def test_every_published_closed_form(shared, textbook):
    checked = 0
    for path in sorted((shared / "textbook").glob("*.json")):
        if "closed_forms" not in (book := textbook(path.stem)) or "corridor" in path.stem:
            continue
        names = ROBOT if "robot" in path.stem else None
        model = oracle.from_rows(book["transitions"], book["terminal"], parameters=names)
        for key, forms in book["closed_forms"].items():
            if "=" in key:
                policy = dict(part.split("=") for part in key.split(","))
            elif key in ("v_left", "v_right"):
                policy = {"top": key[2:], "L": "back", "R": "back"}
            else:
                policy = key[2:] or None
            found = sm.values(model, "gamma", policy)
            for state, text in forms.items():
                assert sympy.cancel(found[state] - formula(text, *ROBOT)) == 0
                checked += 1
    assert checked == 47


def test_short_corridor(textbook):
    book = textbook("sb_short_corridor")
    mdp = oracle.from_rows(book["transitions"], book["terminal"], parameters=["p"])
    policy = {s: {"right": p, "left": 1 - p} for s in "SBC"}
    for state, text in book["closed_forms"]["v_p"].items():
        assert sympy.cancel(sm.values(mdp, policy=policy)[state] - formula(text)) == 0
    total = sm.values(mdp, 1, policy)
    assert sympy.cancel(total["S"] - formula(book["closed_forms"]["v_S_at_gamma_1"])) == 0
    assert total.conditions == [p > 0, p < 1]
    assert sm.values(mdp.set(p="19/20"), 1, policy)["S"] == Rational(-840, 19)
    assert sm.values(mdp.set(p=1), 1, policy)["S"] == -oo


def test_the_robots_optimality_conditions(textbook):
    book = textbook("sb_recycling_robot")
    mdp = oracle.from_rows(book["transitions"], [], parameters=ROBOT)
    grid = [
        dict(zip(sympy.symbols(["gamma", *ROBOT]), map(sympy.S, (g, a, b, *paid)), strict=True))
        for g in (0, "9/10")
        for a, b in ((0, 1), ("1/2", "1/3"), (1, "9/10"))
        for paid in ((3, 1), (1, 1), (-1, -2), (9, -1))
    ]
    for key, published in book["optimality_conditions"].items():
        found = sm.optimality_conditions(mdp, dict(part.split("=") for part in key.split(",")))
        expected = [formula(text, *ROBOT) for text in published]
        for point in grid:
            assert all(x.xreplace(point) for x in found) == all(x.xreplace(point) for x in expected)


def test_the_eight_living_reward_thresholds(textbook):
    published = textbook("aima4_4x3")["living_reward_regions"]
    found = sm.regions(sm.load("aima-4x3"), "r", 1)
    assert found.breakpoints == [Rational(x["to"]["exact"]) for x in published[:-1]]
    for region, expected in zip(found, published, strict=True):
        assert region.greedy == expected["optimal_actions"]
        for state, text in expected["v_star"].items():
            assert sympy.expand(region.values[state] - formula(text)) == 0


def test_regions_over_the_slip():
    world = sm.gridworld(
        [". . . +", ". # . -", "S . . ."],
        exits={"+": 1, "-": -1},
        step="-0.04",
        slip="p",
        parameters=["p"],
    )
    found = sm.regions(world, "p", 1)
    assert (found[0].interval.inf, found[-1].interval.sup) == (0, Rational(1, 2))
    assert any(not point.is_Rational for point in found.breakpoints)
    for k, point in enumerate(found.breakpoints):
        for region, x in ((found[k], near(point) - TINY), (found[k + 1], near(point) + TINY)):
            assert sm.solve(world.set(p=x), 1).greedy == region.greedy


@given(st.data(), st.sampled_from("pr"), st.sampled_from(["0", "1/2", "9/10", "1", "1", "1"]))
def test_regions_agree_with_solving_afresh(data, name, gamma):
    mdp, symbol = data.draw(parametric_mdps([name])), sympy.Symbol(name)
    try:
        found = sm.regions(mdp, name, gamma)
    except sm.SymmdpError as error:
        assume("irrational" not in str(error))
        raise
    points = list(map(near, found.breakpoints))
    drawn = Rational(data.draw(st.integers(0, 12) if name == "p" else st.integers(-36, 36)), 12)
    around = [x + side * TINY for x in points for side in (-1, 1)]
    for x in [drawn, *around, *(x for x in found.breakpoints if x.is_Rational)]:
        best = sm.solve(fixed := mdp.set({name: x}), gamma)
        if x in found.breakpoints:
            assert best.greedy == found.greedy_at_breakpoints[found.breakpoints.index(x)]
        elif (region := found[sum(bool(point < x) for point in points)]).interval.contains(x):
            assert best.greedy == region.greedy
            assert all(same(region.values[s].subs(symbol, x), v) for s, v in best.values.items())
            worst = oo if mdp.objective == "min" else -oo
            if region.policy and not best.values.undefined and worst not in best.values.values():
                assert sm.is_optimal(fixed, region.policy, gamma)
    expected = oracle.optimal_values(mdp.set({name: drawn}), Rational(gamma))
    for state, v in sm.values(mdp, gamma).items():
        assert same(v.subs(symbol, drawn), expected[state])


@given(st.data(), parametric_mdps(["p", "r"]), st.sampled_from(["gamma", "1/2", "1"]))
def test_closed_forms_and_conditions_hold_where_they_say(data, mdp, gamma):
    policy = data.draw(st.sampled_from(oracle.all_policies(mdp)) | st.just("uniform"))
    chosen = {
        p: Rational(data.draw(st.integers(0, 4)), 4),
        r: Rational(data.draw(st.integers(-4, 4)), 2),
        sm.gamma: Rational(data.draw(st.integers(0, 3)), 4)
        if gamma == "gamma"
        else Rational(gamma),
    }
    try:
        v, q = sm.values(mdp, gamma, policy), sm.q_values(mdp, gamma, policy)
    except sm.SymmdpError as error:
        assume("go on for ever" not in str(error))
        raise
    assume(all(condition.subs(chosen) for condition in v.conditions))
    fixed, at = mdp.set({p: chosen[p], r: chosen[r]}), chosen[sm.gamma]
    assert all(same(v[s].subs(chosen), x) for s, x in sm.values(fixed, at, policy).items())
    for s, row in sm.q_values(fixed, at, policy).items():
        assert all(same(q[s][a].subs(chosen), x) for a, x in row.items())
    try:
        needed = sm.optimality_conditions(mdp, policy, gamma)
    except sm.SymmdpError:
        assert gamma == "1" or not mdp.table.symbolic
        return
    holds, optimal = all(x.subs(chosen) for x in needed), sm.is_optimal(fixed, policy, at)
    on_an_open_edge = any(x.is_Relational and x.rel_op == ">" for x in needed)
    assert holds == optimal or (optimal and on_an_open_edge)


@given(st.data(), st.sampled_from("pr"), st.sampled_from(["1/2", "1", "1"]))
def test_the_set_on_which_a_policy_is_optimal_is_exact(data, name, gamma):
    mdp = data.draw(parametric_mdps([name]))
    policy = data.draw(st.sampled_from(oracle.all_policies(mdp)))
    try:
        where = sm.optimal_for(mdp, policy, name, gamma)
    except sm.SymmdpError as error:
        assume("At γ = 1" not in str(error))
        raise
    for x in (Rational(k, 4) for k in (range(5) if name == "p" else range(-6, 7))):
        assert bool(where.contains(x)) == sm.is_optimal(mdp.set({name: x}), policy, gamma)


def test_a_regions_policy_holds_at_its_ends():
    rows = {"a": {"reward": -1, "to": {"A": "p", "B": "1 - p"}}, "b": "B"}
    mdp = sm.MDP({"A": rows, "B": {"stay": {"reward": 1, "to": "B"}}}, parameters={"p": [0, 1]})
    for region in sm.regions(mdp, "p", 1):
        if region.policy and region.interval.contains(1):
            assert sm.is_optimal(mdp.set(p=1), region.policy, 1)
    assert pickle.loads(pickle.dumps(sm.regions(mdp.set(p=0))))[0].values["B"] == 1 / (1 - sm.gamma)


def test_a_probability_that_becomes_zero_changes_the_graph():
    model = coin(parameters=RANGES, gamma=1)
    assert sm.values(model)["A"] == r / (1 - p)
    assert sm.values(model).conditions == [p > 0, p < 1]
    assert sm.values(model, "gamma").conditions == [sm.gamma >= 0, sm.gamma < 1, p >= 0, p <= 1]
    assert [sm.values(model.set(p=1, r=x))["A"] for x in (-1, 0, 1)] == [-oo, 0, oo]


def test_defaults_can_be_changed_and_lifted():
    model = coin(parameters=["p", "r"], set={"p": 0.5}, gamma=1)
    assert sm.values(model)["A"] == 2 * r
    assert sm.values(model.set(p="3/4", r=1))["A"] == 4
    assert sm.values(model.set(p=p))["A"] == r / (1 - p)
    assert model.parameters == {"p": Rational(1, 2), "r": r}


def test_a_loop_whose_sign_is_known_or_not():
    def loop(ends):
        return sm.MRP({"A": "A"}, {"A": "r"}, parameters={"r": ends}, gamma=1)

    v = sm.values(loop([-oo, 0]))
    assert (v["A"], v.conditions) == (-oo, [r < 0])
    with pytest.raises(sm.SymmdpError, match="parameters decide"):
        sm.values(loop([-1, 1]))
    assert sm.long_run(loop([-1, 1])).gain["A"] == r


def test_conditions_that_ranges_cannot_express():
    rows = {"A": {"A": "p", "B": "q", "end": "1 - p - q"}, "B": {"reward": "1/r", "to": "end"}}
    v = sm.values(sm.MRP(rows, terminal=["end"], parameters=["p", "q", "r"]), "1/2")
    q = sympy.Symbol("q")
    assert v.conditions == [p >= 0, q >= 0, 1 - p - q >= 0, sympy.Ne(r, 0)]


@pytest.mark.parametrize("suffix", ["yaml", "json"])
def test_round_trip(suffix, tmp_path):
    rows = {"A": {"go": {"reward": "α/(1 + r^2)", "to": {"A": "α", "B": "1 - α"}}, "stop": "B"}}
    mdp = sm.MDP(
        rows,
        terminal=["B"],
        parameters={"α": [0, 1], "r": None},
        set={"r": Fraction(1, 3)},
        policies={"mixed": {"A": {"go": "α", "stop": "1 - α"}}},
    )
    sm.save(mdp, path := tmp_path / f"model.{suffix}")
    assert sm.load(path) == mdp == pickle.loads(pickle.dumps(mdp))
    assert mdp != mdp.set(r=1)
    with pytest.raises(sm.SymmdpError, match="needs a value for each parameter"):
        sm.save(mdp, tmp_path / "model.csv")


def test_views_and_episodes_take_formulas():
    model = coin(parameters=["p", "r"])
    assert sm.transition_matrix(model)[0, :].tolist() == [[p, 1 - p]]
    assert sm.reward_vector(model)[0] == r == sm.graph(model).edges["A", "end"]["reward"]
    assert sm.episode_return(model, ["A", "A", "end"]) == r * (1 + sm.gamma)
    assert sm.episode_probability(model, ["A", "A", "end"]) == p * (1 - p)


@pytest.mark.parametrize(
    ("header", "row", "arguments", "message"),
    [
        ("parameters: [p]", "{A: p, B: 1 - 2p}", [], "sum to 1 - p, not 1"),
        ("parameters: [p]", "{A: q, B: 1 - q}", [], "must be declared"),
        ("name: none", "{A: p, B: 1 - p}", [], "must be declared"),
        ("parameters: [p]", "{A: p + 1/2, B: -1/2, C: 1 - p}", [], "negative"),
        ("parameters: [p]", "{A: p, B: 1 - p}", ["--set", "p=2"], "With p = 2: A probability"),
        ("parameters: {p: [0, 1]}", "{A: p, B: 1 - p}", ["--set", "p=2"], "outside its range"),
        ("parameters: {p: [2, 3]}", "{A: p, B: 1 - p}", [], "no stretch of 2 ≤ p ≤ 3"),
        ("parameters: {p: [1, 0]}", "B", [], "lower end and then a higher"),
        ("parameters: [p]", "{A: 1/p, B: 1 - 1/p}", ["--set", "p=0"], "divides by zero"),
        ("parameters: [p]", "B", ["--set", "q=1"], "no parameter 'q'"),
        ("parameters: [p]", "B", ["--set", "p"], "Write --set p=1/2"),
        ("parameters: [gamma]", "B", [], "is taken"),
        ("parameters: [p, p]", "B", [], "is taken"),
        ("parameters: [a b]", "B", [], "cannot name a parameter"),
        ("set: {p: 1}", "B", [], "declares none"),
        (
            "parameters: [a, b, c, d]",
            "{A: (1 + a + b + c + d)^900, B: 0}",
            [],
            "terms in a formula",
        ),
    ],
)
def test_bad_input(header, row, arguments, message, cli, write):
    write(f"{header}\nterminal: [B, C]\ntransitions:\n  A: {row}\n")
    result = cli("solve", "model.yaml", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
