"""Bad instances, and bad jobs for vectors, get a message that says where and what."""

import pytest
from support.driver import refusal, skerry
from support.optimising import SHORT_LINE, job_for

MATRIX = "1 2 3\n4 5 6\n7 8 9\n"
BAD_FILES = [
    ("knapsack", "\n", 1, "ends before the number of items"),
    ("knapsack", "0 5\n", 1, "from 1 to 16777216, and not '0'"),
    ("knapsack", "2 5 7\n1 1\n2 2\n", 1, "capacity alone"),
    ("knapsack", "2 -5\n1 1\n2 2\n", 1, "the capacity"),
    ("knapsack", "3 5\n1 1\n2 2\n", 3, "ends before an item's value (item 3 of 3)"),
    ("knapsack", "3 5\n1 1\n2\n3 3\n", 3, "line ends before the item's weight"),
    ("knapsack", "2 5\n1 1\n\n2 0,5\n", 4, "a value and a weight alone"),
    ("knapsack", "2 5\n1 nan\n2 2\n", 2, "not 'nan'"),
    ("knapsack", "2 5\n1 1\n2 2\n3 3\n", 4, "the heading says 2 items"),
    ("knapsack", "3 5\n1 1\n2 2\n3 3\n0 1", 5, "a 0 or a 1 for each"),
    ("knapsack", "2 5\n4e15 1\n4e15 2\n", 3, "over 2^52"),
    ("knapsack", "2 5\n1 1\0\n2 2\n", 2, "not plain text"),
    ("qap", "3\n" + MATRIX, 4, "after 9 of the 18 numbers of two matrices of 3 by 3"),
    (
        "qap",
        "3\n" + MATRIX + "1 2\n4 5 6\n7 8 9\n",
        7,
        "line 5 has 2, where those before it have 3",
    ),
    ("qap", "2\n" + MATRIX * 2, 4, "goes on after the 8 numbers"),
    ("qap", "3\n" + MATRIX + MATRIX.replace("5", "5.5"), 6, "a whole number"),
    ("qap", MATRIX.replace("\n", " "), 1, "a line of its own"),
    ("qap", "1\n1e9\n1e9\n", 3, "over 2^52"),
    ("scheduling", "91753.19\n263115.43\n", 1, "the number of tasks"),
    ("scheduling", "3 3 1\n" + MATRIX, 1, "as in 512 16 0"),
    ("scheduling", "4 3\n" + MATRIX, 4, "after 9 of the 12 numbers of 4 tasks on 3 machines"),
    ("scheduling", "2 3\n" + MATRIX, 4, "goes on"),
    ("scheduling", "3 3\n" + MATRIX.replace("5", "-5"), 3, "expected a time"),
    ("scheduling", "2 3\n1 2\n3 4\n5 6\n", 4, "it has the tasks first"),
    ("scheduling", "2 2\n0.0004 1e15\n1e15 0.04\n", 3, "any time over 0.0408"),
    ("scheduling", "16000000 8000\n", 1, "at most 2^31"),
    ("timetable", MATRIX, 1, "service 05:00 24:00"),
    ("timetable", SHORT_LINE.replace("09:00", "9:60"), 1, "two times"),
    ("timetable", SHORT_LINE.replace("09:00", "01:00"), 1, "25:00"),
    ("timetable", SHORT_LINE.replace("stops 3", "stops 4"), 6, "after 3 of its 4 stops"),
    ("timetable", SHORT_LINE.replace("stops 3", "stops 2"), 6, "goes on"),
    ("timetable", SHORT_LINE.replace("period 30", "period 20"), 4, "is there in period 9"),
    ("timetable", SHORT_LINE.replace(" 30 5\n", " 30 5 1\n"), 6, "the one before for 8"),
    ("timetable", SHORT_LINE.replace("back 41", "back 3"), 6, "from 4 to"),
    ("timetable", "service 1:00 2:00\nperiod 60\nstops 1\nend 0 0 0\n", 4, "no passenger"),
]


@pytest.mark.parametrize("kind, text, line, complaint", BAD_FILES, ids=range(len(BAD_FILES)))
def test_a_bad_instance_is_refused_with_its_line(workspace, kind, text, line, complaint):
    message = refusal(workspace.attempt(job_for(workspace, kind, text)))
    assert f"instance:{line}: " in message and complaint in message
    assert not workspace.result.exists()


ONEMAX, ZDT = "problem: {type: onemax}\n", "problem: {type: function, name: zdt1}\n"
TABLE = "problem: {formula: x, inputs: {x: [0, 1]}}\n"
BAD_JOBS = [
    ("problem: {type: qap}", "needs data"),
    ("problem: {type: knapsack, data: absent}", "absent"),
    ("problem: {type: scheduling, tasks: 9}", "or tasks and machines"),
    ("problem: {type: scheduling, data: a, tasks: 9}", "for a generated instance"),
    ("problem: {type: timetable, data: a, headways: [5, 8]}", "at least 9"),
    ("problem: {type: function}", "needs a name"),
    ("problem: {type: function, name: rosenbrok}", "rosenbrock"),
    ("problem: {type: function, name: zdt1, bounds: [-1, 1]}", "within [0, 1]"),
    ("problem: {type: function, formula: x0}", "needs dimensions"),
    ("problem: {type: function, formula: x1 + x2, dimensions: 2}", "x2"),
    ("problem: {type: function, formula: x, inputs: {x: [1e9, 1000000001]}}", "too narrow"),
    ("problem: {type: function, formula: [x0, -x0], dimensions: 1, goal: maximise}", "minus"),
    (ONEMAX + "genome: {type: tree}", "whose genome is bits"),
    (TABLE + "genome: {type: real}", "usual genome is tree"),
    (ONEMAX + "genome: {local_search: 3}", "has no local search"),
    (ONEMAX + "evaluator: compile", "only programs"),
    (ONEMAX + "selection: {method: nsga2}", "the problem has one"),
    (ZDT + "selection: {method: cellular}", "choose nsga2 or pddr"),
    (ZDT + "stop: {target: 0.8}", "several objectives"),
    (ZDT + "islands: {size: 20000}", "at most 16384"),
    (ONEMAX + "selection: {neighbourhood: C9}", "selection.method"),
    (ONEMAX + "selection: {method: cellular, grid: [3, 4]}", "12 cells, but islands.size is 1024"),
    (ONEMAX + "selection: {method: cellular, tournament: 6}", "neighbourhood's 5 cells"),
    (ONEMAX + "selection: {method: steady-state, offspring: 100%}", "at most the 1023"),
    (TABLE + "genome: {type: cgp}\nselection: {method: cellular, in_place: true}", "no parents"),
]


@pytest.mark.parametrize("job, complaint", BAD_JOBS, ids=range(len(BAD_JOBS)))
def test_a_bad_job_is_refused(workspace, job, complaint):
    assert complaint in refusal(skerry("check", workspace.write(job)))


def test_rows_of_odd_lengths_are_warned_of_even_if_they_add_up(workspace):
    job = job_for(workspace, "qap", "3\n" + MATRIX + "1 2\n3 4 5 6\n7 8 9\n")
    assert "instance:5: the line has 2 numbers" in skerry("check", workspace.write(job)).stderr


def test_keys_of_another_method_give_way_to_one_from_the_command_line(workspace):
    job = workspace.write(ONEMAX + "selection: {method: cellular, neighbourhood: C9}")
    checked = skerry("check", job, "--set", "selection.method=steady-state").stdout
    assert "offspring" in checked and "C9" not in checked
