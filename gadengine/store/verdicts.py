"""An analyst's verdicts: saved at once, by node id, for every run on the same data."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from gadengine.errors import InputError
from gadengine.graph import Graph, Ids
from gadengine.graph.labels import verdict_label
from gadengine.runs.teaching import as_verdicts

FORMAT_VERSION = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS verdicts (
    id INTEGER PRIMARY KEY, dataset TEXT NOT NULL, time TEXT NOT NULL,
    verdict TEXT NOT NULL, nodes TEXT NOT NULL, note TEXT NOT NULL
);
PRAGMA user_version = {FORMAT_VERSION};
"""


@dataclass(frozen=True)
class Verdicts:
    """A log in which the latest verdict on a node stands. ``Library.verdicts`` opens it.

    Example:
        >>> gadengine.Library().verdicts(gadengine.sample_graph()).log().empty
        True
    """

    path: Path
    graph: Graph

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
        verdict_label(verdict)
        if not (ids := self.graph.ids[self.graph.positions(nodes)].tolist()):
            raise InputError("A verdict needs at least one node.")
        now = datetime.now(UTC).isoformat(timespec="seconds")
        row = self.graph.fingerprint, now, verdict, json.dumps(ids), note
        with self._database() as database:
            database.execute("INSERT INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?)", row)

    def undo(self) -> None:
        """Take back the latest verdict on this data.

        Example:
            >>> verdicts = gadengine.Library().verdicts(gadengine.sample_graph())
            >>> verdicts.record("navy-yak-7", "confirmed")
            >>> verdicts.undo()
            >>> len(verdicts.log())
            0
        """
        with self._database() as database:
            latest = "SELECT max(id) FROM verdicts WHERE dataset = ?"
            database.execute(
                f"DELETE FROM verdicts WHERE id = ({latest})", [self.graph.fingerprint]
            )

    def log(self) -> pd.DataFrame:
        """Every verdict, oldest first; ``nodes`` is a list of ids.

        Example:
            >>> list(gadengine.Library().verdicts(gadengine.sample_graph()).log())
            ['time', 'verdict', 'nodes', 'note']
        """
        rows = []
        if self.path.exists():
            with self._database() as database:
                query = (
                    "SELECT time, verdict, nodes, note FROM verdicts WHERE dataset = ? ORDER BY id"
                )
                rows = database.execute(query, [self.graph.fingerprint]).fetchall()
        table = pd.DataFrame(rows, columns=["time", "verdict", "nodes", "note"])
        return table.assign(nodes=table["nodes"].map(json.loads))

    def standing(self) -> pd.DataFrame:
        """The verdict that stands on each reviewed ``node``.

        Example:
            >>> verdicts = gadengine.Library().verdicts(gadengine.sample_graph())
            >>> verdicts.record("navy-yak-7", "confirmed")
            >>> verdicts.record("navy-yak-7", "dismissed")
            >>> verdicts.standing()[["node", "verdict"]].to_numpy().tolist()
            [['navy-yak-7', 'dismissed']]
        """
        table = self.log().explode("nodes").rename(columns={"nodes": "node"})
        return table.drop_duplicates("node", keep="last", ignore_index=True).astype(str)

    def labels(self) -> np.ndarray:
        """1 for confirmed, 0 for dismissed and -1 for the rest, in the order of ``graph.ids``.

        Example:
            >>> verdicts = gadengine.Library().verdicts(gadengine.sample_graph())
            >>> verdicts.record("navy-yak-7", "confirmed")
            >>> verdicts.graph.ids[verdicts.labels() == 1].tolist()
            ['navy-yak-7']
        """
        return as_verdicts(self.graph, self.standing().set_index("node")["verdict"])

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path)) as database, database:
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > FORMAT_VERSION:
                    raise InputError(f"The verdicts are in format {version}. Upgrade gadengine.")
                if version == 0:
                    database.executescript(_SCHEMA)
                yield database
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"The verdicts cannot be read or saved: {error}.") from error
