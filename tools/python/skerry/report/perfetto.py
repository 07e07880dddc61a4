"""Timelines in the JSON form of Chrome's trace events, which Perfetto opens.

A rank is a process. Its threads are its host, its GPU's work and copies, and each of its demes.
Rank 0 also has one for each worker of a slow problem.
"""

import json
from collections.abc import Iterator
from itertools import count
from typing import Any, BinaryIO

import numpy as np

from ..reader.datasets import Array
from ..reader.file import ResultFile
from ..reader.timeline import advances_in
from .caveats import clocks, roles, timeline_caveats
from .donations import transfers
from .window import Choice, Window

# About 150 MB for a result, which a browser can still load.
MOST_SPANS, MOST_FLOWS = 1_000_000, 200_000
HOST, GPU, COPIES, FIRST_DEME = range(4)
Places = dict[tuple[int, int], dict[str, int]]  # by rank and deme


def nanoseconds(seconds: Array) -> list[int]:
    """Whole, so that rounding cannot make neighbours overlap."""
    return list(np.rint(np.maximum(seconds, 0) * 1e9).astype(np.int64).tolist())


def lane_for(lanes: list[list[int]], start: int, end: int) -> int:
    """The first lane in which a span nests; each is a stack of the ends of its open spans. Spans
    must come in order of their starts, the longest first."""
    for number in count():
        if number == len(lanes):
            lanes.append([])
        stack = lanes[number]
        while stack and stack[-1] <= start:
            stack.pop()
        if not stack or end <= stack[-1]:
            break
    stack.append(end)
    return number


class Trace:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._separator = file, b"\n"
        self._ids = count(1)  # of processes, threads and flows
        self._notes: dict[str, str] = {}
        file.write(b'{"displayTimeUnit":"ms","traceEvents":[')

    def close(self) -> None:
        self._file.write(b'\n],"otherData":' + json.dumps(self._notes).encode() + b"}\n")

    def _emit(self, **event: Any) -> None:
        self._file.write(self._separator + json.dumps(event, separators=(",", ":")).encode())
        self._separator = b",\n"

    def _name(self, what: str, name: str, order: int, **place: int) -> None:
        self._emit(ph="M", name=f"{what}_name", args={"name": name}, **place)
        self._emit(ph="M", name=f"{what}_sort_index", args={"sort_index": order}, **place)

    def add(self, result: ResultFile, choice: Choice, window: Window) -> Iterator[str]:
        """All of a result's timeline that the user's choice allows. Yields what had to be cut."""
        timeline, islands = result.timed
        self._notes[result.label] = " ".join(
            [clocks(result), *timeline_caveats(result), *roles(result)]
        )
        advances, room = [], MOST_SPANS
        places: Places = {}
        for rank in choice.ranks_among(timeline.ranks):
            spans = timeline.spans([rank])
            spans = window.within(spans) if choice.seconds or choice.generations else spans
            if (room := room - len(spans)) < 0:
                yield f"the trace is full, and stops before rank {rank}"
                break
            places |= self._add_rank(result, rank, spans)
            advances.append(advances_in(spans))
        if advances and timeline.total("receive").any():
            demes = np.array([deme for _, deme in places], int)
            edges = islands.edges_between(demes, demes)[: MOST_FLOWS + 1]
            yield from self._add_flows(np.concatenate(advances), edges, result.interval, places)

    def _add_rank(self, result: ResultFile, rank: int, spans: Array) -> Places:
        """Gives the process and the thread of each deme."""
        timeline, islands = result.timed
        pid = next(self._ids)
        self._name("process", f"{result.label}: rank {rank} on {islands.hosts[rank]}", pid, pid=pid)
        engine = islands.engines[rank]
        names = ["host" if islands.gpus[rank] else engine, engine, f"{engine}, copies"]
        device = np.where(timeline.is_kind(spans, "copy"), COPIES, GPU)
        tracks = np.where(spans["on_device"], device, HOST)
        tracks = np.where(spans["deme"] >= 0, FIRST_DEME + spans["deme"], tracks)
        last_deme = FIRST_DEME + islands.demes - 1
        tracks = np.where(spans["worker"] > 0, last_deme + spans["worker"], tracks)
        starts = nanoseconds(spans["start"])
        ends = nanoseconds(np.maximum(spans["end"], spans["start"]))
        columns = (
            tracks.tolist(),
            starts,
            ends,
            spans["kind"].tolist(),
            spans["generation"].tolist(),
            spans["deme"].tolist(),
        )
        lanes: dict[int, list[list[int]]] = {}
        threads: dict[tuple[int, int], int] = {}
        for track, start, end, kind, generation, deme in sorted(
            zip(*columns, strict=True), key=lambda span: (span[0], span[1], -span[2])
        ):
            lane = lane_for(lanes.setdefault(track, []), start, end)
            if (track, lane) not in threads:
                tid = threads[track, lane] = next(self._ids)
                name = names[track] if track < FIRST_DEME else f"deme {deme}"
                name = f"worker {track - last_deme}" if track > last_deme else name
                self._name("thread", name + f" ({lane + 1})" * bool(lane), tid, pid=pid, tid=tid)
            self._emit(
                ph="X",
                name=timeline.kinds[kind],
                cat="skerry",
                pid=pid,
                tid=threads[track, lane],
                ts=start / 1000,
                dur=(end - start) / 1000,
                args={"generation": generation} | ({"deme": deme} if track > last_deme else {}),
            )
        return {
            (rank, track - FIRST_DEME): {"pid": pid, "tid": tid}
            for (track, lane), tid in threads.items()
            if FIRST_DEME <= track <= last_deme and lane == 0
        }

    def _add_flows(
        self, advances: Array, edges: Array, interval: int, places: Places
    ) -> Iterator[str]:
        """A flow binds to the spans that enclose its ends, so those lie just inside them."""
        room = MOST_FLOWS
        for transfer in transfers(advances, edges, interval):
            donors, receivers = transfer.donors[:room], transfer.receivers[:room]
            leaves = np.maximum(donors["end"] - 2e-9, donors["start"])
            # Within the clocks' error a donation may seem to arrive early, and no flow can.
            arrives = np.maximum(receivers["start"] + 2e-9, leaves + 2e-9)
            ends = (donors[["rank", "deme"]].tolist(), receivers[["rank", "deme"]].tolist())
            times = (nanoseconds(leaves), nanoseconds(arrives), nanoseconds(receivers["end"]))
            for donor, receiver, left, arrived, latest in zip(*ends, *times, strict=True):
                if arrived < latest:
                    flow = {"name": "donation", "cat": "donation", "id": next(self._ids)}
                    self._emit(ph="s", ts=left / 1000, **flow, **places[donor])
                    self._emit(ph="f", bp="e", ts=arrived / 1000, **flow, **places[receiver])
            if (room := room - len(transfer.donors)) < 0:
                yield f"the trace's donations stop in generation {transfer.generation}"
                return
