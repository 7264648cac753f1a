"""Repeat the papers' experiments; without labels, on planted anomalies."""

import io
from argparse import ArgumentParser, Namespace

from gadengine.cli.arguments import (
    add_cluster,
    add_injection,
    add_input,
    add_options,
    add_output,
    chosen,
    names,
    read_injection,
    read_input,
    workplace,
)
from gadengine.cli.output import progress_bars, say, write
from gadengine.options import RunOptions


def add_arguments(parser: ArgumentParser) -> None:
    add_input(parser)
    add_injection(parser)
    parser.add_argument(
        "--studies",
        type=names,
        default=["detectors"],
        help="A wrong name lists them all. Default: detectors.",
    )
    parser.add_argument("--seeds", type=int, default=3)
    add_options(parser, RunOptions, "device")
    add_cluster(parser)
    add_output(parser, "FILE.csv", required=False)


def run(given: Namespace) -> None:
    from gadengine.experiments.studies import STUDIES, best_alphas, run_studies
    from gadengine.store.files import check_new, write_csv

    if given.out is not None:
        check_new(given.out, b"", given.force)
    graph = read_input(given)
    with workplace(given), progress_bars() as progress:
        results = run_studies(
            graph,
            given.studies,
            given.seeds,
            injection=read_injection(given, graph),
            progress=lambda _, share: progress("studies", share),
            **chosen(given, RunOptions),
        )
    for name, table in results.groupby("study", sort=False):
        study = STUDIES[name]
        say("", f"{study.title} ({study.source}), measured on {table['measured_on'].iloc[0]}")
        shown = table.drop(columns=["study", "measured_on"]).dropna(axis=1, how="all")
        say(*shown.round(3).to_string(index=False).splitlines(), *best_alphas(table))
    if given.out is not None:
        write_csv(results, buffer := io.BytesIO())
        write(given, buffer.getvalue())
