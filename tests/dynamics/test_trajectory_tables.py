"""How a table of trajectories is read, and what is refused."""

from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from support.driver import refusal, skerry
from support.dynamics import TIMES, job_for, job_of, logistic, solve, table
from support.exports import predicted

GROWTH = solve(logistic, [0.3], TIMES)[:, 0]


def check(data, *keys):
    return skerry("check", data, *(f"--set=problem.{key}" for key in ("type=dynamics", *keys)))


def test_check_gives_each_column_its_role(workspace):
    data = table(workspace, "Time_s n heat dn", TIMES, GROWTH, TIMES**2, -GROWTH)
    lines = check(data, "target=n", "inputs=heat").stdout.splitlines()
    assert [line.split(None, 2)[2] for line in lines[1:5]] == [
        "time",
        "state",
        "input",
        "left out: not in problem.target or problem.inputs",
    ]
    assert lines[6] == "dynamics of 1 state, from 60 rows in 1 trajectory"


def test_the_order_and_the_spelling_of_rows_do_not_matter(workspace):
    job = job_of(workspace, logistic, [0.3], "t n")
    clean = workspace.answer(job)
    rows = [f"{t};{n}".replace(".", ",") for t, n in zip(TIMES, GROWTH, strict=True)]
    text = "\r\n".join(["\ufeff# growth", "t;n", *reversed(rows), ""])
    (workspace.folder / "table.csv").write_text(text, encoding="utf-8")
    assert workspace.answer(job) == clean


def test_dates_are_counted_in_days(workspace):
    first = datetime(2024, 2, 26, tzinfo=UTC)
    zones = [timezone(timedelta(hours=row % 3 - 1)) for row in range(60)]
    dates = [
        (first + timedelta(t)).astimezone(z).isoformat() for t, z in zip(TIMES, zones, strict=True)
    ]
    job = job_for(table(workspace, "date n", dates, GROWTH))
    assert workspace.run(job)["best"]["solution"] == "dn/ddate = 0.9 * n - 0.15 * n * n"
    later = table(workspace, "date n", ["2030-12-30", "2031-01-02"], [1, np.nan], name="later.csv")
    found = predicted(workspace.result, later)[1].astype(float)
    np.testing.assert_allclose(found, solve(logistic, [1], [0, 3]), 1e-7)
    units = "problem.units={date: s, n: kg}"
    assert "must be day" in refusal(workspace.attempt(job, "--set", units))


def test_a_wild_value_is_left_out_unless_it_is_to_be_kept(workspace):
    data = table(workspace, "t n", TIMES, GROWTH * np.where(np.arange(60) == 30, 10, 1))
    shown = workspace.run(job_for(data))
    assert shown["best"]["solution"] == "dn/dt = 0.9 * n - 0.15 * n * n"
    assert shown["train"]["outliers"] == 1
    assert "in row 31) is left out" in check(data).stdout
    assert "left out" not in check(data, "keep_extremes=true").stdout


def test_a_dose_a_narrow_peak_and_noise_are_not_wild(workspace):
    dose = np.where(TIMES > 4, 50 * np.exp(4 - TIMES), 0)
    peak = np.exp(-(((TIMES - TIMES[30]) / 0.15) ** 2))
    noise = np.random.default_rng(1).normal(0, 1, 60)
    done = check(table(workspace, "t a b c", TIMES, dose, peak, noise))
    assert "3 states" in done.stdout and "left out" not in done.stdout


def test_a_column_given_as_the_time_limit_is_pointed_to_its_key(workspace):
    done = skerry(
        "fit", table(workspace, "t n", TIMES, GROWTH), "--time", "t", "-o", workspace.result
    )
    assert "problem.time=COLUMN" in refusal(done)


def test_stacked_trajectories_need_their_groups_but_replicates_do_not(workspace):
    def stacked(second):
        return check(table(workspace, "t n", np.tile(TIMES, 2), [*GROWTH, *second]))

    assert "problem.groups" in refusal(stacked(solve(logistic, [9], TIMES)[:, 0]))
    assert stacked(GROWTH + np.random.default_rng(1).normal(0, 0.1, 60)).returncode == 0


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("a,n\n1,2\n2,3\n", [], "needs `time: COLUMN`"),
        ("t,n\n1,2\n2,3\n", ["time=tt"], "problem.time"),
        ("t,n\n1,2\n2,3\n", ["target=t"], "already has the role `time`"),
        ("t,n\n1,2\n2,3\n3,5\n", [], "only 3 times, and needs 5"),
        ("t,n\n01/02/2024,2\n01/03/2024,3\n", [], "is no date like 2024-01-31"),
        ("t,n\n2023-02-28,2\n2023-02-29,3\n", [], "'2023-02-29' is no date"),
        ("t,n\n2024-01-01,2\n7,3\n", [], "all as dates, or all as numbers"),
        ("t,n\n2024-01-01,2\n2024-01-02,3\n", ["inputs=t"], "since it is in problem.inputs"),
        ("t,n,g\n1,2,a\n2,3,a\n1,4,b\n2,5,b\n", [], "name this column in problem.groups"),
        ("t,n,g\n1,2,a\n2,3,a\n1,4,b\n2,,b\n", ["groups=g"], "only one time in group 'b'"),
        ("t,n\n1,2\n2,3\n3,-999\n4,5\n5,7\n", [], "problem.missing_marks"),
        ("t,n,f\n1,2,\n2,3,\n", ["inputs=f"], "the input f has no value"),
        ("t,a,b,c,d,e,f,g,h,i,j,k,l,m\n" + ",".join("5" * 14), [], "may have 12 states"),
    ],
)
def test_a_table_that_cannot_serve_is_refused(tmp_path, text, keys, message):
    (tmp_path / "bad.csv").write_text(text)
    assert message in refusal(check(tmp_path / "bad.csv", *keys))


@pytest.mark.parametrize(
    "key", ["problem.sigma=n", "problem.test=0.2", "stop.target=0", "genome.type=cgp", "split=rows"]
)
def test_a_key_that_does_not_apply_is_refused_by_name(workspace, key):
    job = job_for(table(workspace, "t n", TIMES, GROWTH))
    message = refusal(workspace.attempt(job, "--set", key))
    assert key.split("=")[0] in message and "`type: dynamics`" in message
