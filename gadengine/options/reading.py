"""What a user can decide about an import."""

from dataclasses import dataclass
from typing import Any

from gadengine.options.declaration import check_options, option
from gadengine.options.running import LARGEST_SEED

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("day-first", "month-first")


def _column(table: str, help: str, **facts: Any) -> Any:
    return option(None, help, table=table, metavar="COLUMN", **facts)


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
    says that no column has the role. ``gadengine inspect --help`` describes each field.

    Example:
        >>> import pandas as pd
        >>> rows = pd.DataFrame({"a": ["ann", "bo"], "b": ["bo", "cy"], "c": [5.0, 7.5]})
        >>> options = gadengine.ReadOptions(source="b", target="a", amount="c")
        >>> gadengine.as_graph(rows, options=options).edges["amount"].tolist()
        [5.0, 7.5]
    """

    source: str | None = _column("graph", "Where each edge starts.", required=True)
    target: str | None = _column("graph", "Where each edge ends.", required=True)
    amount: str | None = _column("graph", "Money, or another weight.")
    rating: str | None = _column("graph", "A rating; below zero is distrust.")
    time: str | None = _column("graph", "A date, or a step.")
    node_id: str | None = _column("nodes", "The node table's ids.", required=True)
    label_id: str | None = _column(
        "labels", "The label table's ids.", required=True, label="Node id"
    )
    name: str | None = _column("nodes", "A name to show beside the id.", label="Display name")
    label: str | None = _column("labels", "The label, in the label table or else the node table.")
    attributes: tuple[str, ...] | None = option(
        None,
        "The node table's columns that detectors read.",
        kind=tuple,
        table="nodes",
        metavar="COLUMN,...",
    )
    anomalous: str | None = option(
        None,
        "The label that means anomalous.",
        table="labels",
        label="Value that means anomalous",
        metavar="VALUE",
    )
    bipartite: bool = option(False, "Sources and targets are different nodes, whatever their ids.")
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
        table="labels",
    )

    def __post_init__(self) -> None:
        check_options(self)
