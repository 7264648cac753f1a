"""Give the cut-off for a budget of reviews, and estimate from a sample what is missed below it."""

from argparse import ArgumentParser, Namespace

import gadengine
from gadengine.cli.arguments import add_ranking, add_run, open_run
from gadengine.cli.output import say


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_ranking(parser)
    parser.add_argument("--budget", type=int, default=100, metavar="K", help="Nodes. Default: 100.")
    parser.add_argument("--sample", type=int, default=100, metavar="N", help="Default: 100.")


def run(given: Namespace) -> None:
    saved, verdicts = open_run(given)
    found = gadengine.review.audit(
        saved, verdicts.labels(), given.budget, given.sample, given.alpha, given.ranking
    )
    say(str(found))
    if len(waiting := found.sample.query("status == 'unreviewed'")["node"]):
        say("", "Still to review, in this order:", *waiting)
