"""What a user can decide about an import."""

from dataclasses import dataclass
from typing import Any

from gadengine.options.declaration import check_options, option, options_of
from gadengine.options.running import LARGEST_SEED

Columns = str | tuple[str, ...] | None
DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("day-first", "month-first")


def _column(table: str, help: str, **facts: Any) -> Any:
    return option(None, help, table=table, metavar="COLUMN", **facts)


def _columns(table: str, help: str) -> Any:
    return option(None, help, table=table, metavar="COLUMN[,...]")


def _header(table: str) -> Any:
    help = f"Whether the first row of the {table} file names its columns."
    return option(None, help, kind=bool, table=table, label="Has a header")


def _sheet(table: str) -> Any:
    help = f"The workbook's sheet that holds the {table}."
    return option(None, help, table=table, label="Sheet", metavar="SHEET")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a graph. What is left as None is proposed from the data.

    A column is given by its name, in any letter case, or by its position counted from 1; ""
    says that no column has the role. An id or a time may span columns, as a tuple.
    ``gadengine inspect --help`` describes each field.

    Example:
        >>> import pandas as pd
        >>> rows = pd.DataFrame({"a": ["ann", "bo"], "b": ["bo", "cy"], "c": [5.0, 7.5]})
        >>> options = gadengine.ReadOptions(source="b", target="a", amount="c")
        >>> gadengine.as_graph(rows, options=options).edges["amount"].tolist()
        [5.0, 7.5]
    """

    source: Columns = _columns("graph", "Where each row starts: one column, or a bank and account.")
    target: Columns = _columns(
        "graph", "Where it ends. With none, rows are records that only identifiers link."
    )
    time: Columns = _columns("graph", "A date or a step, or a date and an hour.")
    amount: str | None = _column("graph", "Money, or another weight.")
    debit: str | None = _column("graph", "In place of an amount: money that leaves the source.")
    credit: str | None = _column("graph", "And money that comes to it.")
    currency: str | None = _column("graph", "The amount's currency.")
    rating: str | None = _column("graph", "A rating; below zero is distrust.")
    relation: str | None = _column("graph", "The row's type.")
    row_id: str | None = _column("graph", "What tells a row from others, across exports.")
    row_label: str | None = _column("graph", "Whether the row is anomalous.")
    node_id: Columns = _columns("nodes", "The node table's ids.")
    label_id: Columns = _columns("labels", "The label table's ids.")
    name: str | None = _column("nodes", "A name to show beside the id.", label="Display name")
    label: str | None = _column("labels", "The label, in the label table or else the node table.")
    attributes: tuple[str, ...] | None = option(
        None,
        "The node table's columns that detectors read.",
        kind=tuple,
        table="nodes",
        metavar="COLUMN,...",
    )
    link_by: tuple[str, ...] | None = option(
        None,
        "Columns of rows or nodes, such as a device, that link the nodes which share a value.",
        kind=tuple,
        metavar="COLUMN,...",
    )
    leave_out: tuple[str, ...] = option(
        (),
        "Rows to leave out, by a value that they hold, as in Status=failed.",
        metavar="COLUMN=VALUE,...",
    )
    anomalous: str | None = option(
        None,
        "The label, or labels, that mean anomalous.",
        label="Value that means anomalous",
        metavar="VALUE",
    )
    normal: str | None = option(
        None,
        "The label, or labels, that mean normal; any others are unknown.",
        label="Value that means normal",
        metavar="VALUE",
    )
    bipartite: bool = option(False, "Sources and targets are different nodes, whatever their ids.")
    signed: bool | None = option(
        None,
        "Whether money in, a credit or a positive amount, runs from the target to the source, "
        "as on a statement.",
        kind=bool,
        label="Sign gives direction",
    )
    layout: str | None = option(
        None,
        "What a line of the table is: an edge, a node and its neighbours, or a matrix's row.",
        choices=("edges", "neighbours", "matrix"),
    )
    directed: bool | None = option(None, "Whether an edge has a direction.", kind=bool)
    decimal: str | None = option(
        None,
        "The decimal mark: a point or a comma.",
        choices=DECIMAL_MARKS,
        label="Decimal mark",
        metavar="MARK",
    )
    dates: str | None = option(None, "How to read 01/02/2024.", choices=DATE_ORDERS)
    header: bool | None = _header("graph")
    nodes_header: bool | None = _header("nodes")
    labels_header: bool | None = _header("labels")
    sheet: str | None = _sheet("graph")
    nodes_sheet: str | None = _sheet("nodes")
    labels_sheet: str | None = _sheet("labels")
    split_seed: int | None = option(
        None,
        "Picks the held-out nodes: one of a file's several splits, counted from 0, or else "
        "the seed of the draw.",
        kind=int,
        least=0,
        most=LARGEST_SEED,
    )

    allow_list: bool | None = option(
        None,
        "Whether a label file of bare ids lists known-good nodes; by default, if so named.",
        kind=bool,
        table="labels",
    )

    def __post_init__(self) -> None:
        check_options(self)
        for name, declared in options_of(self).items():
            if declared.kind is tuple and isinstance(text := getattr(self, name), str):
                object.__setattr__(self, name, declared.parse(text))
