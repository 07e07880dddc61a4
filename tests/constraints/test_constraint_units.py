"""Units, on generated tables. The benchmark's dimensional analysis is the independent check."""

import math

import h5py
import numpy as np
import pytest
from skerry_bench.accuracy.units import SYMBOLS, keeps_units
from support.driver import SKERRY, refusal
from support.fitting import attempt, fit, predictions

RANDOM = np.random.default_rng(25)
A, B, C, D = RANDOM.uniform(1, 4, (4, 120))
NOISE = RANDOM.normal(size=120)
BRIEF = {"islands__demes": 1, "islands__size": 8, "stop__generations": 1}


def scaled(symbol, factor):
    return SYMBOLS.get(symbol, np.zeros(6)) + np.eye(6)[5] * math.log(factor)


KNOWN = SYMBOLS | {"km": scaled("m", 1000), "deg": scaled("", math.pi / 180), "°C": SYMBOLS["K"]}


def models_of(shown):
    return [shown["best"], *shown["front"]]


def constants_of(shown):
    return {each["unit"]: each["value"] for each in shown["best"]["constants"]}


def test_the_check_refuses_what_is_wrong():
    units = {"x": "m", "d": "km", "t": "s", "y": "m"}
    assert keeps_units({"solution": "2 * x * exp(t / t)"}, units, "y", KNOWN)
    for wrong in ("x + t", "x + d", "x * sin(t)", "x * x", "x + 1", "d"):
        assert not keeps_units({"solution": wrong}, units, "y", KNOWN), wrong


@pytest.mark.parametrize(
    "keys",
    [{}, {"problem__loss": "log"}, {"problem__loss": "mae"}, {"genome__fit_constants": False}],
    ids=["mse", "log", "mae", "unpolished"],
)
def test_no_formula_on_the_front_breaks_its_units(workspace, keys):
    units = {"d": "km", "x": "m", "t": "s", "v": "m/s", "y": "m/s"}
    y = (A + B) / C + np.sin(D) + 3 + 0.1 * NOISE  # which does break them
    columns = {"d": A, "x": B, "t": C, "v": D, "y": y}
    shown = fit(workspace, columns, problem__units=units, stop__generations=10, **keys)
    assert len(shown["front"]) > 2
    for model in models_of(shown):
        assert keeps_units(model, units, "y", KNOWN), model


def test_a_law_of_a_dimensionless_group_comes_sooner_with_units(workspace):
    columns = {"U": A, "k": B, "d": C, "E": 2 * A * (1 - np.cos(B * C))}
    units = {"U": "eV", "k": "1/nm", "d": "nm", "E": "eV"}
    keys = {"stop__generations": 8}
    assert fit(workspace, columns, problem__units=units, **keys)["train"]["mse"] < 1e-15
    assert fit(workspace, columns, **keys)["train"]["mse"] > 1e-3


def test_a_missing_physical_constant_is_found_with_its_unit(workspace):
    columns = {"L": A, "T": 2 * np.pi * np.sqrt(A / 9.81) * (1 + 0.002 * NOISE)}
    shown = fit(workspace, columns, problem__units={"L": "m", "T": "s"}, stop__generations=8)
    assert constants_of(shown) == {"s/m^(1/2)": pytest.approx(2 * np.pi / 9.81**0.5, rel=1e-3)}


def test_a_constant_of_one_keeps_its_unit(workspace):
    units = {"a": "AU", "T": "yr"}
    shown = fit(workspace, {"a": A, "T": A**1.5}, problem__units=units, stop__generations=8)
    assert constants_of(shown) == {"yr/AU^(3/2)": pytest.approx(1)}


def test_the_price_of_units_does_not_hide_a_law_on_a_few_rows(workspace):
    a = np.geomspace(0.4, 30, 8)
    columns = {"a": a, "T": 2.7 * a**1.5 * (1 + 1e-4 * NOISE[:8])}
    shown = fit(workspace, columns, problem__units={"a": "AU", "T": "yr"}, stop__generations=8)
    assert constants_of(shown) == {"yr/AU^(3/2)": pytest.approx(2.7, rel=1e-3)}


def test_a_logarithm_takes_an_exact_reference(workspace):
    columns = {"x": A, "y": 3.3 * np.log(A) + 2.2 + 0.01 * NOISE}
    keys = {"genome__functions": ["add", "mul", "log"], "stop__generations": 8}
    shown = fit(workspace, columns, problem__units={"x": "m", "y": "s"}, **keys)
    errors = {each["unit"]: each["error"] for each in shown["best"]["constants"]}
    assert errors["1/m"] == 0 and 0 < errors["s"] < 0.01


def test_unlike_scales_and_offsets_are_converted(workspace):
    """Only with the columns in one system can a tree with no constants be right."""
    columns = {"d": A, "x": 900 * B, "T": 30 * C, "T0": 100 * D}
    columns["y"] = (1000 * A + 900 * B) * (30 * C + 273.15) / (100 * D)
    units = {"d": "km", "x": "m", "T": "°C", "T0": "K", "y": "m"}
    keys = {"genome__constant_share": 0, "genome__functions": ["add", "mul", "div"]}
    shown = fit(workspace, columns, problem__units=units, **keys)
    assert predictions(workspace) == pytest.approx(columns["y"], rel=1e-6)
    assert 273.15 in [round(value, 4) for value in constants_of(shown).values()]


