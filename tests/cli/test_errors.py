"""Bad input: one clear message and status 2, before any generation, with no file harmed."""

import os
import resource

import h5py
import pytest
from support.driver import ENVIRONMENT, refusal, skerry, small_job
from support.editing import edited

TABLE = "a,b,y\n" + "".join(f"{i},{i * i % 7},{2 * i}\n" for i in range(20))
DATA_JOB = "problem: {type: regression, data: table.csv}\n"


def refusal_over_a_result(workspace, job, *words, **options):
    workspace.result.write_bytes(b"an earlier result")
    workspace.write(job)
    before = set(workspace.folder.iterdir())
    message = refusal(workspace.attempt(job, "--force", *words, **options))
    assert workspace.result.read_bytes() == b"an earlier result"
    assert set(workspace.folder.iterdir()) == before
    return message


@pytest.mark.parametrize("ranks", [None, 1, 3])
@pytest.mark.parametrize(
    "job, table, wanted",
    [
        (
            DATA_JOB + "islands:\n  sise: 4\n",
            TABLE,
            "job.yaml:3: islands.sise: unknown key; the nearest is 'size'",
        ),
        (DATA_JOB, None, "table.csv: No such file"),
        (DATA_JOB, TABLE + "1,oops,3\n", "table.csv:22: column 2 (b): 'oops' is not a number"),
        (DATA_JOB + "backend: cuda\n", TABLE, "backend is cuda, but there is no GPU"),
    ],
    ids=["bad job", "missing data", "malformed data", "no GPU"],
)
@pytest.mark.unsanitized
def test_refusals_come_once_on_any_number_of_ranks(workspace, job, table, wanted, ranks):
    if table:
        (workspace.folder / "table.csv").write_text(table)
    hidden = ENVIRONMENT | {"CUDA_VISIBLE_DEVICES": ""}
    assert wanted in refusal_over_a_result(workspace, job, ranks=ranks, env=hidden)


@pytest.mark.parametrize(
    "setting, wanted",
    [
        ("seed=-1", "seed: must be a whole number"),
        ("problem=null", "the job has no problem"),
        ("problem.type=chess", "must be regression"),
        ("problem.data=a.csv", "has both data and formula"),
        ("problem.target=y", "goes with problem.data"),
        ("problem.formula=x +* y", "problem.formula"),
        ("problem.formula=log(x)", "has no value within float32 at x = -"),
        ("problem.inputs={}", "a formula needs inputs"),
        ("problem.inputs.x=[2, 1]", "first number must be below its second"),
        ("problem.test=1", "from 0 to below 1"),
        ("genome.functions=[add, sine]", "not 'sine'"),
        ("genome.functions=[add, add]", "add is listed twice"),
        ("genome.functions=[]", "must be a list of functions"),
        ("genome.max_nodes=0", "from 1 to 4096"),
        ("genome.initial_depth=[4, 2]", "from 4 to 24"),
        ("genome.nodes=5", "unknown key"),
        ("selection.tournament=46", "more than a deme's 45 individuals"),
        ("selection.elite=46", "a count from 0 to the deme's 45"),
        ("islands.demes=2.5", "must be a whole number"),
        ("islands.migrants=46", "a count from 0 to the deme's 45"),
        ("islands.topology=tours", "none, strip, loop, torus, chain"),
        ("islands.topology=gone.txt", "gone.txt: No such file"),
        ("islands.shape=[2, 2]", "is 4 demes, but islands.demes is 6"),
        ("islands={demes: 60, size: 16000000, migrants: 1}", "of memory on this host"),
        ("stop={}", "needs generations, evaluations, target or time"),
        ("stop.time=soon", "a time such as 30s"),
    ],
)
def test_a_bad_value_is_named(workspace, setting, wanted):
    job = small_job()
    job["genome"]["max_nodes"] = 4096
    assert wanted in refusal_over_a_result(workspace, job, "--set", setting)


@pytest.mark.parametrize(
    "text, wanted",
    [
        ("", "the job has no problem"),
        ("- a\n- list\n", "this is not a job"),
        ("seed: 1\nseed: 2\n", "job.yaml:2"),
        ("problem: {type: regression\n", "job.yaml:"),
        (DATA_JOB + "---\n" + DATA_JOB, "document"),
        ("a: &a [*a]\n", "job.yaml:1"),
        ("[" * 100000, "job.yaml:1"),
    ],
    ids=["empty", "list", "repeated key", "unclosed", "two documents", "alias cycle", "deep"],
)
def test_bad_yaml_is_placed(workspace, text, wanted):
    assert wanted in refusal_over_a_result(workspace, text)


