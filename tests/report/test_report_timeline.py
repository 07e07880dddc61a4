"""skerry-report's timelines: the window, the donations, and the trace for Perfetto."""

import json
from collections import defaultdict

import h5py
import numpy as np
import pytest
from skerry.reader.file import open_result
from skerry.report import perfetto
from skerry.report.caveats import timeline_caveats
from skerry.report.report import window_of
from skerry.report.time_profile import TimeProfile
from skerry.report.timeline_chart import timeline_chart
from skerry.report.window import Choice
from support.driver import small_job
from support.editing import edited
from support.made_up import KINDS, make_up, put, set_key
from support.reporting import SCRIPT, chart_of, report, texts_in

pytestmark = pytest.mark.unsanitized


def timeline_of(path, **choice):
    return chart_of(path, lambda own: timeline_chart(own, window_of(own, Choice(**choice))))


def trace_of(folder, *words):
    """Checks the format's rules, and gives the spans, and each flow's two spans."""
    messages = report(*words, "--perfetto", folder / "trace.json")
    events = json.loads((folder / "trace.json").read_text())["traceEvents"]
    names = {
        (own["pid"], own.get("tid")): own["args"]["name"]
        for own in events
        if own["name"] in ("process_name", "thread_name")
    }
    tracks, flows = defaultdict(list), defaultdict(dict)
    for own in (own for own in events if own["ph"] == "X"):
        start = round(own["ts"] * 1000)
        own |= {"start": start, "end": start + round(own["dur"] * 1000), **own["args"]}
        own |= {"process": names[own["pid"], None], "thread": names[own["pid"], own["tid"]]}
        assert 0 <= own["start"] <= own["end"]
        tracks[own["pid"], own["tid"]].append(own)
    for track in tracks.values():
        start, end = np.array([[own["start"], own["end"]] for own in track]).T[:, :, None]
        assert not ((start < start.T) & (start.T < end) & (end < end.T)).any(), "spans must nest"
    for own in (own for own in events if own["ph"] in "sf"):
        time, track = round(own["ts"] * 1000), tracks[own["pid"], own["tid"]]
        assert own["ph"] not in flows[own["id"]] and own.get("bp") == {"f": "e"}.get(own["ph"])
        (span,) = (
            span for span in track if span["start"] <= time < max(span["end"], span["start"] + 1)
        )
        flows[own["id"]][own["ph"]] = span | {"time": time}
    assert all(flow["s"]["time"] < flow["f"]["time"] for flow in flows.values())
    return sum(tracks.values(), []), [(flow["s"], flow["f"]) for flow in flows.values()], messages


def donations(flows):
    return sorted((a["generation"], int(a["thread"][5:]), int(b["thread"][5:])) for a, b in flows)


def test_a_trace_has_every_span_and_a_flow_for_each_edge_and_epoch(workspace):
    """An epoch of 12 generations is two legs, of which only the second donates."""
    job = small_job(topology="one-way-ring", demes=4, interval=12) | {"stop": {"generations": 30}}
    workspace.run(job, ranks=2)
    spans, flows, _ = trace_of(workspace.folder, workspace.result)
    with h5py.File(workspace.result) as file:
        assert len(spans) == len(file["timeline/start"])
    assert donations(flows) == [(g, deme, (deme + 1) % 4) for g in (12, 24) for deme in range(4)]
    assert all(taken["generation"] == min(given["generation"] + 10, 30) for given, taken in flows)


def test_a_resumed_run_has_the_timeline_of_its_last_start(workspace):
    job = small_job(topology="chain", demes=2)
    workspace.run(job | {"stop": {"generations": 300}})
    workspace.run(job | {"stop": {"generations": 309}}, "--resume")
    spans, flows, _ = trace_of(workspace.folder, workspace.result)
    assert donations(flows) == [(300, 0, 1), (303, 0, 1), (306, 0, 1)]
    with open_result(workspace.result, "") as result, h5py.File(workspace.result) as file:
        assert "resumed after generation 300" in timeline_caveats(result)[0]
        earlier = file["fitness/seconds"][299].max()
        assert TimeProfile(result).wall == pytest.approx(result.summary.evolve - earlier)
    assert "301–303" in texts_in(timeline_of(workspace.result, generations=(0, 303))[0])


def test_a_donation_repeated_after_a_checkpoint_is_one_flow(workspace):
    job = small_job(topology="chain", demes=2) | {"checkpoint": {"every": "0.000001s"}}
    workspace.run(job | {"stop": {"generations": 30}})
    spans, flows, _ = trace_of(workspace.folder, workspace.result)
    assert "save" in {own["name"] for own in spans}
    assert donations(flows) == [(generation, 0, 1) for generation in range(3, 30, 3)]


