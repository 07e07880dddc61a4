"""Whether a model recovers its equation. cli.py states the rule."""

import math
import signal
from fractions import Fraction
from typing import Any

import numpy as np

from .equations import TOLERANCE, equations, sample
from .program import Array, Point

JUDGE_SECONDS = 30


def rounded(value: float) -> Any:
    import sympy

    if abs(value) < 1:
        return 1 / rounded(1 / value) if value else sympy.S.Zero
    near = {k: Fraction(value / math.pi**k).limit_denominator(64) for k in (0, 1, -1, 2, -2)}
    misses = {k: max(abs(float(each) * math.pi**k / value - 1), 1e-12) for k, each in near.items()}
    best = min(misses, key=lambda k: misses[k])
    simple = sympy.Rational(near[best]) * sympy.pi**best
    return simple if misses[best] <= 1e-5 else sympy.Rational(f"{value:.6g}")


def factored(term: Any) -> tuple[float, Any]:
    """A factor, and the rest with its constants rounded. Those of a sum are rounded as ratios."""
    import sympy

    if not term.free_symbols:
        return float(term), sympy.S.One
    if term.is_Piecewise:  # a guard, which agrees with its last case almost everywhere
        return factored(term.args[-1].expr)
    parts = [factored(argument) for argument in term.args]
    if term.is_Mul:
        return math.prod(factor for factor, _ in parts), sympy.Mul(*(rest for _, rest in parts))
    if term.is_Add:
        least = TOLERANCE * max(abs(factor) for factor, _ in parts)
        kept = [(factor, rest) for factor, rest in parts if abs(factor) >= least]
        lead = max((bool(rest.free_symbols), abs(factor)) for factor, rest in kept)[1]
        return lead, sympy.Add(*(rounded(factor / lead) * rest for factor, rest in kept))
    if term.is_Pow and not term.exp.free_symbols:
        (factor, base), (power, _) = parts
        return abs(factor) ** power, (base if factor > 0 else -base) ** rounded(power)
    return 1.0, term.func(*(rounded(factor) * rest for factor, rest in parts)) if parts else term


class OutOfTime(BaseException):
    """Not an Exception, which SymPy might catch."""


def give_up(*_: Any) -> None:
    raise OutOfTime


def without_noise(model: Any, symbols: list[Any], columns: list[Array], wanted: Array) -> Any:
    """The model with its decimal constants fitted to clean rows; None if one of them vanishes."""
    import sympy
    from scipy.optimize import least_squares

    numbers = sorted(model.atoms(sympy.Float))
    if not numbers:
        return model
    factors = sympy.symbols(f"factor_:{len(numbers)}")
    form = model.xreplace({each: each * by for each, by in zip(numbers, factors, strict=True)})
    values = sympy.lambdify([*symbols, *factors], form, "numpy")
    with np.errstate(all="ignore"):
        found = least_squares(
            lambda by: values(*columns, *by) - wanted, np.ones(len(numbers)), xtol=1e-15, ftol=1e-15
        ).x
    return form.xreplace(dict(zip(factors, found, strict=True))) if min(abs(found)) > 1e-3 else None


def verdict(point: Point, formula: str, ranges: dict[str, tuple[float, float]]) -> str:
    import sympy

    symbols = {name: sympy.Symbol(name, positive=True) for name in ranges}
    truth, model = sympy.sympify(formula, locals=dict(symbols)), sympy.sympify(point["model"])
    if isinstance(model, tuple):
        return "too large"
    model = model.xreplace({sympy.Symbol(name): symbol for name, symbol in symbols.items()})
    *columns, wanted = sample(formula, ranges, point["seed"], 1).T
    if point.get("noise"):
        model = without_noise(model, list(symbols.values()), columns, wanted)
    if model is None:
        return "has a term too many"
    with np.errstate(all="ignore"):
        got = sympy.lambdify(list(symbols.values()), model, "numpy")(*columns) + 0 * wanted
        factor = (got @ wanted) / (got @ got)
        miss = min(np.std(got - wanted), np.sqrt(np.mean((factor * got - wanted) ** 2)))
    if not miss <= TOLERANCE * np.std(wanted):
        return "differs"
    factor, rest = factored(model)
    model = rounded(factor) * rest
    # The ratio has one sign, by the first test, so its square will do, and that has fewer roots.
    for form in (model - truth, model / truth, sympy.expand((model / truth) ** 2)):
        if not sympy.simplify(form).free_symbols:
            return "recovered"
    return "close, but not shown equal"


def judge(options: Any, point: Point) -> Point:
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(JUDGE_SECONDS)
    try:
        said = verdict(point, *equations(options.data)[point["name"]])
    except OutOfTime:
        said = "out of time"
    except (ArithmeticError, KeyError, TypeError, ValueError) as failure:
        said = f"SymPy failed: {failure!r}"
    finally:
        signal.alarm(0)
    return {"verdict": said, "recovered": said == "recovered"}
