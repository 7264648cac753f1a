"""A look at the start of each file: what an import would do, and what it needs to ask."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from gadengine.errors import InputError
from gadengine.io.assemble import assemble
from gadengine.io.draft import PROPOSE, AmbiguousInput, ImportDraft
from gadengine.io.files import FileInput
from gadengine.io.formats import read_files
from gadengine.io.rows import read_rows
from gadengine.io.table import Table, as_text, to_series
from gadengine.options import ReadOptions

HEAD_ROWS = 100_000
SHOWN_ROWS = 8


@dataclass(frozen=True)
class Question:
    """Set the ReadOptions field ``option`` to one of ``choices``.

    Example:
        >>> file = gadengine.io.Upload("a.csv", b"from,to,date\\nann,bo,01/02/2024")
        >>> [(asked.option, asked.choices) for asked in gadengine.io.preview(file).questions]
        [('dates', ('day-first', 'month-first'))]
    """

    text: str
    option: str
    choices: tuple[str, ...]


@dataclass(frozen=True)
class Preview:
    """What an import would do.

    Example:
        >>> gadengine.io.preview(gadengine.io.Upload("a.csv", b"from,to\\nann,bo")).tables["graph"]
          from  to
        0  ann  bo
    """

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """The first rows as text, under "graph", "nodes" and "labels" where there is such a table."""
    options: ReadOptions = PROPOSE
    """The given options with the proposals filled in; what is still in question stays None."""
    label_values: dict[str, int] = field(default_factory=dict)
    """Each value of the label column, and how many of the rows read have it."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Node columns that are not attributes, and why."""
    questions: list[Question] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problem: str | None = None
    """Why the files cannot be read with these options, if other options might mend it."""
    sheets: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The sheets to choose from, by table."""


def preview(
    graph: FileInput | Sequence[FileInput],
    nodes: FileInput | None = None,
    labels: FileInput | None = None,
    options: ReadOptions = PROPOSE,
) -> Preview:
    """Run the import on the first rows. Raises InputError only if a file yields no table.

    Args:
        graph: As for ``read_graph``.
        nodes: Likewise.
        labels: Likewise.
        options: Likewise.

    Example:
        >>> found = gadengine.io.preview(gadengine.io.Upload("a.csv", b"payee,payer\\nann,bo\\n"))
        >>> found.options.source, found.questions
        ('payer', [])
    """
    given = {"graph": graph, "nodes": nodes, "labels": labels}
    questions: list[Question] = []
    guesses: dict[str, Any] = {}
    tables: dict[str, Any] = {}
    problem = None
    # Each question gets its first choice for now, so that the ones behind it come to light.
    while True:
        draft = ImportDraft(replace(options, **guesses))
        try:
            if not tables:
                found: dict[str, Any] = {
                    role: read_files(files, role, draft.options, {}, HEAD_ROWS)
                    for role, files in given.items()
                    if files is not None
                }
                dataset = found["graph"]
                own = {} if dataset.nodes is None else {"nodes": dataset.nodes}
                tables = {"graph": None} | own | found | {"graph": dataset.edges}
            draft.partial = not all(table.is_whole for table in tables.values())
            rows = read_rows(dataset, draft)
            assemble(dataset, rows, found.get("nodes"), found.get("labels"), draft)
        except AmbiguousInput as doubt:
            if doubt.choices and doubt.option not in guesses:
                questions.append(Question(doubt.question, doubt.option, doubt.choices))
                guesses[doubt.option] = doubt.choices[0]
                continue
            problem = str(doubt)
        except InputError as error:
            if not tables and not questions:
                raise
            problem = None if questions else str(error)
        break
    proposed: dict[str, Any] = draft.roles | dict.fromkeys(guesses)
    for role in tables["graph"].roles if tables else ():  # the format's own are no choice
        proposed.pop(role, None)
    if "source" in guesses and not options.target:
        proposed["target"] = None
    if "label" in guesses:
        proposed["anomalous"] = options.anomalous
    if draft.partial:
        # Later rows may yet decide these.
        proposed |= {name: getattr(options, name) for name in ("directed", "attributes", "signed")}
    return Preview(
        {role: _first_rows(table) for role, table in tables.items()},
        replace(options, **proposed),
        draft.label_values,
        draft.left_out,
        questions,
        [] if questions else draft.notes,
        problem,
        {role: table.sheets for role, table in tables.items()},
    )


def _first_rows(table: Table) -> pd.DataFrame:
    return pd.DataFrame({c: to_series(as_text(table[c][:SHOWN_ROWS])) for c in table.columns})