def test_each_target_has_its_own_unit(workspace):
    units = {"x": "m", "t": "s", "v": "m/s", "a": "m/s^2"}
    columns = {"x": A, "t": B, "v": A / B, "a": 7.3 * A / B}
    shown = fit(workspace, columns, "--target", "v,a", problem__units=units, stop__generations=6)
    assert constants_of(shown) == {"1/s": pytest.approx(7.3)}


SAME = [
    ("m s^-2", "m/s²", 1),
    ("kg*m**2", "J s2", 1),
    ("J/(mol K)", "J/mol·°C", 1),
    ("km/h", "m s⁻¹", 1 / 3.6),
    ("µm", "metres", 1e-6),
    ("keV", "N m", 1.602176634e-16),
    ("AU/yr", "km per s", 4.740470463533),
    ("deg", "%", 100 * math.pi / 180),
    ("V/√Hz", "mV s^(1/2)", 1000),
    ("L/100 km", "mm^2", 0.01),
    ("cells/mL", "cell cm-3", 1),
]


@pytest.mark.parametrize(("first", "second", "ratio"), SAME)
def test_units_are_read_as_they_are_typed(workspace, first, second, ratio):
    """The second column is converted to the first one's unit, unless they are pure numbers."""
    units = {"a": first, "b": second, "y": first}
    columns = {"a": A, "b": B * ratio, "y": A + B}
    keys = BRIEF | {"problem__base_units": ["cell"], "genome__start": [f"a + b / {ratio}"]}
    shown = fit(workspace, columns, problem__units=units, **keys)
    units = [each["unit"] for each in shown["best"].get("constants") or []]
    assert shown["train"]["mse"] < 1e-10 and len(units) == (ratio != 1)
    with h5py.File(workspace.result) as result:
        scale = result["problem/input_scalings"][:, 1]
    assert scale[1] / scale[0] == pytest.approx(ratio, rel=1e-9)


@pytest.mark.parametrize(
    ("units", "said"),
    [
        ({"x": "Kg", "y": "m"}, "problem.units.x: Kg is not a known unit (did you mean kg?)"),
        ({"x": "cell/s", "y": "m"}, "list it in problem.base_units"),
        ({"x": "m/(s", "y": "m"}, 'expected a closing bracket at the end of "m/(s"'),
        ({"x": "m^", "y": "m"}, "expected a power"),
        ({"xx": "m", "y": "m"}, "the nearest is 'x'"),
        ({"x": "m"}, "needs the unit of the target, y"),
        ({"x:m": None}, "needs a space after the colon"),
        (["m", "s"], "must give columns their units"),
    ],
)
def test_a_wrong_unit_is_pointed_at(workspace, units, said):
    assert said in refusal(attempt(workspace, {"x": A, "y": B}, problem__units=units))


def test_a_target_whose_unit_the_inputs_cannot_make_is_noted(workspace):
    columns = {"m": A, "v": B, "E": A * B**2}
    for unit, is_noted in (("J", False), ("N", True)):
        units = {"m": "kg", "v": "m/s", "E": unit}
        done = attempt(workspace, columns, problem__units=units, **BRIEF)
        assert done.returncode == 0 and ("has the unit of E" in done.stderr) == is_noted


def test_sigma_must_be_in_the_unit_of_its_target(workspace):
    columns = {"x": A, "dy": B, "y": A + NOISE}
    units = {"x": "m", "dy": "K", "y": "°C"}
    assert attempt(workspace, columns, "--sigma=dy", problem__units=units, **BRIEF).returncode == 0
    done = attempt(workspace, columns, "--sigma=dy", problem__units=units | {"dy": "mK"})
    assert "problem.units.dy: differs from the unit of y" in refusal(done)


def test_cells_with_a_percent_sign_are_not_scaled_twice(workspace):
    columns = {"x": [f"{value:.2f}%" for value in A], "y": B}
    done = attempt(workspace, columns, problem__units={"x": "%", "y": "m"})
    assert "problem.units.x: must be 1" in refusal(done)


def test_a_factor_of_one_is_not_bent_to_fit_rounding(workspace):
    columns = {"x": A, "y": np.round(A + np.sin(2 * A), 8)}
    keys = BRIEF | {"genome__start": ["x + sin(2 * x)"]}
    shown = fit(workspace, columns, problem__units={"x": "m", "y": "s"}, **keys)
    assert shown["best"]["solution"] == "1 * (x + 1 * sin(2 * x))"


def test_the_estimator_takes_the_constraints():
    pytest.importorskip("sklearn")
    from skerry import SkerryRegressor

    model = SkerryRegressor(
        generations=4,
        units={"x0": "s", "y": "m"},
        shape={"increasing": ["x0"]},
        costs={"square": 2},
        nesting={"sin": {"sin": 0}},
        settings={"islands.demes": 2, "islands.size": 32},
        random_state=1,
        program=SKERRY,
    ).fit(A[:, None], 4.9 * A**2)
    assert list(model.constants_["unit"]) == ["m/s^2"]


def test_an_input_without_a_unit_is_a_pure_number(workspace):
    columns = {"x": A, "angle": B, "y": A * B}
    done = attempt(workspace, columns, problem__units={"x": "m", "y": "m"}, stop__generations=3)
    assert "problem.units leaves out angle, so that is a pure number" in done.stderr
    assert workspace.shown()["best"]["solution"] == "x * angle"
