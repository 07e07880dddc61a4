"""What a result keeps of a run that is too long, or has too many demes, to keep it all."""

import numpy as np
import pytest
from skerry.reader.file import open_result
from skerry.report.report import window_of
from skerry.report.timeline_chart import timeline_chart
from skerry.report.window import Choice
from support.editing import edited
from support.made_up import put
from support.reporting import chart_of, texts_in

pytestmark = pytest.mark.unsanitized


JOB = {
    "problem": {"type": "onemax", "bits": 64},
    "islands": {"demes": 2, "size": 4, "migrants": 1, "interval": 5},
    "stop": {"generations": 30000},
    "backend": "cpu",
}


def test_the_timeline_reaches_from_the_start_to_the_end(workspace):
    seconds = workspace.run(JOB, "--threads=1")["seconds"]["evolve"]
    with open_result(workspace.result) as result:
        spans, gaps = result.timeline.spans([0]), result.timeline.gaps([0])
        assert result.timeline.dropped[0] > 2 * len(spans) and len(gaps) >= 4
        assert spans["end"].max() > 0.9 * seconds
        scored = spans[result.timeline.is_kind(spans, "score")]
        assert scored["generation"][[0, -1]].tolist() == [1, 30000]
        for jump in np.flatnonzero(np.diff(scored["generation"]) > 1):
            before, after = scored[jump : jump + 2]
            assert ((gaps[:, 0] < after["start"]) & (gaps[:, 1] > before["end"])).any()
        assert window_of(result, Choice()).start >= gaps[-1, 1]
        lost = Choice(seconds=tuple(gaps[1].mean() + np.array([0, 1e-6])))
        assert "keeps nothing from" in window_of(result, lost)
    edge = Choice(seconds=(gaps[1, 0] - 1e-4, gaps[1, 0] + 1e-4))
    figure, _ = chart_of(workspace.result, lambda own: timeline_chart(own, window_of(own, edge)))
    assert "not kept" in texts_in(figure)


def test_thousands_of_demes_keep_fewer_rows_and_the_same_totals_when_resumed(workspace):
    job = JOB | {"islands": {"demes": 2049, "size": 4, "topology": "none"}}
    wanted = workspace.answer(job, "--set=stop.generations=6", "--threads=1")
    with open_result(workspace.result) as result:
        assert result.history.generations.tolist() == [1, 3, 5]
    workspace.run(job, "--set=stop.generations=3", "--threads=1", ranks=2)
    with edited(workspace.result) as file:  # as an earlier release kept it
        for name, rows in list(file["fitness"].items()):
            put(file["fitness"], name, np.insert(rows[:], 1, 2, axis=0))
    assert workspace.answer(job, "--set=stop.generations=6", "--resume") == wanted