def test_no_migrants_means_no_donations(workspace):
    workspace.run(small_job(migrants=0))
    assert trace_of(workspace.folder, workspace.result)[1] == []


def test_a_gpu_s_overlapping_copies_get_tracks_of_their_own(tmp_path):
    paths = [make_up(tmp_path / name, [1, 1], gpu=True, latency=1e-3) for name in ("a.h5", "b.h5")]
    with edited(paths[1]) as file:
        put(file, "ranks/host", [SCRIPT, '"\\'])
    spans, flows, _ = trace_of(tmp_path, *paths)
    threads = {own["thread"] for own in spans if own["process"] == f"b.h5: rank 0 on {SCRIPT}"}
    gpu = "GPU 0 (H100)"
    assert threads == {"host", gpu, f"{gpu}, copies", f"{gpu}, copies (2)", "deme 0"}
    assert len({own["pid"] for own in spans}) == 4 and len(flows) == 2 * 2 * 7


def test_a_trace_keeps_to_the_chosen_window(tmp_path):
    path = make_up(tmp_path / "out.h5", latency=1e-3)
    spans, flows, _ = trace_of(tmp_path, path, "--generations", "8:11", "--ranks", "1,3-9")
    assert {own["process"][8:14] for own in spans} == {"rank 1", "rank 3"}
    assert {own["generation"] for own in spans if own["name"] == "score"} == set(range(7, 13))
    assert {generation for generation, _, _ in donations(flows)} == {9}


def test_a_trace_that_would_be_too_large_says_where_it_stops(tmp_path, monkeypatch):
    monkeypatch.setattr(perfetto, "MOST_SPANS", 150)
    monkeypatch.setattr(perfetto, "MOST_FLOWS", 10)
    spans, flows, messages = trace_of(tmp_path, make_up(tmp_path / "out.h5"))
    assert len(spans) <= 150 and len(flows) == 10
    assert "before rank 2" in messages and "donations stop in generation 6" in messages


def test_an_arrow_runs_from_the_donor_s_end_to_the_receiver_s_next_start(tmp_path):
    """An epoch takes 3 ms, and a message 1 ms more."""
    path = make_up(tmp_path / "out.h5", [1, 1], edges=[1, 0], epochs=2, latency=1e-3)
    (axes,) = timeline_of(path)[0].axes
    rows = {own.get_text(): own.get_position()[1] for own in axes.texts}
    (arrow,) = axes.patches
    wanted = [[3e-3, rows["deme 1"]], [4e-3, rows["deme 0"]]]
    np.testing.assert_allclose(arrow.get_path().vertices[[0, -1]], wanted)


@pytest.mark.parametrize(
    "interval, choice, milliseconds",
    [
        (3, {}, 9),
        (120, {}, 42),
        (3, {"seconds": (0.01, 0.03)}, 20),
        (3, {"generations": (5, 7)}, 6),
    ],
)
def test_the_window_is_a_few_epochs_unless_one_is_chosen(tmp_path, interval, choice, milliseconds):
    with edited(make_up(tmp_path / "out.h5", [1, 1], epochs=60)) as file:
        set_key(file, "interval", interval)
    with open_result(tmp_path / "out.h5", "") as result:
        window = window_of(result, Choice(**choice))
    assert window.end - window.start == pytest.approx(milliseconds / 1000, rel=0.02)


def test_the_window_is_within_the_spans_that_every_rank_kept(tmp_path):
    with edited(make_up(tmp_path / "out.h5", [1, 1], epochs=60)) as file:
        spans = file["timeline"]
        kept = (spans["rank"][:] == 0) | (spans["generation"][:] <= 12)
        for key in ("rank", "kind", "start", "end", "generation", "deme", "on_device"):
            put(spans, key, spans[key][:][kept])
        spans["dropped"][1] = 1234
    with open_result(tmp_path / "out.h5", "") as result:
        assert window_of(result, Choice()).end < 0.0125
        assert "1,234 later spans" in timeline_caveats(result)[0]


def test_a_new_kind_of_span_is_drawn_by_its_name(tmp_path):
    with edited(make_up(tmp_path / "out.h5", [1])) as file:
        put(file, "timeline/kinds", ["compile", *KINDS[1:]])
    assert "compile" in texts_in(timeline_of(tmp_path / "out.h5")[0])


def test_too_many_donations_are_left_out_with_a_note(tmp_path):
    figure, notes = timeline_of(make_up(tmp_path / "out.h5", epochs=100), generations=(1, 300))
    assert not figure.axes[0].patches and "2,376 donations are too many" in notes
