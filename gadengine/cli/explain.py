"""Say why a node, a group or a row ranks where it does, and what was decided on it."""

from argparse import ArgumentParser, Namespace

import gadengine
from gadengine.cli.arguments import add_group, add_run, open_run
from gadengine.cli.output import say
from gadengine.wording import listing

_SHOWN = 30


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument("--node", metavar="ID")
    add_group(subject)
    subject.add_argument("--row", type=int, metavar="N", help="Of the input, counted from 1.")
    parser.add_argument("--similar", action="store_true", help="Also list nodes like these.")


def run(given: Namespace) -> None:
    from gadengine.review.cases import case_history, entry_in_words
    from gadengine.review.reasons import kind_in_words

    (saved, verdicts), review, case = open_run(given), gadengine.review, None
    if given.row is not None:
        say(f"Row {given.row:,}", *review.row_reasons(saved, given.row))
        return
    if given.node is not None:
        score, nodes = saved.score(), saved.graph.ids[position := saved.graph.positions(given.node)]
        say(f"{nodes[0]}: ranked {(score > score[position]).sum() + 1:,} of {len(score):,}")
        say(*review.node_reasons(saved, given.node))
    else:
        nodes, queue = saved.members_of(given.group), review.group_queue(saved, verdicts)
        group = queue.set_index("substructure").loc[given.group]
        case, rows = group["case"], review.group_rows(saved, given.group)
        what = f"a {kind_in_words(group['kind'])} of {len(nodes):,}, {group['status']}"
        say(f"Case {case} (group {given.group}): {what}")
        say(*filter(None, [group["what_changed"]]), *review.group_reasons(saved, given.group))
        say("", f"Members: {', '.join(nodes[:_SHOWN])}{', …' * (len(nodes) > _SHOWN)}")
        if len(rows):
            say("", *rows.head(_SHOWN).to_string(index=False).splitlines())
        if len(rows) > _SHOWN:
            say(f"… of {len(rows):,} rows, which `gadengine export --group` writes.")
    for entry in case_history(verdicts.history(), nodes, case).to_dict("records"):
        say(f"Entry {entry['entry']}: {entry_in_words(entry)}")
    if given.similar:
        say(f"Most alike: {listing(review.similar_nodes(saved, nodes, 10)['node'].tolist())}.")
