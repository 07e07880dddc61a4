"""The figure of the formula over the data."""

import shutil

import h5py
import numpy as np
from skerry.report.formula_chart import formula_chart
from support.driver import ROOT
from support.reporting import DOLLARS, chart_of, report, texts_in

OLD = ROOT / "tests" / "formats" / "format-2" / "tree.h5"


def with_curves(folder, actual, predicted, inputs, at, curves, read=None, names="xyzt"):
    """A copy of a result that has no checksum, with these as its sample."""
    path = shutil.copy(OLD, folder / "made.h5")
    arrays = {"actual": actual, "predicted": predicted, "is_test": np.zeros(len(actual), "u1")}
    arrays |= {"inputs": inputs, "curve_inputs": at, "curves": curves}
    arrays["read"] = read or range(len(inputs))
    with h5py.File(path, "r+") as file:
        del file["predictions"], file["problem/names"]
        file["problem/names"] = np.frombuffer("".join(f"{n}\0" for n in names).encode(), "u1")
        for name, values in arrays.items():
            file[f"predictions/{name}"] = np.array(values)
    return path


def line(axes, label):
    (found,) = (own for own in axes.lines if own.get_label() == label)
    return found.get_xydata().tolist()


def test_one_input_gives_the_curve_through_the_points_and_the_residuals(tmp_path):
    path = with_curves(tmp_path, [2.5, 3, 6], [2, 4, 6], [[1, 2, 3]], [[1, 3]], [[2, 6]])
    above, below = chart_of(path, formula_chart)[0].axes
    assert line(above, "training") == [[1, 2.5], [2, 3], [3, 6]]
    assert line(above, "formula") == [[1, 2], [3, 6]]
    assert line(below, "training") == [[1, 0.5], [2, -1], [3, 0]]


def test_several_inputs_give_each_curve_with_the_residuals_added(tmp_path):
    inputs, at, curves = [[0, 1], [5, 7]], [[0, 1], [5, 7]], [[10, 20], [3, 1]]
    path = with_curves(tmp_path, [9, 4], [8, 6], inputs, at, curves, [2, 0, 1], [DOLLARS, *"yzt"])
    figure, notes = chart_of(path, formula_chart)
    assert line(figure.axes[0], "training") == [[0, 11], [1, 18]]
    assert line(figure.axes[2], "training") == [[5, 4], [7, -1]]
    assert [axes.get_xlabel() for axes in figure.axes[1::2]] == ["z", DOLLARS]
    assert "medians" in notes and "Of the 3 inputs" in notes and "z" in texts_in(figure)


def test_values_that_span_decades_get_logarithmic_axes_and_relative_residuals(tmp_path):
    x = np.geomspace(1e-3, 1e3, 7)
    path = with_curves(tmp_path, 1.1 * x, x, [x], [x], [x])
    above, below = chart_of(path, formula_chart)[0].axes
    assert (above.get_xscale(), above.get_yscale()) == ("log", "log")
    np.testing.assert_allclose(np.array(line(below, "training"))[:, 1], 10)


def test_a_pole_and_wild_predictions_do_not_stretch_the_axes(tmp_path):
    at, curve = [[1, 2, 2.5, 4]], [[1, 1e30, np.inf, 4]]
    path = with_curves(tmp_path, [1.0, 2, 3, 4], [1, 1e30, np.nan, 4], [[1, 2, 3, 4]], at, curve)
    figure, notes = chart_of(path, formula_chart)
    assert max(axes.get_ylim()[1] for axes in figure.axes) < 5
    assert "2 residuals" in notes and "residual" in texts_in(figure)


def test_curves_that_do_not_match_the_names_are_damage(tmp_path):
    path = with_curves(tmp_path, [1.0], [1.0], [[1]], [[1, 3]], [[2, 6]], read=[3])
    assert "damaged" in report(path, "-o", tmp_path / "report.html", status=2)


def test_a_result_without_curves_has_its_residuals_against_its_predictions():
    figure, notes = chart_of(OLD, formula_chart)
    with h5py.File(OLD) as file:
        actual, predicted = (file["predictions"][key][0] for key in ("actual", "predicted"))
    assert line(figure.axes[0], "training")[0] == [predicted, actual - predicted]
    assert "before Skerry kept inputs" in notes
