"""Estimates with 95% intervals, and rank tests. A target that was never met takes infinite time."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

RESAMPLES = 9999
TAILS = [0.025, 0.975]
BEYOND_ALL = 1e300  # stands for infinity in a difference: it ties with itself and outranks the rest
Sample = Sequence[float]


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None = None  # None if there was one observation

    def times(self, factor: float) -> "Estimate":
        ends = self.interval and (self.interval[0] * factor, self.interval[1] * factor)
        return Estimate(self.value * factor, ends)


def bootstrap(statistic: Callable[..., Any], *samples: Sample, paired: bool = False) -> Estimate:
    """The percentile interval, from a fixed seed. `statistic` works along the last axis."""
    arrays = [np.asarray(sample, dtype=float) for sample in samples]
    # SciPy warns of equal and of infinite values, and both are in order here.
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        value = float(statistic(*arrays))
        if min(map(len, arrays)) < 2:
            return Estimate(value)
        resampled = stats.bootstrap(
            arrays,
            lambda *drawn, axis: statistic(*drawn),
            n_resamples=RESAMPLES,
            batch=max(1, 2**22 // max(map(len, arrays))),
            vectorized=True,
            paired=paired,
            method="percentile",
            random_state=np.random.default_rng(1),
        ).bootstrap_distribution
    # SciPy's own interval interpolates, which gives NaN next to an infinity.
    # A resample with no value, such as infinity over infinity, might lie beyond either end.
    low, high = (
        np.quantile(np.where(np.isnan(resampled), end, resampled), tail, method="inverted_cdf")
        for tail, end in zip(TAILS, (-math.inf, math.inf), strict=True)
    )
    return Estimate(value, (float(low), float(high)))


def geometric_mean_of(values: Any) -> Any:
    return np.exp(np.log(values).mean(axis=-1))


def geometric_mean(sample: Sample) -> Estimate:
    return bootstrap(geometric_mean_of, sample)


def median(sample: Sample) -> Estimate:
    return bootstrap(lambda values: np.median(values, axis=-1), sample)


def ratio(above: Sample, below: Sample, paired: bool) -> Estimate:
    """Of the geometric means."""
    return bootstrap(
        lambda a, b: geometric_mean_of(a) / geometric_mean_of(b), above, below, paired=paired
    )


def expected_cost(spent: Sample, successes: Sample) -> Estimate:
    """All that was spent, for each success: the mean cost of starting again until one succeeds."""
    return bootstrap(lambda a, b: a.sum(axis=-1) / b.sum(axis=-1), spent, successes, paired=True)


def expected_cost_ratio(
    above: tuple[Sample, Sample], below: tuple[Sample, Sample], paired: bool
) -> Estimate:
    """Each side is as for `expected_cost`. The value is NaN if neither has a success."""
    spent, met = (np.concatenate(sides) for sides in zip(above, below, strict=True))
    seeds = np.arange(len(spent))

    def cost(drawn: Any) -> Any:
        return spent[drawn.astype(int)].sum(axis=-1) / met[drawn.astype(int)].sum(axis=-1)

    sides = seeds[: len(above[0])].tolist(), seeds[len(above[0]) :].tolist()
    found = bootstrap(lambda a, b: cost(a) / cost(b), *sides, paired=paired)
    return Estimate(found.value, found.interval and (max(found.interval[0], 0), found.interval[1]))


def proportion(successes: int, trials: int) -> Estimate:
    """Clopper and Pearson's interval. A bootstrap would call 5 of 5 a certainty."""
    low, high = stats.binomtest(successes, trials).proportion_ci()
    return Estimate(successes / trials, (float(low), float(high)))


def rank_test(first: Sample, second: Sample, paired: bool) -> float | None:
    """Two-sided: Wilcoxon's signed ranks, or Mann-Whitney. None if there is one observation."""
    if min(len(first), len(second)) < 2:
        return None
    a, b = (np.clip(sample, -BEYOND_ALL, BEYOND_ALL) for sample in (first, second))
    if not paired:
        return 1.0 if len({*a, *b}) == 1 else float(stats.mannwhitneyu(a, b).pvalue)
    differences = (b - a)[a != b]
    if len(differences) < 2:
        return 1.0
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # older versions warn when ties rule out the exact test
        return float(stats.wilcoxon(differences).pvalue)


def rank_test_of_ratio(first: Sample, second: Sample, paired: bool) -> float | None:
    return rank_test([*map(math.log, first)], [*map(math.log, second)], paired)


def holm(family: Sequence[float | None]) -> list[float | None]:
    """The corrected p-values, in the same order."""
    ranked = sorted((p, place) for place, p in enumerate(family) if p is not None)
    corrected: list[float | None] = [None] * len(family)
    highest = 0.0
    for smaller, (p, place) in enumerate(ranked):
        highest = max(highest, min(1.0, (len(ranked) - smaller) * p))
        corrected[place] = highest
    return corrected
