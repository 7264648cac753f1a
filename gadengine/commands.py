"""What each command does with its arguments."""

import io
import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

import gadengine
from gadengine.errors import InputError
from gadengine.graph import Graph
from gadengine.io import ReadOptions, as_graph, describe, summary, to_mat
from gadengine.runs.run import Run
from gadengine.store.files import check_new, write_csv, write_new
from gadengine.store.library import Library, data_folder
from gadengine.store.runs import check_destination, load_run, save_run
from gadengine.wording import interval, title


def detect(options: Namespace) -> None:
    if options.out is not None:
        check_destination(options.out)
    with _progress_bars() as progress:
        progress("reading", 0)
        graph = _read(options)
        progress("reading", 1)
        run = gadengine.detect(
            graph,
            _detectors(options, graph),
            alpha=options.alpha,
            seed=options.seed,
            device=options.device,
            progress=progress,
        )
        progress("saving", 0)
        saved = options.out or Library().save(run)
        if options.out is not None:
            save_run(run, options.out)
        progress("saving", 1)
    _say(*describe(graph), *run.notes, "", run.blend.reason)
    for group in run.substructures().head(3).itertuples():
        lead = ", a weak lead" if group.confident is False else ""
        reason = gadengine.group_reasons(run, group.substructure)[0]
        _say(f"  Group {group.substructure} ({group.kind}{lead}): {reason}")
    if (comparison := run.evaluate()) is not None:
        _say("", f"Measured on {comparison.basis}:", f"  {'':18}{'AUC':23}Average precision")
        for name, row in comparison.metrics.iterrows():
            _say(f"  {title(name):18}{interval(row, 'auc'):23}{interval(row, 'average_precision')}")
        _say(*comparison.findings())
    _say("", f"Saved. Explore it with: gadengine dashboard {saved}")


def inspect(options: Namespace) -> None:
    graph = _read(options)
    if options.json:
        print(json.dumps(summary(graph), indent=2))
    else:
        _say(*describe(graph))


def dashboard(options: Namespace) -> None:
    from streamlit.web import cli

    from gadengine.store.runs import read_manifest

    if options.run is not None:
        read_manifest(folder := _run_folder(options.run))
        os.environ["GADENGINE_RUN"] = str(folder.resolve())
    port = [] if options.port is None else [f"--server.port={options.port}"]
    cli.main(["run", str(files("gadengine.dashboard") / "app.py"), *port], prog_name="streamlit")


def report(options: Namespace) -> None:
    from gadengine.exports.report import html_report

    run = _open(options.run)
    _write(
        options,
        html_report(
            run, Library().verdicts(run.graph), options.alpha, max(options.top, 1)
        ).encode(),
    )


def export(options: Namespace) -> None:
    from gadengine.exports.tables import export_group, export_table

    run, form = _open(options.run), options.out.suffix.lower().lstrip(".")
    verdicts = Library().verdicts(run.graph)
    if options.group is None:
        _write(options, export_table(run, verdicts, options.table, form, options.alpha))
    else:
        _write(options, export_group(run, verdicts, options.group, form, options.alpha))


def runs(options: Namespace) -> None:
    library = Library()
    if options.delete is not None:
        library.delete(options.delete)
    table = library.runs()
    _say(
        *(
            table.to_string(index=False).splitlines()
            if len(table)
            else [f"No runs are saved in {library.root}."]
        )
    )


def inject(options: Namespace) -> None:
    if options.out.suffix.lower() != ".mat":
        raise InputError(f"inject writes a MATLAB file. End {options.out} with .mat.")
    if options.out.resolve() == Path(options.graph).resolve():
        raise InputError("--out names the input, which is never changed. Choose another name.")
    graph = _read(options)
    planted = gadengine.inject(
        graph, _injection(options, graph) or gadengine.Injection.suited_to(graph), options.seed
    )
    _say(planted.import_report.notes[-1])
    _write(options, to_mat(planted))


def study(options: Namespace) -> None:
    from gadengine.experiments.studies import STUDIES, best_alphas, run_studies

    if options.out is not None:
        check_new(options.out, b"", options.force)
    graph = _read(options)
    with _progress_bars() as progress:
        results = run_studies(
            graph,
            options.studies,
            options.seeds,
            injection=_injection(options, graph),
            device=options.device,
            progress=lambda _, share: progress("studies", share),
        )
    for name, table in results.groupby("study", sort=False):
        _say(
            "",
            f"{STUDIES[name].title} ({STUDIES[name].source}), "
            f"measured on {table['measured_on'].iloc[0]}",
        )
        shown: pd.DataFrame = table.drop(columns=["study", "measured_on"]).dropna(axis=1, how="all")
        _say(*shown.round(3).to_string(index=False).splitlines(), *best_alphas(table))
    if options.out is not None:
        write_csv(results, buffer := io.BytesIO())
        _write(options, buffer.getvalue())


def _read(options: Namespace) -> Graph:
    source: Any = options.graph
    if source.startswith("public:"):
        from gadengine.experiments.datasets import load_dataset

        source = load_dataset(source.removeprefix("public:"), data_folder() / "datasets")
    chosen = ReadOptions(
        **{field.name: getattr(options, field.name) for field in fields(ReadOptions)}
    )
    return as_graph(source, options.nodes, options.labels, chosen)


def _detectors(options: Namespace, graph: Graph) -> list[Any]:
    from gadengine.runs.detection import default_detectors

    settings: dict[str, dict[str, Any]] = {
        name.lower(): {} for name in options.detectors or default_detectors(graph.labels)
    }
    for assignment in options.set:
        key, _, text = assignment.partition("=")
        name, _, setting = key.partition(".")
        if name not in settings:
            raise InputError(
                f"--set {assignment} names no detector of this run: {', '.join(settings)}."
            )
        settings[name][setting] = text
    return [
        gadengine.make_detector(name).with_text(changes) if changes else name
        for name, changes in settings.items()
    ]


def _injection(options: Namespace, graph: Graph) -> Any:
    given = {
        f.name: value
        for f in fields(gadengine.Injection)
        if (value := getattr(options, f.name)) is not None
    }
    if not given and options.ratio is None:
        return None
    recipe = replace(gadengine.Injection.suited_to(graph), **given)
    if options.ratio is None:
        return recipe
    total = recipe.rings * recipe.ring_size + recipe.attribute_anomalies
    shared = recipe.from_ratio(*options.ratio, total, recipe.ring_size)
    return replace(recipe, rings=shared.rings, attribute_anomalies=shared.attribute_anomalies)


def _run_folder(name: str) -> Path:
    if Path(name).exists():
        return Path(name)
    try:
        return Library().folder(name)
    except InputError:
        raise InputError(
            f"{name} is neither a folder nor a saved run. `gadengine runs` lists those."
        ) from None


def _open(name: str) -> Run:
    return load_run(_run_folder(name))


def _write(options: Namespace, content: bytes) -> None:
    write_new(options.out, content, options.force)
    _say(f"Wrote {options.out}")


def _say(*lines: str) -> None:
    """Control characters in ids and file names must not reach the terminal."""
    for line in lines:
        print("".join(c if c.isprintable() else repr(c)[1:-1] for c in line))


@contextmanager
def _progress_bars() -> Iterator[Callable[[str, float], None]]:
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with Progress(
        *columns,
        console=Console(stderr=True),
        disable=not sys.stderr.isatty(),
        refresh_per_second=4,
    ) as bars:
        tasks = {}

        def update(stage: str, share: float) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(title(stage), total=1)
            bars.update(tasks[stage], completed=share)

        yield update
