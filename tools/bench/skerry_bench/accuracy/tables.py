"""Real tables, with rows held out: Skerry and its peers."""

import csv
import gzip
import json
import math
import os
import time
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from .program import Array, Point, fit, least_squares, scores

MOST_NODES, MOST_TRAINING_ROWS = 64, 10_000
CORES = len(os.sched_getaffinity(0))
OPERON = {
    "allowed_symbols": "add,sub,mul,div,square,sqrt,exp,log,sin,cos,tanh,constant,variable",
    "objectives": ["r2", "length"],
    "max_length": 36,
    "max_depth": 20,
    "optimizer_iterations": 3,
    "generations": 10**9,
    "max_evaluations": 10**15,
}


def split_by_quarter(folder: Path, table: str, quarter: int) -> tuple[list[str], Array, Array]:
    """A table of numbers with a header, with its target moved to the end."""
    name, _, target = table.rpartition(":")
    path = Path(name) if Path(name).is_file() else folder / "regression" / name
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    header, *cells = csv.reader(filter(None, lines), delimiter=";" if ";" in lines[0] else ",")
    header = [each.strip() for each in header]
    order = sorted(range(len(header)), key=lambda column: column == header.index(target))
    rows = np.array(cells, dtype=float)[:, order]
    held = np.arange(len(rows)) % 4 == quarter - 1
    return [header[column] for column in order], rows[~held], rows[held]


def read_tsv(path: Path) -> tuple[list[str], Array]:
    """Numbers under a header, without the rows that lack one."""
    data = path.read_bytes()
    header, *lines = (gzip.decompress(data) if path.suffix == ".gz" else data).decode().splitlines()
    rows = np.genfromtxt(lines, delimiter="\t")
    return header.split("\t"), rows[~np.isnan(rows).any(axis=1)]


def pmlb_names(folder: Path) -> list[str]:
    return sorted(path.name.removesuffix(".tsv.gz") for path in folder.glob("pmlb/*.tsv.gz"))


def split(folder: Path, point: Point) -> tuple[list[str], Array, Array]:
    """PMLB's tables are split at random by the seed, in SRBench's shares."""
    if "quarter" in point:
        return split_by_quarter(folder, point["name"], point["quarter"])
    names, rows = read_tsv(folder / "pmlb" / f"{point['name']}.tsv.gz")
    rows = np.random.default_rng(point["seed"]).permutation(rows)
    train, test = np.split(rows, [len(rows) * 3 // 4])
    return [f"x{i}" for i in range(len(names) - 1)] + ["y"], train[:MOST_TRAINING_ROWS], test


def run_skerry(options: Any, point: Point) -> Point:
    names, train, test = split(options.data, point)
    figures, (predict,) = fit(options, point, names, train)
    return figures | scores(predict, train, test)


def run_boosting(options: Any, point: Point) -> Point:
    """Leaves may be smaller on a small table, which would otherwise get hardly a split."""
    from sklearn.ensemble import HistGradientBoostingRegressor
    from threadpoolctl import threadpool_limits

    _, train, test = split(options.data, point)
    model = HistGradientBoostingRegressor(
        max_iter=500,
        learning_rate=0.05,
        min_samples_leaf=int(np.clip(len(train) // 20, 3, 20)),
        early_stopping=True,
        validation_fraction=0.15,
        n_iter_no_change=20,
        random_state=point["seed"],
    )
    with threadpool_limits(point["threads"] or CORES):
        model.fit(train[:, :-1], train[:, -1])
        return scores(lambda rows: model.predict(rows[:, :-1]), train, test)


def printed_size(tree: Any) -> int:
    """As Skerry counts: a variable with a weight is a product of two leaves."""
    return sum(
        (3 if node.IsVariable and node.Value != 1 else max(node.Arity - 1, 1))
        for node in tree.Nodes
    )


def run_operon(options: Any, point: Point) -> Point:
    from pyoperon.sklearn import SymbolicRegressor

    _, train, test = split(options.data, point)
    # This helps Operon and costs it no nodes: the factors fold into its weights and its scaling.
    scales = np.sqrt(np.mean(train[:, :-1] ** 2, axis=0))
    scales[scales == 0] = 1
    X, y = train[:, :-1] / scales, train[:, -1]
    settings = OPERON | {
        key: json.loads(value) for key, value in (s.split("=") for s in point["set"])
    }
    settings |= {"n_threads": point["threads"] or CORES, "random_state": point["seed"]}
    search = SymbolicRegressor(**settings, max_time=math.ceil(point["seconds"]))
    start, busy = time.perf_counter(), time.process_time()
    search.fit(X, (y - y.mean()) / y.std())
    wall, busy = time.perf_counter() - start, time.process_time() - busy
    # The front's trees have their scaling, and the others need four nodes for it.
    trees = [(each["tree"], 0) for each in search.pareto_front_]
    trees += [(each.Genotype, 4) for each in search.individuals_]
    candidates = []
    for tree, extra in trees:
        size, values = printed_size(tree) + extra, search.evaluate_model(tree, X).astype(float)
        if size <= MOST_NODES and np.isfinite(values).all():
            line = least_squares(values, y)
            candidates.append((np.sum((line[0] + line[1] * values - y) ** 2), size, line, tree))
    _, size, line, best = min(candidates, key=lambda each: each[:2])

    def predict(rows: Array) -> Array:
        return np.asarray(line[0] + line[1] * search.evaluate_model(best, rows[:, :-1] / scales))

    return scores(predict, train, test) | {
        "size": size,
        "wall": round(wall, 2),
        "busy_cores": round(busy / wall, 1),
        "generations": search.stats_["generations"],
        "command": f"pyoperon {metadata.version('pyoperon')}: {settings}",
    }
