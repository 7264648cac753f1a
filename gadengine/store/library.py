"""One user's saved runs and verdicts."""

import os
import re
import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from gadengine.errors import InputError
from gadengine.graph import Graph
from gadengine.io import as_graph
from gadengine.review.cases import case_states
from gadengine.runs.detection import detect
from gadengine.runs.run import Project, Run
from gadengine.store.database import database
from gadengine.store.projects import Placement, adopt, all_projects, join, place, with_cases
from gadengine.store.runs import MANIFEST, load_run, read_manifest, save_run
from gadengine.store.verdicts import Verdicts
from gadengine.wording import listing

_RUN_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")
_LONGEST_SAVE = 3600  # seconds
PLACED = "This continues the project", "This starts the project"
"""How the note on a run's project begins."""
_LISTED = [
    "run",
    "title",
    "created",
    "nodes",
    "edges",
    "detectors",
    "verdicts",
    "project",
    "period",
    "strong_leads",
    "seed",
]


def data_folder() -> Path:
    if home := os.environ.get("GADENGINE_HOME"):
        return Path(home)
    import platformdirs

    return platformdirs.user_data_path("gadengine", appauthor=False)


@dataclass(frozen=True)
class Library:
    """Projects, with their saved runs, cases and verdicts, as the dashboard shows them.

    Args:
        root: Their folder; by default, the user's data folder or ``$GADENGINE_HOME``.
        who: The name that verdicts are recorded under.

    Example:
        >>> gadengine.Library().runs().empty
        True
    """

    root: Path = field(default_factory=data_folder)
    who: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "root", Path(self.root))

    def detect(
        self,
        graph: Any,
        detectors: Any = None,
        *,
        project: str | None = None,
        informed: bool = True,
        **options: Any,
    ) -> Run:
        """``gadengine.detect`` within a project: its verdicts teach, and groups keep their cases.

        Args:
            graph: As for ``gadengine.detect``.
            detectors: Likewise.
            project: Its name. By default, the one that the graph continues, or else a new one.
            informed: Whether the project's verdicts count as labels.
            **options: The rest of ``gadengine.detect``'s, such as ``model``.

        Example:
            >>> library = gadengine.Library()
            >>> run = library.detect(gadengine.sample_graph(labels=False), project="cards")
            >>> library.verdicts(run).decide(1, "confirmed")
            >>> later = library.detect(gadengine.sample_graph(labels=False))
            >>> later.project.name, later.substructures()["status"][0]
            ('cards', 'confirmed')
        """
        graph = as_graph(graph)
        placed = self.placement(graph, project)
        if informed and (placed.project or project is None):
            options.setdefault("verdicts", Verdicts(self._path, graph, placed.project).labels())
        run = detect(graph, detectors, **options)
        try:
            run = self.filed(run, project)
        except InputError as error:  # a read-only home is no reason to lose the result
            return replace(run, notes=[*run.notes, f"{error} So this run is in no project."])
        return replace(run, notes=[_placed_in_words(run, placed), *run.notes])

    def can_learn(self, graph: Graph, project: str | None = None, informed: bool = True) -> bool:
        """Whether ``detect`` would have any label or verdict to learn from.

        Args:
            graph: As for ``detect``.
            project: Likewise.
            informed: Likewise.

        Example:
            >>> gadengine.Library().can_learn(gadengine.sample_graph(labels=False))
            False
        """
        if graph.labels is not None or not informed:
            return graph.labels is not None
        own = self.placement(graph, project).project
        return own is not None and bool((Verdicts(self._path, graph, own).labels() >= 0).any())

    def placement(self, graph: Graph, project: str | None = None) -> Placement:
        """The ``project`` that a graph would join, if any, and else the ``similar`` ones.

        Args:
            graph: The graph.
            project: A name that overrules the choice.

        Example:
            >>> gadengine.Library().placement(gadengine.sample_graph()).project is None
            True
        """
        self._file_older_runs()
        with database(self._path, write=False) as connection:
            return place(connection, graph, project)

    def filed(self, run: Run, project: str | None = None) -> Run:
        """The run with its project and its groups' cases. One that has them stays as it is.

        Args:
            run: The run.
            project: As for ``detect``.

        Example:
            >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
            >>> gadengine.Library().filed(run).project.name
            'Sample payment network'
        """
        own = run.project if project is None else None
        if own is None or "case" not in run.groups:
            return self._file(run, own or self.placement(run.graph, project).project, project)
        with database(self._path, write=False) as connection:
            known = own.key in [other.key for other in all_projects(connection)]
        if not known:
            with database(self._path) as connection:
                adopt(connection, run, own)
        return run

    def projects(self) -> pd.DataFrame:
        """A row for each project, with its counts of exports, cases and verdicts.

        Example:
            >>> list(gadengine.Library().projects())
            ['project', 'created', 'exports', 'cases', 'verdicts']
        """
        query = """SELECT name AS project, created,
            (SELECT count(*) FROM exports WHERE project = key) AS exports,
            (SELECT count(*) FROM cases WHERE project = key) AS cases,
            (SELECT count(*) FROM verdicts WHERE project = key AND taken_back IS NULL) AS verdicts
            FROM projects ORDER BY rowid DESC"""
        self._file_older_runs()
        with database(self._path, write=False) as connection:
            return pd.read_sql(query, connection)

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
        """File a run in its project, save it, and give its id.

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
            clear_unfinished(self.root, _LONGEST_SAVE)
        save_run(self.filed(run), self.root / "runs" / run_id)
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
        return self.filed(load_run(self.folder(run_id)))

    def delete(self, run_id: str) -> None:
        """Remove a run. Verdicts stay: they belong to the project, not to a run.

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
                rows.append(
                    manifest
                    | {"run": path.parent.name, "detectors": ", ".join(manifest["seconds"])}
                    | {name: manifest["settings"][name] for name in ("verdicts", "seed")}
                )
        return pd.DataFrame(rows, columns=_LISTED).sort_values(
            "created", ascending=False, kind="stable", ignore_index=True
        )

    def verdicts(self, subject: Run | Graph) -> Verdicts:
        """The verdicts of a project, whichever of its runs they were given in.

        Args:
            subject: A run, or a graph of that project. To decide cases it must be a run.

        Example:
            >>> verdicts = gadengine.Library().verdicts(gadengine.sample_graph())
            >>> verdicts.record("navy-yak-7", "dismissed")
            >>> len(gadengine.Library().verdicts(gadengine.sample_graph()).log())
            1
        """
        if isinstance(subject, Graph):
            return Verdicts(self._path, subject, self.placement(subject).project, None, self.who)
        run = self.filed(subject)
        return Verdicts(self._path, run.graph, run.project, run, self.who)

    @property
    def _path(self) -> Path:
        return self.root / "verdicts.sqlite"

    def _file(self, run: Run, project: Project | None, name: str | None = None) -> Run:
        with database(self._path) as connection:
            project = (
                project or place(connection, run.graph, name).project
            )  # another may have started it
            run = with_cases(connection, run, join(connection, run.graph, project, name))
        states = case_states(run, Verdicts(self._path, run.graph, run.project).log())
        return replace(run, groups=run.groups.assign(**states))

    def _file_older_runs(self) -> None:
        """Runs from before projects are filed once, oldest first, with their verdicts."""
        with database(self._path, write=False) as connection:
            done = {run for (run,) in connection.execute("SELECT run FROM older_runs")}
        for folder in (*self.root.glob("samples/*"), *sorted(self.root.glob("runs/*"))):
            with suppress(InputError):  # a damaged run holds up no other
                if folder.name not in done and read_manifest(folder)["format_version"] < 3:
                    self._file(load_run(folder), None)
                    with database(self._path) as connection:
                        connection.execute(
                            "INSERT OR IGNORE INTO older_runs VALUES (?)", [folder.name]
                        )


def clear_unfinished(root: Path, older_than: float) -> None:
    """What saves left behind when they were killed, so many seconds ago or more."""
    for data in root.glob("runs/*/data-*"):
        is_bare = _RUN_ID.fullmatch(data.parent.name) and list(data.parent.iterdir()) == [data]
        if is_bare and time.time() - data.stat().st_mtime >= older_than:
            shutil.rmtree(data.parent)


def _placed_in_words(run: Run, placed: Placement) -> str:
    name = run.project.name if run.project else ""
    if placed.project is not None:
        own = run.groups[run.groups["detector"] == run.proposer()]["change"].value_counts()
        tally = ", ".join(
            f"{own.get(change, 0):,} {change}" for change in ("new", "changed", "same")
        )
        return f"{PLACED[0]} {name!r}. Its cases: {tally}."
    similar = listing([*map(repr, placed.similar[:3])])
    offer = f" It shares ids with {similar}; to continue that, set --project."
    return f"{PLACED[1]} {name!r}.{offer * bool(placed.similar)}"
