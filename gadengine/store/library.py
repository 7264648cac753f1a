"""One user's saved runs and verdicts."""

import os
import re
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from gadengine.errors import InputError
from gadengine.graph import Graph
from gadengine.runs.run import Run
from gadengine.store.runs import MANIFEST, load_run, read_manifest, save_run
from gadengine.store.verdicts import Verdicts

_RUN_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")


def data_folder() -> Path:
    if home := os.environ.get("GADENGINE_HOME"):
        return Path(home)
    import platformdirs

    return platformdirs.user_data_path("gadengine", appauthor=False)


@dataclass(frozen=True)
class Library:
    """The saved runs and verdicts that the dashboard shows.

    Args:
        root: Their folder; by default, the user's data folder or ``$GADENGINE_HOME``.

    Example:
        >>> gadengine.Library().runs().empty
        True
    """

    root: Path = field(default_factory=data_folder)

    def __post_init__(self) -> None:
        object.__setattr__(self, "root", Path(self.root))

    def folder(self, run_id: str) -> Path:
        """Where a run is kept. An id is never a path, so nothing outside can be named.

        Args:
            run_id: As ``save`` and ``runs`` give it.

        Example:
            >>> library = gadengine.Library()
            >>> run_id = library.save(gadengine.detect(gadengine.sample_graph(labels=False)))
            >>> (library.folder(run_id) / "scores.csv").exists()
            True
        """
        folder = self.root / "runs" / run_id
        if not (_RUN_ID.fullmatch(run_id) and (folder / MANIFEST).exists()):
            raise InputError("There is no such saved run here.")
        return folder

    def save(self, run: Run) -> str:
        """Save a run, and give its id.

        Args:
            run: The run.

        Example:
            >>> library = gadengine.Library()
            >>> run_id = library.save(gadengine.detect(gadengine.sample_graph(labels=False)))
            >>> library.runs()["run"].tolist() == [run_id]
            True
        """
        run_id = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        with suppress(OSError):  # save_run says what is wrong
            self.root.mkdir(0o700, parents=True, exist_ok=True)
        save_run(run, self.root / "runs" / run_id)
        return run_id

    def load(self, run_id: str) -> Run:
        """Open a saved run.

        Args:
            run_id: As ``save`` and ``runs`` give it.

        Example:
            >>> library = gadengine.Library()
            >>> run_id = library.save(gadengine.detect(gadengine.sample_graph(labels=False)))
            >>> len(library.load(run_id).graph)
            2500
        """
        return load_run(self.folder(run_id))

    def delete(self, run_id: str) -> None:
        """Remove a run. Verdicts stay: they belong to the data, not to a run.

        Args:
            run_id: As ``save`` and ``runs`` give it.

        Example:
            >>> library = gadengine.Library()
            >>> library.delete(library.save(gadengine.detect(gadengine.sample_graph(labels=False))))
            >>> library.runs().empty
            True
        """
        shutil.rmtree(self.folder(run_id))

    def runs(self) -> pd.DataFrame:
        """A row for each saved run, newest first.

        Example:
            >>> list(gadengine.Library().runs())[:3]
            ['run', 'title', 'created']
        """
        rows = []
        for path in sorted(self.root.glob(f"runs/*/{MANIFEST}"), reverse=True):
            with suppress(InputError):
                manifest = read_manifest(path.parent)
                facts = (manifest[key] for key in ("title", "created", "nodes", "edges"))
                rows.append(
                    (
                        path.parent.name,
                        *facts,
                        ", ".join(manifest["seconds"]),
                        manifest["settings"]["verdicts"],
                    )
                )
        return pd.DataFrame(
            rows, columns=["run", "title", "created", "nodes", "edges", "detectors", "verdicts"]
        )

    def verdicts(self, graph: Graph) -> Verdicts:
        """The verdicts on a graph, whichever run they were given in.

        Args:
            graph: The graph.

        Example:
            >>> verdicts = gadengine.Library().verdicts(gadengine.sample_graph())
            >>> verdicts.record("navy-yak-7", "dismissed")
            >>> len(gadengine.Library().verdicts(gadengine.sample_graph()).log())
            1
        """
        return Verdicts(self.root / "verdicts.sqlite", graph)
