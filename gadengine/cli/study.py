"""Repeat the papers' experiments; without labels, on planted anomalies."""

import io
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from gadengine.cli.arguments import (
    add_cluster,
    add_detectors,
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
from gadengine.cli.output import progress_lines, say, write
from gadengine.detectors.registry import DETECTORS
from gadengine.errors import InputError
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
    add_detectors(parser, "They are set beside each study's own variants.")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument(
        "--rows", type=Path, metavar="FILE.csv", help="Keep each seed's row, as a bench does."
    )
    add_options(parser, RunOptions, "device")
    add_cluster(parser)
    add_output(parser, "FILE.csv", required=False)


def run(given: Namespace) -> None:
    from gadengine.experiments.bench.contenders import detector_of, named, sources_of
    from gadengine.experiments.presets import STUDIES
    from gadengine.experiments.studies import best_alphas, failures, run_studies
    from gadengine.runs.assignments import read_settings
    from gadengine.store.files import check_new, write_csv

    if given.out is not None:
        check_new(given.out, b"", given.force)
        if given.rows is not None and given.rows.resolve() == given.out.resolve():
            raise InputError("--rows and --out need two files.")
    guests = named(given.detectors or [])
    settings = read_settings({name: name for name in DETECTORS} | sources_of(guests), given.set)
    graph = read_input(given)
    with workplace(given), progress_lines() as progress:
        results = run_studies(
            graph,
            given.studies,
            given.seeds,
            detectors={
                n: partial(detector_of, own, **settings.get(n, {})) for n, own in guests.items()
            },
            settings=settings,
            injection=read_injection(given, graph),
            rows=given.rows,
            overwrite=given.force,
            progress=progress,
            **chosen(given, RunOptions),
        )
    for name, table in results.groupby("study", sort=False):
        study = STUDIES[name]
        say("", f"{study.title} ({study.source}), measured on {table['measured_on'].iloc[0]}")
        shown = table.drop(columns=["study", "measured_on", "error"]).dropna(axis=1, how="all")
        lines = shown.round(3).to_string(index=False, na_rep="").splitlines()
        say(*lines, *best_alphas(table), *failures(table))
    if given.out is not None:
        write_csv(results, buffer := io.BytesIO())
        write(given, buffer.getvalue())
