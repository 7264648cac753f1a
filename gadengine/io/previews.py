"""A look at the start of each file: what an import would do, and what it needs to ask."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from gadengine.errors import InputError
from gadengine.io.assemble import Inputs, assemble
from gadengine.io.files import File, FileInput, open_file
from gadengine.io.formats import is_delimited, read_dataset, read_table
from gadengine.io.options import PROPOSE, AmbiguousInput, ImportDraft
from gadengine.io.table import Table, as_text, to_series
from gadengine.options import ReadOptions

HEAD_BYTES = 8 * 2**20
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
    graph: FileInput,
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
    files = {role: _open_head(file) for role, file in given.items() if file is not None}
    questions: list[Question] = []
    guesses: dict[str, Any] = {}
    inputs, problem = None, None
    # Each question gets its first choice for now, so that the ones behind it come to light.
    while True:
        draft = ImportDraft(replace(options, **guesses))
        try:
            inputs = inputs or _read_heads(files, draft.options)
            draft.partial = not all(table.is_whole for table in inputs.tables.values())
            assemble(inputs, draft)
        except AmbiguousInput as doubt:
            if doubt.choices and doubt.option not in guesses:
                questions.append(Question(doubt.question, doubt.option, doubt.choices))
                guesses[doubt.option] = doubt.choices[0]
                continue
            problem = str(doubt)
        except InputError as error:
            if inputs is None and not questions:
                raise
            problem = None if questions else str(error)
        break
    proposed: dict[str, Any] = draft.roles | dict.fromkeys(guesses)
    if "source" in guesses and not options.target:
        proposed["target"] = None
    if "label" in guesses:
        proposed["anomalous"] = options.anomalous
    if draft.partial:
        # Later rows may yet decide these.
        proposed |= {"directed": options.directed, "attributes": options.attributes}
    tables = inputs.tables if inputs else {}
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


def _open_head(given: FileInput) -> File:
    file = open_file(given, HEAD_BYTES)
    return file if file.is_whole or is_delimited(file) else open_file(given)


def _read_heads(files: dict[str, File], options: ReadOptions) -> Inputs:
    dataset = read_dataset(files["graph"], options, head_only=True)
    nodes, labels = (
        read_table(files[role], role, options, head_only=True) if role in files else None
        for role in ("nodes", "labels")
    )
    return Inputs(dataset, nodes, labels)


def _first_rows(table: Table) -> pd.DataFrame:
    return pd.DataFrame({c: to_series(as_text(table[c][:SHOWN_ROWS])) for c in table.columns})