@pytest.mark.parametrize(
    "table, wanted",
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("y\n1\n2\n", "no column left to be an input"),
        ("a,a,y\n1,2,3\n", "two columns are named 'a'"),
        (TABLE + "1,2\n", "table.csv:22: this row has 2 fields"),
        (TABLE + "1,inf,3\n", "table.csv:22: column 2"),
        (TABLE + '1,"2,3\n', "table.csv:22"),
    ],
)
def test_a_bad_table_is_placed(workspace, table, wanted):
    (workspace.folder / "table.csv").write_text(table)
    assert wanted in refusal_over_a_result(workspace, DATA_JOB)


@pytest.mark.parametrize(
    "edges, wanted",
    [
        ("0 1\n1 two\n", "edges.txt:2: '1 two' is not an edge"),
        ("0 6\n", "no deme 6"),
        ("# a\n", "no edges"),
    ],
)
def test_a_bad_edge_list_is_placed(workspace, edges, wanted):
    (workspace.folder / "edges.txt").write_text(edges)
    assert wanted in refusal_over_a_result(workspace, small_job(topology="edges.txt"))


@pytest.mark.parametrize("ranks", [None, 2])
@pytest.mark.parametrize(
    "output, wanted",
    [
        ("missing/out.h5", "make its folder first"),
        ("job.yaml/out.h5", "Not a directory"),
        (".", "it is a folder"),
        ("job.yaml", "is an input of this run"),
        ("x" * 300, "too long"),
    ],
)
def test_an_unwritable_output_is_refused(workspace, output, wanted, ranks):
    done = skerry(
        "run", workspace.write(small_job()), "-o", workspace.folder / output, "--force", ranks=ranks
    )
    assert wanted in refusal(done)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_is_refused(workspace):
    (workspace.folder / "locked").mkdir(mode=0o555)
    done = skerry("run", workspace.write(small_job()), "-o", workspace.folder / "locked" / "out.h5")
    assert "Permission denied" in refusal(done)


def test_a_result_is_not_replaced_without_force(workspace):
    workspace.run(small_job())
    before = workspace.result.read_bytes()
    assert "--force" in refusal(workspace.attempt(small_job(), ranks=2))
    assert workspace.result.read_bytes() == before


@pytest.mark.parametrize("limit", [50, 2000, 9000, 30000, 60000])
def test_a_failed_write_keeps_the_earlier_result(workspace, limit):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    workspace.result.write_bytes(b"an earlier result")
    before = {workspace.result, workspace.write(small_job())}
    done = workspace.attempt(small_job(), "--force", preexec_fn=limit_files)
    assert done.returncode == 1 and "File too large" in done.stderr.rpartition("skerry: error: ")[2]
    assert workspace.result.read_bytes() == b"an earlier result"
    assert set(workspace.folder.iterdir()) == before


@pytest.mark.parametrize(
    "words, wanted",
    [
        ([], "give a command"),
        (["rn"], "the nearest is run"),
        (["run"], "run needs a file"),
        (["run", "a", "b"], "takes one JOB.yaml"),
        (["run", "a", "--froce"], "the nearest is --force"),
        (["run", "a", "-o"], "--output needs a value"),
        (["run", "a", "--output", "--force"], "--output needs a value"),
        (["run", "a", "--force=yes"], "--force takes no value"),
        (["run", "a", "-output=b"], "the nearest is --output"),
        (["show", "a", "-o", "b"], "show has no option -o"),
        (["run", "a", "--demes", "4"], "write --set islands.demes=VALUE"),
        (["run", "a", "--threads=0"], "from 1 to"),
        (["run", "/no/job.yaml"], "No such file"),
        (["show", "a", "--json", "--job"], "not both"),
    ],
)
def test_bad_usage_is_explained(words, wanted):
    assert wanted in refusal(skerry(*words))


@pytest.mark.parametrize("command", ["show", "resume"])
def test_what_is_no_result_of_ours_is_refused(workspace, command):
    def message():
        before = workspace.result.read_bytes()
        done = (
            skerry("show", workspace.result)
            if command == "show"
            else workspace.attempt(small_job(), "--resume", ranks=2)
        )
        assert workspace.result.read_bytes() == before
        return refusal(done)

    workspace.run(small_job())
    whole = workspace.result.read_bytes()
    with edited(workspace.result) as result:
        result.attrs["format_version"] = 99
    assert "has format 99" in message()
    h5py.File(workspace.result, "w").close()
    for content in (workspace.result.read_bytes(), b"text", b""):
        workspace.result.write_bytes(content)
        assert "is not a result" in message()
    workspace.result.write_bytes(whole[: len(whole) // 2])
    assert "cut short" in message()
