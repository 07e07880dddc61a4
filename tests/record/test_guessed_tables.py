"""Results of release 0.1.0 whose tables it read by guesses that are gone. Each in tests/guessed was
made by that release from one of TABLES, with `run` on JOB and `stop.generations=2`."""

import shutil

import pytest
from support.driver import ROOT, refusal, skerry
from support.reading import SITES, A, B, Y, table

KINDS = ["red", "Red", "NA", "blue", "red"] * 2
TABLES = {
    "rows": table(site=SITES, kind=KINDS, a=[*A[:9], -999], twin=Y, y=Y).replace(
        "Graz", f"All,red,{sum(A[:3])},{sum(Y[:3])},{sum(Y[:3])}\n#7,red,1,2,2\nGraz"
    ),
    "encoding": table(débit=A, b=B, y=Y),
    "header": table(**{"300": A, "350": B, "400": Y}),
}
JOB = {
    "problem": {"data": "t.csv", "test": 0},
    "islands": {"demes": 1, "size": 8},
    "stop": {"generations": 3},
    "backend": "cpu",
}


@pytest.mark.parametrize(
    "name, key",
    [("rows", None), ("encoding", "problem.encoding=cp1252"), ("header", "problem.header=false")],
)
def test_it_opens_predicts_and_resumes(workspace, name, key):
    shutil.copy(ROOT / "tests" / "guessed" / f"{name}.h5", workspace.result)
    (data := workspace.folder / "t.csv").write_text(TABLES[name], encoding="cp1252")
    words = [f"--set={key}"] if key else []
    assert workspace.shown()["format_version"] == 2
    predicted = skerry("predict", workspace.result, data, *words).stdout.splitlines()
    assert len(predicted) == len(TABLES[name].splitlines()) + (name == "header")
    if key:
        assert key.split("=")[0] in refusal(workspace.attempt(JOB, "--resume"))
    assert workspace.run(JOB, "--resume", *words)["generations"] == 3
    assert workspace.run(JOB, "--resume", "--set=stop.generations=4", *words)["generations"] == 4
