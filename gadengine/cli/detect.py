"""Score every node and find suspicious substructures."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import gadengine
from gadengine.cli.arguments import (
    add_cluster,
    add_detectors,
    add_input,
    add_options,
    chosen,
    read_input,
    run_folder,
    workplace,
)
from gadengine.cli.output import progress_bars, say
from gadengine.detectors.registry import default_detectors, title
from gadengine.options import RunOptions
from gadengine.wording import interval


def add_arguments(parser: ArgumentParser) -> None:
    add_input(parser)
    add_detectors(parser, "Default: what suits the data.")
    add_options(parser, RunOptions)
    add_cluster(parser)
    parser.add_argument(
        "--project", metavar="NAME", help="Default: the one that the data continues, or a new one."
    )
    parser.add_argument(
        "--model", metavar="RUN", help="Score with what that run learned, without training."
    )
    parser.add_argument(
        "--no-verdicts", action="store_true", help="Do not learn from the project's verdicts."
    )
    parser.add_argument(
        "--out", type=Path, metavar="RUN", help="A folder. Default: among your saved runs."
    )


def run(given: Namespace) -> None:
    from gadengine.store.runs import check_destination

    options = RunOptions(**chosen(given, RunOptions))
    if given.out is not None:
        check_destination(given.out)
    library, model = (
        gadengine.Library(),
        given.model and gadengine.load_run(run_folder(given.model)),
    )
    with workplace(given):
        with progress_bars() as progress:
            progress("reading", 0)
            graph = read_input(given)
            progress("reading", 1)
        project = {"project": given.project, "informed": not given.no_verdicts}
        detectors = None
        if given.detectors or given.set:
            detectors = _detectors(given, library.can_learn(graph, **project))
        say(*gadengine.io.describe(graph))
        with progress_bars() as progress:
            found = library.detect(
                graph, detectors, **project, **vars(options), model=model, progress=progress
            )
            progress("saving", 0)
            saved = given.out or library.save(found)
            if given.out is not None:
                gadengine.save_run(found, given.out)
            progress("saving", 1)
    _summarise(found)
    say("", f"Saved. Explore it with: gadengine dashboard {saved}")


def _detectors(given: Namespace, labelled: bool) -> list[Any]:
    from gadengine.runs.assignments import read_settings, stem_of
    from gadengine.runs.plan import free_name

    sources: dict[str, str] = {}
    for source in given.detectors or default_detectors(labelled):
        sources[free_name(stem_of(source), sources)] = source
    settings = read_settings(sources, given.set)
    return [gadengine.make_detector(sources[column], **settings[column]) for column in sources]


def _summarise(found: Any) -> None:
    say(*found.notes, "", found.describe_ranking())
    for group in (
        found.substructures()
        .query("status == 'unreviewed' or change == 'changed'")
        .head(3)
        .itertuples()
    ):
        weak = ", a weak lead" * (group.lead == "weak")
        reason = gadengine.group_reasons(found, group.substructure)[0]
        about = f"case {group.case}, {group.change}; {group.kind}{weak}"
        say(f"  Group {group.substructure} ({about}): {reason}")
    for comparison in filter(None, (found.evaluate_rows(), found.evaluate())):
        width = max(len(title(name)) for name in comparison.scores) + 3
        say("", f"Measured on {comparison.basis}:", f"  {'':{width}}{'AUC':23}Average precision")
        for name, row in comparison.metrics.iterrows():
            cells = f"{interval(row, 'auc'):23}{interval(row, 'average_precision')}"
            say(f"  {title(name):{width}}{cells}")
        say(*comparison.findings())
