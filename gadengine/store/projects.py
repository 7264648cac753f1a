"""Projects: which one an export belongs to, and which cases its groups continue."""

import json
import secrets
import zlib
from dataclasses import replace
from itertools import count
from sqlite3 import Connection
from typing import Any, NamedTuple

import numpy as np

from gadengine.errors import InputError
from gadengine.graph import Graph, labels_of
from gadengine.graph.kinship import Kinship, Sketch
from gadengine.review.cases import Snapshot, changes, matched, snapshots
from gadengine.runs.run import Project, Run
from gadengine.store.database import now

_LONGEST_NAME = 100


class Placement(NamedTuple):
    project: Project | None
    """None where the export starts one."""
    similar: list[str]
    """Projects with many of its ids, which it does not clearly continue."""


def dataset_of(graph: Graph) -> str:
    """A planted copy is other data, even where only its attributes were changed."""
    if not graph.planted:
        return graph.fingerprint
    return f"{graph.fingerprint}-planted-{zlib.crc32(labels_of(graph).tobytes()):x}"


def all_projects(database: Connection) -> list[Project]:
    return [
        Project(*row) for row in database.execute("SELECT name, key FROM projects ORDER BY rowid")
    ]


def place(database: Connection, graph: Graph, name: str | None = None) -> Placement:
    projects = {project.key: project for project in all_projects(database)}
    if name is not None:
        named = (p for p in projects.values() if p.name.casefold() == _checked(name).casefold())
        if (project := next(named, None)) is None or not graph.planted:
            return Placement(project, [])
    query = "SELECT project, dataset, ids, links FROM exports ORDER BY time DESC, rowid DESC"
    exports, dataset = database.execute(query).fetchall(), dataset_of(graph)
    if same := [key for key, other, *_ in exports if other == dataset]:
        return Placement(projects[same[0]], [])
    sketches = [
        (projects[key], Sketch(*(np.frombuffer(blob, "<u8") for blob in blobs)))
        for key, _, *blobs in exports
        if blobs[0] is not None and not graph.planted
    ]
    if not sketches:
        return Placement(None, [])
    kinship = graph.memo["kinship"] = graph.memo.get("kinship") or Kinship(graph)
    strengths = [kinship.strength(sketch) for _, sketch in sketches]
    if max(strengths):
        return Placement(sketches[int(np.argmax(strengths))][0], [])
    return Placement(
        None, list({p.name: 0 for p, sketch in sketches if kinship.shares_ids(sketch)})
    )


def join(
    database: Connection, graph: Graph, project: Project | None, name: str | None = None
) -> Project:
    """Add an export to a project, or start one with it."""
    name = project.name if project else _checked(name or graph.title[:80].strip() or "project")
    name = _free_name(database, name)
    project = project or Project(name, secrets.token_hex(8))
    database.execute("INSERT OR IGNORE INTO projects VALUES (?, ?, ?)", (project.key, name, now()))
    export = {"project": project.key, "dataset": dataset_of(graph), "time": now()}
    seen_again = "UPDATE exports SET time = :time WHERE project = :project AND dataset = :dataset"
    if not database.execute(seen_again, export).rowcount:
        new = "INSERT INTO exports VALUES (:project, :dataset, :ids, :links, :time)"
        database.execute(new, export | _sketch_of(graph))
    if not graph.planted or _is_only_planted(database, graph):
        unfiled = "UPDATE verdicts SET project = ? WHERE project IS NULL AND dataset = ?"
        database.execute(unfiled, (project.key, graph.fingerprint))
    return project


def _sketch_of(graph: Graph) -> dict[str, Any]:
    if graph.planted:  # nothing continues a test copy
        return dict.fromkeys(Sketch._fields)
    sketch = (graph.memo.pop("kinship", None) or Kinship(graph)).sketch
    return {name: hashes.astype("<u8").tobytes() for name, hashes in sketch._asdict().items()}


def _is_only_planted(database: Connection, graph: Graph) -> bool:
    """Format 1 kept a test copy's verdicts under its links alone."""
    query = "SELECT 1 FROM exports WHERE dataset = ?"
    return (
        graph.planted_rings is not None
        and bool(graph.planted_rings.any())
        and not database.execute(query, [graph.fingerprint]).fetchone()
    )


def adopt(database: Connection, run: Run, project: Project) -> None:
    """Take in a run from another library, with its project and its cases' numbers as they are."""
    join(database, run.graph, project)
    _store_cases(database, project, run, run.groups["case"].tolist(), snapshots(run))


def _store_cases(
    database: Connection, project: Project, run: Run, numbers: list[int], own: list[Snapshot]
) -> None:
    rows = zip(numbers, run.groups["detector"], map(json.dumps, own), strict=True)
    database.executemany(
        "INSERT OR REPLACE INTO cases VALUES (?, ?, ?, ?)", ((project.key, *row) for row in rows)
    )
    _claim_verdicts(database, project, own, numbers)


def _free_name(database: Connection, stem: str) -> str:
    taken = {project.name.casefold() for project in all_projects(database)}
    names = (f"{stem} {number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name.casefold() not in taken)


def with_cases(database: Connection, run: Run, project: Project) -> Run:
    """The run with each group's ``case`` and how it changed. The project's cases move on to it."""
    query = 'SELECT "case", detector, snapshot FROM cases WHERE project = ?'
    stored = database.execute(query, [project.key]).fetchall()
    before = {case: Snapshot(*json.loads(snapshot)) for case, _, snapshot in stored}
    cases: dict[int, int] = {}
    own, fresh = snapshots(run), count(max(before, default=0) + 1)
    for detector, places in run.groups.groupby("detector", sort=False).indices.items():
        known = {case: before[case].members for case, by, _ in stored if by == detector}
        found = matched([own[at].members for at in places], known)
        cases |= {at: found.get(number) or next(fresh) for number, at in enumerate(places)}
    numbers = [cases[at] for at in range(len(own))]
    _store_cases(database, project, run, numbers, own)
    words = [
        changes(before[case], now) if case in before else ""
        for case, now in zip(numbers, own, strict=True)
    ]
    groups = run.groups.assign(
        case=np.array(numbers, int),
        change=np.where(
            np.isin(numbers, list(before)),
            np.where(np.array(words, bool), "changed", "same"),
            "new",
        ),
        what_changed=[f"Since the run before, {said}." if said else "" for said in words],
    )
    return replace(run, groups=groups, project=project)


def _claim_verdicts(
    database: Connection, project: Project, groups: list[Snapshot], cases: list[int]
) -> None:
    """A verdict on a group's very members, as format 1 recorded them, is its case's."""
    by_members = {
        frozenset(own.members): (case, own)
        for case, own in [*zip(cases, groups, strict=True)][::-1]
    }
    query = 'SELECT id, nodes FROM verdicts WHERE project = ? AND "case" IS NULL'
    for entry, nodes in database.execute(query, [project.key]).fetchall():
        if found := by_members.get(frozenset(json.loads(nodes))):
            update = 'UPDATE verdicts SET "case" = ?, seen = ? WHERE id = ?'
            database.execute(update, (found[0], json.dumps(found[1][1:]), entry))


def _checked(name: str) -> str:
    if not 0 < len(name := name.strip()) <= _LONGEST_NAME:
        raise InputError(f"A project's name has 1 to {_LONGEST_NAME} characters.")
    return name
