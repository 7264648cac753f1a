"""One HTML file for a colleague. It holds no script and asks no host for anything."""

import pandas as pd

from gadengine import wording
from gadengine.detectors.registry import title
from gadengine.exports.drawing import draw
from gadengine.exports.figures import CURVES, curve_lines, svg
from gadengine.exports.pictures import picture
from gadengine.exports.templates import render
from gadengine.io import describe
from gadengine.palette import HEAT
from gadengine.review.cases import case_history
from gadengine.review.queues import group_queue, node_queue
from gadengine.review.reasons import group_reasons, group_rows, kind_in_words, node_reasons
from gadengine.runs.run import Run, member_roles
from gadengine.store.verdicts import Verdicts

_ROWS = 100


def html_report(
    run: Run,
    verdicts: Verdicts,
    alpha: float | None = None,
    top: int = 10,
    ranking: str = "score",
    group: int | None = None,
) -> str:
    """Every confirmed group, then the highest that were not dismissed, and the highest nodes.

    Args:
        run: The run.
        verdicts: ``Library.verdicts`` of the run.
        alpha: As for ``Run.score``.
        top: How many groups and nodes to show.
        ranking: As for ``Run.score``.
        group: Report on this group's case alone, with its history and every source row.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> verdicts = gadengine.Library().verdicts(run.graph)
        >>> gadengine.exports.html_report(run, verdicts, top=3).count("<article>")
        3
    """
    labels, standing, score = verdicts.labels(), verdicts.standing(), run.score(ranking, alpha)
    queue, history = group_queue(run, verdicts, alpha, ranking), verdicts.history()
    if group is None:
        confirmed = queue[queue["status"] == "confirmed"]
        undecided = queue[
            (queue["detector"] == run.proposer(ranking)) & (queue["status"] == "unreviewed")
        ]
        queue = pd.concat([confirmed, undecided.head(max(top - len(confirmed), 0))])
    else:
        queue, top = queue[queue["substructure"] == group], 0
        history = case_history(history, run.members_of(group), queue["case"].item())
    groups, most = [], _ROWS if group is None else None
    for case in queue.to_dict("records"):
        number = case["substructure"]
        roles, rows = member_roles(run, number), group_rows(run, number, most)
        notes = standing["note"][standing["node"].isin(roles.index) & (standing["note"] != "")]
        drawing = draw(run, score, substructure=number)
        groups.append(
            case
            | {
                "reasons": group_reasons(run, number),
                "members": [
                    f"{node} ({role})" if role else node for node, role in roles[:most].items()
                ],
                "notes": notes.unique(),
                "picture": picture(drawing, number),
                "left_out": drawing.notes,
                "source_rows": rows.astype(object).where(rows.notna(), ""),
                "cut": len(rows) == most,
            }
        )
    nodes = node_queue(run, labels, max(top, 1), alpha, ranking)[:top]
    comparisons = [run.evaluate_rows(alpha), run.evaluate(alpha)] if group is None else []
    return render(
        "report.html",
        run=run,
        ranking=ranking,
        alpha=run.settings["alpha"] if alpha is None else alpha,
        what_was_read=describe(run.graph),
        comparisons=[
            (own, [svg(curve_lines(own, name), axes) for name, axes in CURVES.items()])
            for own in filter(None, comparisons)
        ],
        groups=groups,
        nodes=nodes.assign(reasons=[node_reasons(run, node)[:4] for node in nodes["node"]]).to_dict(
            "records"
        ),
        verdicts=history.astype(object).where(history.notna(), None).to_dict("records"),
        one_case=group is not None,
        kind_in_words=kind_in_words,
        heat=HEAT,
        wording=wording,
        title=title,
    )
