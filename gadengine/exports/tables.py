"""A run's tables and groups as files for other programs, with the original ids."""

import io
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from gadengine.errors import InputError
from gadengine.evaluation.comparison import Comparison
from gadengine.exports.drawing import draw, merged_edges
from gadengine.exports.figures import unmeasured
from gadengine.exports.pictures import picture
from gadengine.exports.rankings import MOST_EXPLAINED, Rankings
from gadengine.exports.templates import for_xml, svg_file
from gadengine.review.exploration import rows_among
from gadengine.review.queues import node_facts
from gadengine.review.reasons import group_rows
from gadengine.runs.run import Run, member_positions
from gadengine.store.files import write_csv
from gadengine.store.verdicts import Verdicts

TABLES = (
    "scores", "substructures", "members", "rows", "verdicts", "history",
    "metrics", "curves", "precision", "embeddings", "attention", "filters",
)  # fmt: skip
LEARNED = {"embeddings": "embeddings", "attention": "filters", "filters": "filters"}
"""With the table that a detector must have kept."""
TABLE_FORMATS = ("csv", "parquet")
GROUP_FORMATS = ("graphml", "gexf")


def export_table(
    run: Run,
    verdicts: Verdicts,
    table: str,
    form: str,
    alpha: float | None = None,
    ranking: str = "score",
    top: int | None = None,
) -> bytes:
    """A table as the bytes of a file. CSV is made safe for spreadsheets; Parquet is exact.

    Rankings come with each entry's case, status and reasons.

    Args:
        run: The run.
        verdicts: ``Library.verdicts`` of the run.
        table: ``scores``, ``substructures``, ``members``, ``rows``, ``verdicts`` or ``history``;
            ``metrics``, the points of the ``curves``, or ``precision`` against K; or a detector's
            ``embeddings``, ``attention`` or ``filters``.
        form: ``csv`` or ``parquet``.
        alpha: As for ``Run.score``.
        ranking: Likewise. It also says whose embeddings, attention or filters.
        top: Cut a ranking to so many, all with reasons. Otherwise the first 100 have them.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> verdicts = gadengine.Library().verdicts(run)
        >>> gadengine.exports.export_table(run, verdicts, "scores", "csv", top=2).splitlines()[0]
        b'node,rank,score,rings,case,status,reasons'
    """
    if top is not None and not 1 <= top <= MOST_EXPLAINED:
        raise InputError(f"The top is 1 to {MOST_EXPLAINED:,}. Leave it out for the whole ranking.")
    rankings = Rankings(run, verdicts, alpha, ranking, top)
    measured = partial(_measured, run, alpha)
    makers: dict[str, Callable[[], pd.DataFrame]] = {
        "scores": rankings.nodes,
        "substructures": rankings.groups,
        "members": run.members,
        "rows": rankings.rows,
        "verdicts": lambda: verdicts.standing()[["node", "verdict", "note", "time"]],
        "history": lambda: _history(verdicts),
        "metrics": lambda: measured(lambda own: own.metrics.rename_axis("ranking")),
        "curves": lambda: measured(
            lambda own: pd.concat(own.curves, names=["ranking"]).droplevel(1)
        ),
        "precision": lambda: measured(
            lambda own: own.precision_at_k().melt(
                None, None, "ranking", "precision", ignore_index=False
            )
        ),
        "embeddings": lambda: _by_node(run, run.embeddings(ranking), "z"),
        "attention": lambda: _by_node(run, run.attention(ranking), "filter_"),
        "filters": lambda: run.filter_responses(ranking).reset_index(),
    }
    if table not in makers or form not in TABLE_FORMATS:
        raise InputError(
            f"Export one of {', '.join(TABLES)} as .csv or .parquet, not {table} as .{form}."
        )
    return _as_file(makers[table](), form)


def tables_of(run: Run) -> list[str]:
    """Those that this run can give."""
    tables = {name for found in run.detections.values() for name in found.tables}
    kept = {name for name, needed in LEARNED.items() if needed in tables}
    if run.evaluate() or run.evaluate_rows():
        kept |= {"metrics", "curves", "precision"}
    return [name for at, name in enumerate(TABLES) if name in kept or at < TABLES.index("metrics")]


def _measured(
    run: Run, alpha: float | None, table_of: Callable[[Comparison], pd.DataFrame]
) -> pd.DataFrame:
    comparisons = {"nodes": run.evaluate(alpha), "rows": run.evaluate_rows(alpha)}
    if not (tables := {on: table_of(own) for on, own in comparisons.items() if own}):
        raise InputError(unmeasured("nodes or rows"))
    return pd.concat(tables, names=["measured_on"]).reset_index()


def _by_node(run: Run, values: np.ndarray, prefix: str) -> pd.DataFrame:
    return pd.DataFrame(values, run.graph.ids.rename("node")).add_prefix(prefix).reset_index()


def _history(verdicts: Verdicts) -> pd.DataFrame:
    history = verdicts.history().drop(columns="seen")
    return history.assign(nodes=[", ".join(nodes) for nodes in history["nodes"]])


def _as_file(table: pd.DataFrame, form: str) -> bytes:
    buffer = io.BytesIO()
    if form == "csv":
        write_csv(table, buffer)
    else:
        table.to_parquet(buffer, index=False)
    return buffer.getvalue()


def export_group(
    run: Run, verdicts: Verdicts, substructure: int, form: str, alpha: float | None = None
) -> bytes:
    """A whole group as the bytes of a file: its source rows, a graph for Gephi, or its drawing.

    Args:
        run: The run.
        verdicts: ``Library.verdicts`` of the run.
        substructure: The group's number.
        form: ``csv``, ``parquet``, ``graphml``, ``gexf`` or ``svg``.
        alpha: As for ``Run.score``.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> verdicts = gadengine.Library().verdicts(run.graph)
        >>> b"<graphml" in gadengine.exports.export_group(run, verdicts, 1, "graphml")
        True
    """
    import networkx as nx

    if form in TABLE_FORMATS:
        return _as_file(group_rows(run, substructure), form)
    if form == "svg":
        drawing = draw(run, run.score(alpha=alpha), substructure=substructure)
        return svg_file(picture(drawing, substructure))
    if form not in GROUP_FORMATS:
        raise InputError(
            f"A group exports as .csv, .parquet, .graphml, .gexf or .svg, not .{form}."
        )
    graph, members = run.graph, member_positions(run, substructure)
    nodes = node_facts(run, verdicts.labels(), members, run.score(alpha=alpha)).rename(
        columns={"label": "class"}
    )
    text = nodes.select_dtypes(exclude=np.number).fillna("")
    nodes[text.columns] = text.map(for_xml)
    nodes["label"] = nodes.pop("name") if "name" in nodes else nodes["node"]
    edges: pd.DataFrame = merged_edges(
        graph, members, graph.events.iloc[rows_among(graph, members)]
    )
    edges = edges.assign(**{end: edges[end].map(nodes["node"]) for end in ("source", "target")})
    network = nx.DiGraph() if graph.directed else nx.Graph()
    network.add_nodes_from(nodes.set_index("node").to_dict("index").items())
    network.add_edges_from(
        (
            row.pop("source"),
            row.pop("target"),
            {k: for_xml(v) for k, v in row.items() if pd.notna(v)},
        )
        for row in edges.to_dict("records")
    )
    buffer = io.BytesIO()
    (nx.write_graphml if form == "graphml" else nx.write_gexf)(network, buffer)
    return buffer.getvalue()
