"""A bench's summary in words and figures: as text, Markdown, LaTeX and CSV."""

import io
import re
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from gadengine.errors import InputError
from gadengine.experiments.bench.measures import METRICS
from gadengine.experiments.bench.statistics import ALL_GRAPHS
from gadengine.store.files import write_csv
from gadengine.wording import SIGNATURE

FORMS = {"csv": "CSV", "md": "Markdown", "tex": "LaTeX", "txt": "Text"}
SIGNED = {"md": f"<!-- {SIGNATURE} -->\n", "tex": f"% {SIGNATURE}\n"}
"""A first line, by which a later bench knows that it may replace the file."""
_PROTOCOLS = {
    "none": "Without labels, measured on all labelled nodes",
    "few": "With 20 anomalous and 80 normal labels, measured on the test nodes",
    "full": "With full supervision, measured on the test nodes",
}
_LEADING = ("auc", "ap")
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
_LATEX |= {c: f"\\{c}" for c in "&%$#_{}"} | {c: f"{{{c}}}" for c in "[]*"}


class Best(str):
    """A cell to be set in bold."""


def check_form(form: str) -> None:
    if form not in FORMS:
        raise InputError(
            "A bench's table is .csv, .md, .tex or .txt" + f", not .{form}" * bool(form) + "."
        )


def written(summary: pd.DataFrame, against: str, warnings: list[str], form: str) -> str:
    if form == "csv":
        write_csv(summary, buffer := io.BytesIO())
        return buffer.getvalue().decode()
    write, escape = _WRITERS[form]
    several = summary["graph"].nunique() > 1
    parts = [write(overview(summary, name, against), escape) for name in _LEADING if several]
    parts.append(write(details(summary), escape))
    notes = [method(summary, against), *failures(summary), *warnings]
    return SIGNED.get(form, "") + "\n\n".join([*parts, *map(escape, notes)]) + "\n"


def overview(summary: pd.DataFrame, metric: str, against: str) -> pd.DataFrame:
    """Graphs by detectors."""
    total, lines = summary[summary["graph"] == ALL_GRAPHS].to_dict("records"), {}
    for graph, own in summary[summary["graph"] != ALL_GRAPHS].groupby("graph", sort=False):
        lines[graph] = {line["detector"]: _mean(line, metric) for line in own.to_dict("records")}
    footers = {
        "Mean rank": {line["detector"]: _figure(line[f"{metric}_rank"], ".2f") for line in total},
        f"Minus {against}": {line["detector"]: _difference(line, metric) for line in total},
    }
    columns = [line["detector"] for line in total]
    cells = [[name, *(own.get(n, "") for n in columns)] for name, own in (lines | footers).items()]
    return pd.DataFrame(cells, columns=[METRICS[metric], *columns], dtype=object)


def details(summary: pd.DataFrame) -> pd.DataFrame:
    """A line for each graph and detector."""
    lines = (
        {"Graph": line["graph"], "Detector": line["detector"], "Fits": str(line["finished"])}
        | {title: _mean(line, name) for name, title in METRICS.items()}
        | {f"{name.upper()} difference": _difference(line, name) for name in _LEADING}
        | {"Rank": _figure(line["auc_rank"], ".3g")}
        | {"Seconds": _figure(line["seconds"], ",.2f"), "MB": _figure(line["peak_mb"], ",.0f")}
        for line in summary.to_dict("records")
    )
    table = pd.DataFrame(list(lines), dtype=object)
    table.loc[table["Graph"].duplicated(), "Graph"] = ""
    table.loc[table["Fits"] == "0", list(METRICS.values())[1:]] = ""
    return table


def method(summary: pd.DataFrame, against: str) -> str:
    across = ", and for all graphs by graph" * (summary["graph"].nunique() > 1)
    protocols = "; ".join(_PROTOCOLS[name] for name in summary["protocol"].dropna().unique())
    return (
        f"{protocols}. Mean ± standard deviation. Differences are from {against}, with 95% "
        f"intervals, paired by split (with one split, by seed){across}. Rank is by AUC. K is the "
        "number of anomalies. The trivial baseline is the best of degree, attribute norm and "
        "the larger rank of the two."
    )


def failures(summary: pd.DataFrame) -> Iterator[str]:
    for (detector, error), own in summary[summary["error"] != ""].groupby(["detector", "error"]):
        yield f"{detector} on {', '.join(own['graph'])}: {str(error).rstrip('.')}."


def _mean(line: dict[Any, Any], metric: str) -> str:
    if not line["finished"] and line["error"]:
        return "over time" if "did not finish" in line["error"] else "failed"
    cell = " ± ".join(filter(None, (_figure(line[metric]), _figure(line[f"{metric}_spread"]))))
    return Best(cell) if line[f"{metric}_rank"] < 2 and line["graph"] != ALL_GRAPHS else cell


def _difference(line: dict[Any, Any], metric: str) -> str:
    mean, low, high = (line[f"{metric}_difference{end}"] for end in ("", "_low", "_high"))
    if mean == 0 and not abs(high) > 0:
        return "0"
    interval = f" ({_figure(low, '+.3f')} to {_figure(high, '+.3f')})" * bool(high - low > 1e-9)
    return _figure(mean, "+.3f") + interval  # there is none where nothing varied


def _figure(value: float, shape: str = ".3f") -> str:
    if pd.isna(value):
        return ""
    return re.sub(r"\b0\.(?=\d{3})", ".", format(value, shape))


def cells_of(table: pd.DataFrame, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    return [
        [bold % escape(cell) if isinstance(cell, Best) else escape(cell) for cell in line]
        for line in (table.columns, *table.to_numpy())
    ]


def _text(table: pd.DataFrame, escape: Callable[[str], str]) -> str:
    lines = cells_of(table, escape, "%s")
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _markdown(table: pd.DataFrame, escape: Callable[[str], str]) -> str:
    head, *body = cells_of(table, escape, "**%s**")
    return "\n".join(f"| {' | '.join(line)} |" for line in (head, ["---"] * len(head), *body))


def _latex(table: pd.DataFrame, escape: Callable[[str], str]) -> str:
    head, *body = (" & ".join(line) + r" \\" for line in cells_of(table, escape, r"\textbf{%s}"))
    opening = r"\begin{tabular}{" + "l" * len(table.columns) + "}"
    return "\n".join(
        [opening, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _for_markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|\b_|_\b", r"\\\g<0>", _one_line(text))


def _for_latex(text: str) -> str:
    return re.sub(r"(?<![^ (])-(?=\.?\d)", "$-$", _one_line(text).translate(str.maketrans(_LATEX)))


_WRITERS = {
    "txt": (_text, _one_line),
    "md": (_markdown, _for_markdown),
    "tex": (_latex, _for_latex),
}
