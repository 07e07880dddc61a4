"""Workers that share a scratch file outside the job's folder, where Skerry cannot watch it."""

import pytest
from support.driver import Workspace
from support.scripted import logged, scripted_job, wrong_lines

pytestmark = pytest.mark.slow

# While `is_sharing`, a worker waits until another has overwritten its file. One that waits in vain
# has been alone, and from then on none waits, so that taking turns is quick.
SHARING = """
    deck, alone = SCRATCH + "/deck", SCRATCH + "/alone"
    def read():
        with open(deck) as file: return json.load(file)
    def simulate(p):
        with open(deck + str(os.getpid()), "w") as file: json.dump(p, file)
        os.rename(deck + str(os.getpid()), deck)
        deadline = time.time() + (0.003 if os.path.exists(alone) else 2)
        while read() == p and time.time() < deadline: time.sleep(0.001)
        if read() == p: once(alone)
        return read()
    for n, p in requests():
        if {is_sharing}: p = simulate(p)
        say({answer})"""
DISTURBED = "the workers disturb each other"


@pytest.fixture
def case(tmp_path):
    for name in ("job", "scratch"):
        (tmp_path / name).mkdir()
    return Workspace(tmp_path / "job")


def sharing_job(case, is_sharing="True", answer="f(p)", **problem):
    script = f"    SCRATCH = {str(case.folder.parent / 'scratch')!r}"
    script += SHARING.format(is_sharing=is_sharing, answer=answer)
    return scripted_job(case, script, **problem)


def doubtful_lines(case):
    return [line for line in logged(case) if "unsure" in line]


@pytest.mark.parametrize("ranks, workers", [(None, 4), (3, 1)])
def test_workers_that_share_a_file_elsewhere_take_turns(case, ranks, workers):
    clean = case.run(scripted_job(case))
    shown = case.run(sharing_job(case, workers=workers), ranks=ranks)
    assert shown["stderr"].count(DISTURBED) == 1 and "SKERRY_WORKER" in shown["stderr"]
    assert doubtful_lines(case) and not wrong_lines(case)
    assert (shown["digest"], shown["workers"]["answered"]) == (clean["digest"], 48)


@pytest.mark.parametrize(
    "answer, problem", [("f(p)", {}), ("f(p), p['x']", {"goal": ["min", "max"]})]
)
def test_a_late_disturbance_takes_the_run_back_past_its_checkpoints(case, answer, problem):
    problem = problem | {"generations": 9, "workers": 3}
    clean = case.answer(sharing_job(case, "False", answer, **problem))
    is_sharing = "open('out.h5.log').read().count('slot') > 60"
    for path in case.folder.glob("out.h5*"):
        path.unlink()
    job = sharing_job(case, is_sharing, answer, **problem) | {"checkpoint": {"every": "0.001s"}}
    assert case.answer(job) == clean
    assert len(doubtful_lines(case)) > 60 and not wrong_lines(case)


def test_failures_among_disturbed_workers_are_tried_again(case):
    answer = "f(p) if os.path.exists(alone) or not once(SCRATCH + '/crashed') else 1 / 0"
    clean = case.run(scripted_job(case))
    shown = case.run(sharing_job(case, answer=answer, workers=3))
    assert (shown["digest"], shown["workers"]["crashes"]) == (clean["digest"], 1)


def test_they_still_take_turns_when_resumed(case):
    clean = case.run(scripted_job(case, generations=6))
    job = sharing_job(case, generations=2, workers=4)
    case.run(job)
    doubtful = doubtful_lines(case)
    shown = case.run(job | {"stop": {"generations": 6}}, "--resume")
    assert shown["stderr"].count(DISTURBED) == 1 and shown["digest"] == clean["digest"]
    assert doubtful_lines(case) == doubtful and not wrong_lines(case)


def test_what_one_worker_answered_before_a_resume_is_kept(case):
    clean = case.run(scripted_job(case))
    is_sharing = "os.path.exists(SCRATCH + '/resumed')"
    case.run(sharing_job(case, is_sharing, generations=2, workers=1))
    (case.folder.parent / "scratch" / "resumed").touch()
    shown = case.run(sharing_job(case, is_sharing, workers=4), "--resume")
    assert min(line["generation"] for line in doubtful_lines(case)) == 3
    assert (shown["digest"], shown["workers"]["answered"]) == (clean["digest"], 48)


def test_one_answer_that_two_points_get_is_enough(case):
    """It is neither the first answer nor a best one."""
    clean = case.run(scripted_job(case))
    late = [line for line in logged(case) if line["generation"] == 1 and line["slot"] > 2]
    *_, victim, worst = sorted(late, key=lambda line: line["values"])
    script = f"""
        for n, p in requests():
            is_swapped = p["seed"] == {victim["seed"]} and once("../scratch/swapped")
            say({worst["values"][0]!r} if is_swapped else f(p))"""
    shown = case.run(scripted_job(case, script, workers=3))
    assert DISTURBED in shown["stderr"] and shown["digest"] == clean["digest"]
    assert not wrong_lines(case)


@pytest.mark.parametrize(
    "answer, ranks",
    [
        ("f(p) + time.time() % 1", None),
        ("f(p) + time.time() % 1", 3),
        ("f(p) + 0.01 * int(os.environ['SKERRY_RANK'])", 3),
        ("round(f(p) / 4)", None),
    ],
    ids=["noisy", "noisy on ranks", "ranks that differ", "plateaus"],
)
def test_other_workers_stay_in_parallel(case, answer, ranks):
    shown = case.run(sharing_job(case, "False", answer), ranks=ranks)
    assert DISTURBED not in shown["stderr"] and not doubtful_lines(case)
    assert "time" not in answer or "cannot be confirmed" in shown["stderr"]


def test_few_points_on_a_plateau_are_repeated(case):
    answer = "round(f(p) / 2, print(n, file=open(SCRATCH + '/asked', 'a'), flush=True))"
    case.run(sharing_job(case, "False", answer, generations=12))
    asked = (case.folder.parent / "scratch" / "asked").read_text().split()
    assert 144 < len(asked) <= 144 + 1 + 2 * 3 + 12
