"""What a bench found, and what can fairly be said of it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gadengine.errors import InputError
from gadengine.experiments.bench import statistics, tables
from gadengine.experiments.bench.journal import CURVES, PLACE, ROWS, curves_file, read_rows
from gadengine.experiments.bench.measures import TRIVIAL, TRIVIAL_BASELINES
from gadengine.wording import listing

SOLVED = 0.9  # the AUC
_ALONE = {
    "degree": "degree alone",
    "norm": "the norm of the attributes alone",
    "degree and norm": "the larger rank of degree and attribute norm",
}


@dataclass(frozen=True, eq=False)
class Results:
    """A bench's ``rows``, one for each graph, detector, split and seed, and their ``curves``.

    Example:
        >>> list(gadengine.bench(gadengine.sample_graph(), "rings", seeds=1).rows)[:7]
        ['graph', 'detector', 'seed', 'auc', 'ap', 'seconds', 'error']
    """

    rows: pd.DataFrame
    curves: pd.DataFrame
    """Each row's points ``x`` and ``y``, by ``curve``: roc, pr, and precision against K."""

    def summary(self, against: str | None = None) -> pd.DataFrame:
        """By graph and detector: each metric's mean, spread, rank and paired difference.

        Args:
            against: The detector that differences are taken from; by default, the first to finish.

        Example:
            >>> results = gadengine.bench(gadengine.sample_graph(), ["rings"], seeds=1)
            >>> results.summary().set_index("detector")["auc_rank"].to_dict()
            {'rings': 1.0, 'trivial baseline': 2.0}
        """
        return statistics.summary(self.rows, self._reference(against))

    def warnings(self) -> list[str]:
        """Where a trivial baseline solves a graph or leads on it, and what else limits the table.

        Example:
            >>> import networkx as nx
            >>> gadengine.bench(nx.path_graph(900), "rings", seeds=1).warnings()[0][-66:]
            'degree alone has an AUC of 1.00, so a high AUC there shows little.'
        """
        sentences = [*_solved(self.rows), *_behind(self.summary())]
        tried = self.rows.groupby("detector", sort=False)["tuned"].max()
        if tried.any() and (untuned := [n for n in self.detectors if tried[n] <= 1]):
            sentences.append(f"With no other settings to fit, {listing(untuned)} ran untuned.")
        return sentences

    def table(self, form: str = "md", against: str | None = None) -> str:
        """The fair table with its warnings, or as CSV the numbers of ``summary``.

        Args:
            form: ``md`` for Markdown, ``tex`` for LaTeX with booktabs, ``csv`` or ``txt``.
            against: As for ``summary``.

        Example:
            >>> results = gadengine.bench(gadengine.sample_graph(), ["rings"], seeds=1)
            >>> "toprule" in results.table("tex")
            True
        """
        tables.check_form(form)
        return tables.written(
            self.summary(against), self._reference(against), self.warnings(), form
        )

    def mean_curves(self, graph: str, curve: str = "roc") -> pd.DataFrame:
        """A column for each detector and baseline, averaged over seeds and splits, indexed by x.

        Args:
            graph: As the rows name it.
            curve: ``roc``, ``pr``, or ``precision`` against K.

        Example:
            >>> results = gadengine.bench({"sample": gadengine.sample_graph()}, "rings", seeds=1)
            >>> results.mean_curves("sample").shape
            (101, 4)
        """
        if graph not in (graphs := self.rows["graph"].unique().tolist()):
            raise InputError(f"This bench has no graph {graph!r}. It has {listing(graphs)}.")
        if curve.partition(":")[0] not in ("roc", "pr", "precision"):
            raise InputError(f"There is no curve {curve!r}. Choose from roc, pr and precision.")
        points = self.curves[(self.curves["graph"] == graph) & (self.curves["curve"] == curve)]
        return points.pivot_table("y", "x", "detector", sort=False).sort_index()

    @property
    def detectors(self) -> list[str]:
        return [name for name in self.rows["detector"].unique() if name not in TRIVIAL_BASELINES]

    @property
    def reference(self) -> str:
        """What differences are taken from, unless another is named."""
        finished = set(self.rows.dropna(subset="auc")["detector"])
        return next((name for name in self.detectors if name in finished), TRIVIAL)

    def _reference(self, against: str | None) -> str:
        if against not in (None, TRIVIAL, *self.detectors):
            raise InputError(f"This bench has no {against!r}. It has {listing(self.detectors)}.")
        return against or self.reference


def _solved(rows: pd.DataFrame) -> Iterator[str]:
    solved: dict[str, dict[str, str]] = {}
    for graph, own in rows[rows["detector"].isin(TRIVIAL_BASELINES)].groupby("graph", sort=False):
        auc = own.groupby("detector")["auc"].mean()
        if (either_way := (auc - 0.5).abs() + 0.5).max() >= SOLVED:
            name = str(either_way.idxmax())
            how = _ALONE[name] + ", upside down," * bool(auc[name] < 0.5)
            solved.setdefault(how, {})[str(graph)] = f"{either_way[name]:.2f}"
    for how, graphs in solved.items():
        span = " to ".join(dict.fromkeys([min(graphs.values()), max(graphs.values())]))
        finding = f"On {listing([*graphs])}, {how} has an AUC of {span}"
        yield f"{finding}, so a high AUC there shows little."


def _behind(summary: pd.DataFrame) -> Iterator[str]:
    lines = summary[summary["graph"] != statistics.ALL_GRAPHS]
    lines = lines.merge(lines[lines["detector"] == TRIVIAL], on="graph", suffixes=("", "_trivial"))
    behind = lines.query("auc <= auc_trivial and ap <= ap_trivial and detector != @TRIVIAL")
    for name, own in behind.groupby("detector", sort=False):
        yield f"On {listing([*own['graph']])}, {name} does no better than the {TRIVIAL}."


def results_of(rows: pd.DataFrame, points: pd.DataFrame) -> Results:
    points = points.drop_duplicates(["trial", "curve", "x"])
    return Results(rows, rows[[*PLACE, "trial"]].merge(points).drop(columns="trial"))


def load_bench(path: str | os.PathLike[str]) -> Results:
    """All that a bench has written to a file so far.

    Args:
        path: Its ``out``.

    Example:
        >>> _ = gadengine.bench(gadengine.sample_graph(), "rings", seeds=1, out="bench.csv")
        >>> gadengine.load_bench("bench.csv").detectors
        ['rings']
    """
    rows, points = read_rows(Path(path), ROWS), read_rows(curves_file(Path(path)), CURVES)
    if rows is None:
        raise InputError(f"{path} is no file that a bench wrote.")
    return results_of(rows, pd.DataFrame(columns=[*CURVES]) if points is None else points)
