"""Confirm or dismiss a case or some nodes, or take a verdict back."""

from argparse import ArgumentParser, Namespace

from gadengine.cli.arguments import add_group, add_run, open_run
from gadengine.cli.output import say
from gadengine.errors import InputError
from gadengine.wording import count


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    subject = parser.add_mutually_exclusive_group(required=True)
    add_group(subject)
    subject.add_argument("--node", action="append", metavar="ID", help="Repeat it for several.")
    subject.add_argument("--undo", type=int, metavar="ENTRY", help="As `explain` numbers them.")
    # Not an optional positional, which argparse would fill with nothing before it met --group.
    parser.add_argument(
        "verdict", choices=("confirmed", "dismissed"), help="Not with --undo."
    ).required = False
    parser.add_argument("--note", default="", metavar="TEXT")


def run(given: Namespace) -> None:
    if (given.verdict is None) == (given.undo is None):
        raise InputError("Give a verdict, confirmed or dismissed, or else --undo.")
    saved, verdicts = open_run(given)
    if given.undo is not None:
        verdicts.undo(given.undo)
        say(f"Took back entry {given.undo}.")
    elif given.node:
        verdicts.record(given.node, given.verdict, given.note)
        say(f"{given.verdict.capitalize()} {count(len(given.node), 'node')}.")
    else:
        verdicts.decide(given.group, given.verdict, given.note)
        group = saved.groups.iloc[given.group - 1]
        say(f"{given.verdict.capitalize()} case {group['case']} of {group['size']:,} members.")
