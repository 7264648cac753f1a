"""Means, spreads, ranks and paired differences of a bench's rows."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from gadengine.evaluation.metrics import TAIL
from gadengine.experiments.bench.measures import METRICS, TRIVIAL, TRIVIAL_BASELINES

ALL_GRAPHS = "all graphs"
_DRAW = ["split_seed", "seed"]


def summary(rows: pd.DataFrame, against: str) -> pd.DataFrame:
    """A line for each graph and detector, and with several graphs for all of them together."""
    rows = pd.concat([rows[~rows["detector"].isin(TRIVIAL_BASELINES)], _best_baseline(rows)])
    lines = [_on_a_graph(own, against) for _, own in rows.groupby("graph", sort=False)]
    if len(lines) > 1:
        lines.append(_on_all(pd.concat(lines), against))
    return pd.concat(lines, ignore_index=True)


def paired(differences: pd.Series) -> tuple[float, float, float]:
    """The mean, and Student's 95 % interval."""
    known = differences.dropna()
    half = stdtrit(len(known) - 1, 1 - TAIL) * known.sem() if len(known) > 1 else np.nan
    return known.mean(), np.maximum(known.mean() - half, -1), np.minimum(known.mean() + half, 1)


def _best_baseline(rows: pd.DataFrame) -> pd.DataFrame:
    """For each graph and metric the one with the highest mean, which errs in its favour."""
    best = []
    for graph, own in rows[rows["detector"].isin(TRIVIAL_BASELINES)].groupby("graph", sort=False):
        wide = {name: own.pivot(index=_DRAW, columns="detector", values=name) for name in METRICS}
        chosen = pd.DataFrame({name: table[table.mean().idxmax()] for name, table in wide.items()})
        best.append(chosen.reset_index().assign(graph=graph, detector=TRIVIAL, error=""))
    return pd.concat(best) if best else rows[:0]


def _on_a_graph(rows: pd.DataFrame, against: str) -> pd.DataFrame:
    lines = rows.groupby("detector", sort=False).agg(
        graph=("graph", "first"),
        protocol=("protocol", "first"),
        finished=("auc", "count"),
        error=("error", lambda errors: next(filter(None, errors), "")),
        seconds=("seconds", "mean"),
        peak_mb=("peak_mb", "max"),
    )
    for name in METRICS:
        wide = rows.pivot(index=_DRAW, columns="detector", values=name)[lines.index]
        lines[name], lines[f"{name}_spread"] = wide.mean(), wide.std()
        lines[f"{name}_rank"] = lines[name].round(9).rank(ascending=False, na_option="bottom")
        differences = wide.sub(wide.get(against, np.nan), axis=0)
        if rows["split_seed"].nunique() > 1:  # the seeds of one split are not independent
            differences = differences.groupby("split_seed").mean()
        lines = lines.join(_intervals(differences, name))
    return lines.reset_index().set_index("graph").reset_index()


def _on_all(lines: pd.DataFrame, against: str) -> pd.DataFrame:
    """Means need every graph. Ranks are of the graphs that all were tried on; a failure is last."""
    order = sorted(lines["detector"].unique(), key=lambda name: name == TRIVIAL)
    wide = lines.pivot(index="graph", columns="detector").reindex(columns=order, level=1)
    total = pd.DataFrame({"graph": ALL_GRAPHS, "finished": wide["finished"].sum().astype(int)})
    total = total.assign(
        error="", seconds=wide["seconds"].mean(skipna=False), peak_mb=wide["peak_mb"].max()
    )
    for name in METRICS:
        total[name] = wide[name].mean(skipna=False)
        total[f"{name}_rank"] = wide[f"{name}_rank"].dropna().mean()
        total = total.join(_intervals(wide[name].sub(wide[name][against], axis=0), name))
    return total.reset_index()


def _intervals(differences: pd.DataFrame, metric: str) -> pd.DataFrame:
    columns = [f"{metric}_difference{end}" for end in ("", "_low", "_high")]
    return pd.DataFrame(
        [paired(differences[name]) for name in differences], differences.columns, columns
    )
