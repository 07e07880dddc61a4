"""skerry-study's statistics and report, on tables whose answers are known."""

import itertools
import math
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from skerry.study import durations, identity, stats, table
from support.studies import lines_under, run, write

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized, pytest.mark.usefixtures("tool")]


@pytest.fixture
def report(request):
    def call(rows, *words):
        write(rows)
        return request.getfixturevalue("tool")("report", "runs.csv", *words)

    return call


def test_holm_steps_down_and_never_falls():
    wanted = [4 * 0.01, 3 * 0.03, None, 3 * 0.03, 0.6]
    assert stats.holm([0.01, 0.04, None, 0.03, 0.6]) == pytest.approx(wanted)
    assert stats.holm([0.7, 0.8]) == [1, 1]


def test_rank_tests_give_the_counted_probabilities():
    # Of the 2^6 ways to sign ranks 1 to 6, three have a negative sum of 2 or less.
    assert stats.rank_test([0] * 6, [1, -2, 3, 4, 5, 6], True) == pytest.approx(2 * 3 / 64)
    # Of the 35 ways to choose 3 places from 7, two have U of 1 or less.
    assert stats.rank_test([1, 2, 4], [3, 5, 6, 7], False) == pytest.approx(2 * 2 / 35)
    # Two unmet targets tie and drop out; one outranks every finite difference.
    unmet = math.inf
    assert stats.rank_test([unmet, 1, 1, 1, 9], [unmet, 2, 3, unmet, 1], True) == 2 * 5 / 16


