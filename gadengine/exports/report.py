"""One HTML file for a colleague. It holds no script and asks no host for anything."""

from importlib.resources import files

import jinja2
import numpy as np

from gadengine import wording
from gadengine.detectors.registry import title
from gadengine.exports.drawing import Drawing, draw
from gadengine.io import describe
from gadengine.palette import HEAT, heat_colour
from gadengine.review.queues import group_queue, node_queue
from gadengine.review.reasons import group_reasons, group_rows, node_reasons
from gadengine.runs.run import Run
from gadengine.store.verdicts import Verdicts

_RADIUS = 13
_ROWS = 100


def html_report(
    run: Run, verdicts: Verdicts, alpha: float | None = None, top: int = 10, ranking: str = "score"
) -> str:
    """Every confirmed group, then the highest that were not dismissed, and the highest nodes.

    Args:
        run: The run.
        verdicts: ``Library.verdicts`` of its graph.
        alpha: As for ``Run.score``.
        top: How many groups and nodes to show.
        ranking: As for ``Run.score``.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> verdicts = gadengine.Library().verdicts(run.graph)
        >>> gadengine.exports.html_report(run, verdicts, top=3).count("<article>")
        3
    """
    labels, standing, score = verdicts.labels(), verdicts.standing(), run.score(ranking, alpha)
    queue = group_queue(run, labels, alpha, ranking)
    queue = queue[(queue["detector"] == run.proposer(ranking)) | (queue["status"] == "confirmed")]
    confirmed, undecided = (
        queue.query("status == 'confirmed'"),
        queue.query("status not in ['confirmed', 'dismissed']"),
    )
    groups = []
    for group in [
        *confirmed.to_dict("records"),
        *undecided.head(max(top - len(confirmed), 0)).to_dict("records"),
    ]:
        number = group["substructure"]
        members = run.members_of(number)
        group |= {
            "reasons": group_reasons(run, number),
            "members": members[:_ROWS],
            "notes": standing["note"][
                standing["node"].isin(members) & (standing["note"] != "")
            ].unique(),
            "picture": _picture(draw(run, score, substructure=number)),
            "rows": group_rows(run, number, _ROWS),
        }
        groups.append(group)
    nodes = node_queue(run, labels, top, alpha, ranking)
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(
        files("gadengine.exports").joinpath("report.html").read_text("utf-8")
    )
    return template.render(
        run=run,
        ranking=ranking,
        alpha=run.settings["alpha"] if alpha is None else alpha,
        what_was_read=describe(run.graph),
        comparison=run.evaluate(alpha),
        groups=groups,
        nodes=nodes.assign(reasons=[node_reasons(run, node)[:4] for node in nodes["node"]]).to_dict(
            "records"
        ),
        verdicts=verdicts.log().to_dict("records"),
        heat=HEAT,
        radius=_RADIUS,
        wording=wording,
        title=title,
    )


def _picture(drawing: Drawing) -> dict[str, object]:
    nodes = drawing.nodes.assign(
        colour=drawing.nodes["heat"].map(heat_colour), dim=drawing.nodes["role"] == "context"
    )
    place = nodes["x"] + 1j * nodes["y"]
    lines = []
    for edge in drawing.edges.itertuples():
        start, end = place[edge.source], place[edge.target]
        end -= (end - start) / abs(end - start) * _RADIUS
        dim = nodes["dim"][edge.source] or nodes["dim"][edge.target]
        style = ("dim" if dim else "flow" if edge.in_flow else "") + " shared" * (not edge.rows)
        lines.append((*np.round([start.real, start.imag, end.real, end.imag]), style))
    box = (
        nodes["x"].min() - 70,
        nodes["y"].min() - 30,
        np.ptp(nodes["x"]) + 140,
        np.ptp(nodes["y"]) + 70,
    )
    return {
        "box": " ".join(f"{side:.0f}" for side in box),
        "nodes": nodes.round(2).to_dict("records"),
        "lines": lines,
        "directed": drawing.directed,
        "notes": drawing.notes,
    }
