"""An analyst's verdicts: saved at once, by node id, for every run of a project."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

import numpy as np
import pandas as pd

from gadengine.errors import InputError
from gadengine.graph import UNKNOWN, Graph, Ids
from gadengine.graph.labels import VERDICTS, verdict_label
from gadengine.review.cases import snapshots
from gadengine.runs.run import Project, Run, member_positions
from gadengine.store.database import database, now
from gadengine.store.projects import join, place

_COLUMNS = ["time", "verdict", "nodes", "note", "who", "case", "entry", "seen", "taken_back"]


@dataclass(frozen=True)
class Verdicts:
    """A project's log, which is only ever added to. ``Library.verdicts`` opens it.

    Example:
        >>> gadengine.Library().verdicts(gadengine.sample_graph()).log().empty
        True
    """

    path: Path
    graph: Graph
    project: Project | None = None
    """None for the one that the graph continues or starts."""
    run: Run | None = None
    who: str = ""

    def record(self, nodes: Ids, verdict: str, note: str = "") -> None:
        """Confirm or dismiss nodes. The verdict is saved at once.

        Args:
            nodes: One id or several. A number stands for its digits, never for a position.
            verdict: ``confirmed`` or ``dismissed``.
            note: Anything to keep with it.

        Example:
            >>> verdicts = gadengine.Library().verdicts(gadengine.sample_graph())
            >>> verdicts.record(["navy-yak-7", "fir-salon-11"], "confirmed", "one card for both")
            >>> verdicts.log()["nodes"].tolist()
            [['navy-yak-7', 'fir-salon-11']]
        """
        if not (ids := self.graph.ids[self.graph.positions(nodes)].tolist()):
            raise InputError("A verdict needs at least one node.")
        self._add(verdict, ids, note, None, None)

    def decide(self, substructure: int, verdict: str, note: str = "") -> None:
        """Confirm or dismiss a group's case, with the members that it has in this run.

        Args:
            substructure: The group's number in the run that these verdicts were opened with.
            verdict: ``confirmed`` or ``dismissed``.
            note: Anything to keep with it.

        Example:
            >>> library = gadengine.Library()
            >>> verdicts = library.verdicts(library.detect(gadengine.sample_graph(labels=False)))
            >>> verdicts.decide(1, "confirmed", "reported")
            >>> verdicts.log()[["case", "note"]].to_numpy().tolist()
            [[1, 'reported']]
        """
        if self.run is None:
            raise InputError("To decide a case, open the verdicts with its run, not its graph.")
        member_positions(self.run, substructure)
        members, *seen = snapshots(self.run)[substructure - 1]
        case = int(self.run.groups["case"].iloc[substructure - 1])
        self._add(verdict, members, note, case, json.dumps(seen))

    def undo(self, entry: int | None = None) -> None:
        """Take back a verdict. It stays in the history.

        Args:
            entry: Its number in ``log``; by default, the latest.

        Example:
            >>> verdicts = gadengine.Library().verdicts(gadengine.sample_graph())
            >>> verdicts.record("navy-yak-7", "confirmed")
            >>> verdicts.undo()
            >>> len(verdicts.log()), len(verdicts.history())
            (0, 1)
        """
        if entry is not None and entry not in self.history()["entry"].tolist():
            raise InputError(f"This project has no verdict {entry}.")
        for number in self.log()["entry"].tolist()[-1:] if entry is None else [entry]:
            with database(self.path) as connection:
                update = "UPDATE verdicts SET taken_back = ? WHERE id = ? AND taken_back IS NULL"
                connection.execute(update, (now(), int(number)))

    def history(self) -> pd.DataFrame:
        """As ``log``, with the verdicts that were taken back, and when.

        Example:
            >>> list(gadengine.Library().verdicts(gadengine.sample_graph()).history())[-1]
            'taken_back'
        """
        with database(self.path, write=False) as connection:
            return self._history(connection, self.project or place(connection, self.graph).project)

    def log(self) -> pd.DataFrame:
        """Every verdict, oldest first; ``nodes`` is a list of ids.

        Example:
            >>> list(gadengine.Library().verdicts(gadengine.sample_graph()).log())[:7]
            ['time', 'verdict', 'nodes', 'note', 'who', 'case', 'entry']
        """
        return _live(self.history())

    def standing(self) -> pd.DataFrame:
        """The verdict that stands on each reviewed ``node``, with every note on it.

        The latest stands, except that dismissing one case clears no one who was confirmed in
        another, or alone.

        Example:
            >>> verdicts = gadengine.Library().verdicts(gadengine.sample_graph())
            >>> verdicts.record("navy-yak-7", "confirmed")
            >>> verdicts.record("navy-yak-7", "dismissed")
            >>> verdicts.standing()[["node", "verdict"]].to_numpy().tolist()
            [['navy-yak-7', 'dismissed']]
        """
        said: dict[str, dict[int, str]] = {}
        notes: dict[str, dict[str, None]] = {}
        times = {}
        for entry in self.log().fillna({"case": 0}).itertuples():
            for node in entry.nodes:
                said[node] = (said.get(node, {}) if entry.case else {}) | {
                    entry.case: entry.verdict
                }
                notes.setdefault(node, {})[entry.note], times[node] = None, entry.time
        rows = [
            (
                times[node],
                "confirmed" if "confirmed" in own.values() else "dismissed",
                node,
                " | ".join(filter(None, notes[node])),
            )
            for node, own in said.items()
        ]
        return pd.DataFrame(rows, columns=["time", "verdict", "node", "note"], dtype=str)

    def labels(self) -> np.ndarray:
        """1 for confirmed, 0 for dismissed and -1 for the rest, in the order of ``graph.ids``.

        Example:
            >>> verdicts = gadengine.Library().verdicts(gadengine.sample_graph())
            >>> verdicts.record("navy-yak-7", "confirmed")
            >>> verdicts.graph.ids[verdicts.labels() == 1].tolist()
            ['navy-yak-7']
        """
        standing, labels = self.standing(), np.full(len(self.graph), UNKNOWN, np.int8)
        for verdict, nodes in standing.groupby("verdict")["node"]:
            labels[self.graph.ids.isin(nodes)] = VERDICTS[verdict]
        return labels

    def _history(self, connection: Connection, project: Project | None) -> pd.DataFrame:
        query = """SELECT time, verdict, nodes, note, who, "case", id, seen, taken_back
            FROM verdicts WHERE project = ? OR (project IS NULL AND dataset = ?) ORDER BY id"""
        unfiled = "" if self.graph.planted else self.graph.fingerprint
        rows = connection.execute(query, (project and project.key, unfiled)).fetchall()
        rows = [
            (*row[:2], json.loads(row[2]), *row[3:7], json.loads(row[7] or "[]"), row[8])
            for row in rows
        ]
        return pd.DataFrame(rows, columns=_COLUMNS).astype({"case": "Int64"})

    def _add(
        self, verdict: str, ids: list[str], note: str, case: int | None, seen: str | None
    ) -> None:
        verdict_label(verdict)
        with database(self.path) as connection:
            project = join(
                connection, self.graph, self.project or place(connection, self.graph).project
            )
            # The same again, as from a double click, is no second verdict.
            for last in _live(self._history(connection, project)).tail(1).itertuples():
                if (last.verdict, last.nodes, last.seen) == (
                    verdict,
                    ids,
                    json.loads(seen or "[]"),
                ) and note in ("", last.note):
                    return
            values = (
                self.graph.fingerprint,
                now(),
                verdict,
                json.dumps(ids),
                note,
                project.key,
                case,
                seen,
                self.who,
            )
            connection.execute(
                "INSERT INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)", values
            )


def _live(history: pd.DataFrame) -> pd.DataFrame:
    return history[history["taken_back"].isna()].drop(columns="taken_back").reset_index(drop=True)