def test_the_bootstrap_interval_is_that_of_all_resamples():
    sample = [1.0, 1.3, 2.1, 2.2, 3.7, 5.0]
    means = sorted(math.prod(drawn) ** (1 / 6) for drawn in itertools.product(sample, repeat=6))
    found = stats.geometric_mean(sample)
    assert found.value == pytest.approx(math.prod(sample) ** (1 / 6))
    assert found.interval == pytest.approx([means[6**6 // 40], means[-(6**6) // 40]], rel=0.02)
    assert stats.geometric_mean(sample) == found


@pytest.mark.filterwarnings("error")
def test_one_value_and_equal_values_are_safe():
    assert stats.median([3]) == stats.Estimate(3, None)
    assert stats.median([3, 3, 3]) == stats.Estimate(3, (3, 3))
    assert stats.expected_cost([1, 2], [0, 0]) == stats.Estimate(math.inf, (math.inf, math.inf))
    for paired in (True, False):
        assert stats.rank_test([1], [2], paired) is None
        assert stats.rank_test([2, 2], [2, 2], paired) == 1


def test_a_clean_sweep_of_successes_is_no_certainty():
    assert stats.proportion(5, 5).interval == pytest.approx([0.025 ** (1 / 5), 1])


def test_times_are_read_as_slurm_reads_them():
    texts = {"90": 5400, "2:30": 150, "1:00:05": 3605, "1-2": 93600, "1-0:1:1": 86461, "1:": None}
    assert {text: durations.as_in_slurm(text) for text in texts} == texts
    assert durations.with_units("1h30m") == 5400


def test_only_keys_that_can_change_a_digest_change_the_search():
    plain = identity.name_of_search("islands: {size: 8, transfer: smart}\nbackend: cpu")
    assert plain == identity.name_of_search("islands: {weights: [1, 2], size: 8}\nbackend: cuda")
    assert plain == identity.name_of_search("islands: {size: 8}\nevaluator: compile")
    fast = [f"math: fast\nevaluator: {way}" for way in ("compile", "interpret")]
    assert len(set(map(identity.name_of_search, fast))) == 2
    assert plain != identity.name_of_search("islands: {size: 9, transfer: smart}\nbackend: cpu")


def test_strong_scaling_starts_from_each_machines_smallest_point(report):
    times = {("a", 8, 1): 4, ("a", 2, 1): 12, ("a", 2, 2): 8, ("b", 1, 1): 1, ("b", 2, 1): 0.5}
    done = report(
        [
            run(seconds * seed, machine=machine, ranks=ranks, threads=threads, seed=seed, cores=4)
            for (machine, ranks, threads), seconds in times.items()
            for seed in (1, 2)
        ]
    )
    lines = lines_under(done, "## s on a", 1) + lines_under(done, "## s on b", 1)
    assert [(line["speed-up"], line["efficiency"].split()[0]) for line in lines] == [
        *[("1.00", "100.0%"), ("1.50 (1.50 to 1.50)", "75.0%"), ("3.00 (3.00 to 3.00)", "75.0%")],
        *[("1.00", "100.0%"), ("2.00 (2.00 to 2.00)", "100.0%")],
    ]
    assert [line["note"] for line in lines[:3]] == ["", "", "too few cores"]


def test_weak_efficiency_is_given_by_time_and_by_work(report):
    rows = [run(2, ranks=2, demes_per_rank=3), run(2.5, ranks=8, demes_per_rank=3, gp_ops=4.5e9)]
    line = lines_under(report(rows), "### Weak scaling")[1]
    assert (line["scaled speed-up"], line["efficiency by time"]) == ("3.20", "80.0%")
    assert line["efficiency by GPop/s"] == "90.0%"
    line = lines_under(report(rows, "--seconds", "total"), "### Weak scaling")[1]
    assert line["efficiency by time"] == "85.7%"


def transfer_study():
    """The torus takes 1.1 times as long for 1.25 times the work; naive takes 1.2 times as long."""
    return [
        run(
            seed * slower * (1.2 if transfer == "naive" else 1),
            islands__topology=topology,
            islands__transfer=transfer,
            search=topology,
            gp_ops=work,
            seed=seed,
            repeat=repeat,
        )
        for topology, slower, work in [("none", 1, 1e9), ("torus", 1.1, 1.25e9)]
        for transfer in ("smart", "naive")
        for seed in range(1, 5)
        for repeat in (1, 2)
    ]


def test_costs_are_paired_by_seed_and_by_repeat_where_the_work_is_the_same(report):
    done = report(transfer_study())
    assert lines_under(done, "### islands.topology, against `none`")[0] == {
        "islands.transfer": "smart",
        "islands.topology": "torus",
        "n": "4",
        "cost in seconds": "+10.0% (+10.0% to +10.0%)",
        "p (seconds)": f"{2 * 2 / 2**4:.2g}",
        "cost in seconds a GPop": "-12.0% (-12.0% to -12.0%)",
        "p (a GPop)": f"{2 * 2 / 2**4:.2g}",
    }
    line = lines_under(done, "### islands.transfer, against `smart`")[1]
    assert (line["n"], line["cost in seconds"]) == ("8", "+20.0% (+20.0% to +20.0%)")
    assert line["p (seconds)"] == f"{2 * 2 / 2**8:.2g}"


def test_fitness_is_tested_once_for_each_pair_of_searches(report):
    rows = [row | {"fitness": row["seed"] * len(row["search"])} for row in transfer_study()]
    done = report(rows)
    (line,) = lines_under(done, "### islands.topology", 1)
    assert (line["median fitness"], line["p (fitness)"]) == ("12.5 against 10.0", f"{2 / 2**4:.2g}")
    assert "fitness" not in done.out.split("### islands.transfer")[1]


def test_another_value_can_be_the_baseline(report):
    done = report(transfer_study(), "--baseline", "islands.transfer=naive")
    assert lines_under(done, "against `naive`")[0]["cost in seconds"].startswith("-16.7%")
    done = report(transfer_study(), "--baseline", "islands.transfer=quick")
    assert done.status == 2 and "never 'quick', only smart, naive" in done.err


def test_points_with_other_seeds_are_compared_unpaired(report):
    rows = [run(seed, seed=seed, math="exact" if seed < 4 else "fast") for seed in range(1, 8)]
    (line,) = lines_under(report(rows), "### math")
    cost = (4 * 5 * 6 * 7) ** (1 / 4) / (1 * 2 * 3) ** (1 / 3) - 1
    assert line["cost in seconds"].startswith(f"{cost:+.1%}")
    assert (line["n"], line["p (seconds)"]) == ("4, 3 unpaired", f"{2 / 35:.2g}")


def aimed(ranks, met):
    """A run of 100 generations in 10 s for each of `met`, the generation of its success or None."""
    return [
        run(10, ranks=ranks, demes_per_rank=2, search=ranks, seed=seed, target=0, generations=100)
        | ({"target_generation": at, "target_seconds": at / 10} if at else {})
        for seed, at in enumerate(met)
    ]


def test_the_speed_up_to_the_target_charges_a_point_for_its_misses(report, tmp_path):
    rows = aimed(1, [10, 30, None, None]) + aimed(4, [10, 20, 40, 50]) + aimed(8, 4 * [None])
    base, larger, failing = lines_under(report(rows, "--plot", "a.svg"), "### Weak scaling")
    for unit in ("seconds", "generations"):
        heading = f"speed-up to target, in {unit}"
        assert (base[heading], failing[heading]) == ("", "0 (0 to ∞)")
        assert re.fullmatch(r"4.00 \(\S+ to ∞\)", larger[heading])  # 240 / 2 over 120 / 4
    assert "speed-up to target" in (tmp_path / "a.svg").read_text()


def test_there_is_no_speed_up_to_a_target_that_neither_point_met(report):
    lines = lines_under(report(aimed(1, [None, None]) + aimed(2, [None, None])), "### Weak scaling")
    assert not any("target" in heading for heading in lines[1])


def test_runs_that_miss_the_target_are_censored_and_not_dropped(report):
    times = {"a": [1, 2, 3, "", ""], "b": [1, "", "", "", ""]}
    rows = [
        run(10, genome=name, search=name, seed=seed, repeat=repeat, target=0, target_seconds=met)
        for name, each in times.items()
        for seed, met in enumerate(each)
        for repeat in (1, 2)
    ]
    columns = ["success rate", "median seconds", "expected seconds"]
    lines = lines_under(report(rows), "### Time to target")
    assert [[line[column].split()[0] for column in columns] for line in lines] == [
        ["60.0%", "3.00", f"{26 / 3:.2f}"],
        ["20.0%", "∞", "41.0"],
    ]
    assert (lines[0]["met"], lines[0]["median seconds"]) == ("3 of 5", "3.00 (1.00 to ∞)")


def test_different_setups_are_never_pooled(report):
    done = report([run(setup="old"), run(setup="new", ranks=2)])
    assert "## s on m, set-up new" in done.out and "scaling" not in done.out
    done = report([run(), run(search="y", seed=2)])
    assert done.status == 2 and "differ in their job or data" in done.err


OTHER = {"digest": "1" * 16}
FAST = {"arithmetic": "fast", "device": "H100"}


@pytest.mark.parametrize(
    "both, second, status, wanted",
    [
        ({}, {"machine": "n"}, 0, "Digests agree: 2 runs"),
        ({}, OTHER | {"machine": "n"}, 1, "but 1111111111111111 at generation 1: machine=n"),
        ({}, {"generations": 2}, 1, "DIGESTS DIFFER"),
        ({}, OTHER | {"seed": 2}, 0, "Not checked: 2 runs; no other run has the same job and seed"),
        ({"time_limit": "1s"}, OTHER | {"generations": 2}, 0, "Not checked: 2 runs; stop.time"),
        ({"time_limit": "1s"}, OTHER, 1, "DIGESTS DIFFER"),
        (FAST, OTHER | {"device": "A100"}, 0, "Not checked: 2 runs; under math: fast"),
        (FAST, OTHER | {"arithmetic": "fast compiled"}, 0, "Not checked: 2 runs; under math: fast"),
        (FAST, OTHER, 1, "DIGESTS DIFFER"),
    ],
)
def test_the_digest_check_compares_all_that_must_agree(report, both, second, status, wanted):
    done = report([run(**both), run(**both | second, ranks=2)])
    assert done.status == status and wanted in done.out


@pytest.mark.parametrize(
    "cells, wanted",
    [
        ({"seconds_evolve": "1,5"}, "runs.csv:3: seconds_evolve must be a number above 0"),
        ({"ranks": "two"}, "runs.csv:3: ranks must be a whole number"),
        ({"digest": "1.23E+15"}, "runs.csv:3: digest must be 16 hexadecimal digits"),
        ({"gp_ops": ""}, "runs.csv:3: gp_ops is empty"),
    ],
)
def test_a_bad_cell_is_named(report, cells, wanted):
    done = report([run(), run(**cells)])
    assert (done.status, done.out) == (2, "") and wanted in done.err


def test_a_table_that_a_spreadsheet_saved_reads_the_same():
    write(transfer_study())
    path = Path("runs.csv")
    plain = table.read(path)
    path.write_text("\ufeff" + path.read_text().replace("\n", ",\r\n") + ",,,\r\n")
    assert table.read(path) == plain


def test_the_plot_has_a_line_for_each_series(report):
    rows = [run(1 / ranks, ranks=ranks, genome=name) for name in "ab" for ranks in (1, 2)]
    assert report(rows, "--plot", "scaling.svg").status == 0
    assert ElementTree.parse("scaling.svg").getroot().tag.endswith("svg")
    assert re.findall(r"genome=\w", Path("scaling.svg").read_text()) == ["genome=a", "genome=b"]
    done = report(rows[:1], "--plot", "scaling.png")
    assert done.status == 2 and "there is no series" in done.err


@pytest.mark.parametrize("seeds", [(1, 2), (3, 4)], ids=["paired", "unpaired"])
def test_runs_that_ended_at_different_generations_are_compared_by_the_generation(report, seeds):
    rows = [run(generations=40, seed=seed, demes_per_rank=2) for seed in (1, 2)]
    rows += [
        run(generations=10, seed=seed, demes_per_rank=2, ranks=4, search="y") for seed in seeds
    ]
    done = report(rows)
    line = lines_under(done, "### Weak scaling")[1]
    assert (line["scaled speed-up"][:4], line["efficiency by time"][:5]) == ("1.00", "25.0%")
    assert "seconds a generation" in done.out


def test_seeds_may_end_apart_if_each_pair_ends_together(report):
    rows = [run(generations=seed, seed=seed, ranks=ranks) for seed in (1, 2) for ranks in (1, 2)]
    assert "seconds a generation" not in report(rows).out


def test_lines_that_mix_devices_are_marked(report):
    places = [("a", 1, "A100"), ("a", 2, "H100"), ("b", 1, "A100"), ("b", 2, "A100")]
    done = report([run(genome=name, ranks=ranks, device=gpu) for name, ranks, gpu in places])
    assert "**These runs used different devices" in done.out
    for heading, marked in [("### Strong", [0, 1, 0, 0]), ("### genome", [0, 1])]:
        notes = [line["note"] for line in lines_under(done, heading)]
        assert notes == ["devices differ" * each for each in marked]


def test_the_plot_says_what_may_mislead(report):
    rows = [run(cores=2), run(cores=2, ranks=4, generations=2, device="H100", search="y")]
    assert report(rows, "--plot", "scaling.svg").status == 0
    for words in ("too few cores", "from seconds a generation", "devices differ: cpu, H100"):
        assert words in Path("scaling.svg").read_text()


def test_the_time_to_target_says_that_it_ignores_the_choice_of_clock(report):
    done = report([run(target=0, target_seconds=0.5)], "--seconds", "total")
    assert lines_under(done, "even with `--seconds total`")[0]["median seconds"] == "0.500"


def test_whole_numbers_that_pandas_saved_read_the_same():
    write([run(ranks=2, cores=20, generations=100)])
    plain = table.read(Path("runs.csv"))
    write([run(ranks=2.0, cores=20.0, generations=100.0, seed=1.0)])
    assert table.read(Path("runs.csv")) == plain


def test_names_are_never_taken_for_markup(report):
    names = {"study": "<i>*s*", "machine": "_m_", "device": "<d>"}
    rows = [run(**names, a_b=value, digest=str(len(value)) * 16) for value in ("`x", "<y>")]
    out = report([row | {"search": "x"} for row in rows]).out
    assert out.startswith("# \\<i>\\*s\\*\n") and "## \\<i>\\*s\\* on \\_m\\_\n" in out
    assert "### a_b, against `` `x ``" in out and not re.search(r"(?<!\\)<", out)
