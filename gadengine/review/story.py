"""What happened in some rows, in the file's own units and dates, with figures from them alone."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gadengine.graph import Graph
from gadengine.graph.money import sums_in_words, threshold_over
from gadengine.wording import count, number, percent


def story(graph: Graph, rows: pd.DataFrame, kind: str, roles: pd.Series) -> Iterator[str]:
    """``rows`` are as ``rows_at`` gives them, and ``roles`` has one for each member's id."""
    if rows.empty or not {"time", "amount", "rating"} & set(rows):
        return
    what = _scheme(rows, kind, roles) if roles.ne("").all() else _exchange(rows, kind, roles)
    when = period(graph, rows)
    yield f"{when}, {what}." if when else f"{what}."
    if len(rows) > 1:
        yield from _amounts(rows)


def one_row(graph: Graph, rows: pd.DataFrame) -> str:
    row, when = rows.iloc[0], period(graph, rows)
    what = f"{row['source']} sent {money(rows) or 'a ' + noun(rows)} to {row['target']}"
    return f"{when}, {what}." if when else f"{what}."


def period(graph: Graph, rows: pd.DataFrame) -> str:
    """Such as "Between 3 and 9 March 2025", or "From day 3 to 9"."""
    if "time" not in rows or rows["time"].isna().all():
        return ""
    first, last = rows["time"].min(), rows["time"].max()
    if not graph.dated:
        column = graph.import_report.roles.get("time") or "time"
        return (
            f"At {column} {first:,g}" if first == last else f"From {column} {first:,g} to {last:,g}"
        )
    end = f"{last.day} {last:%B %Y}"
    if first.date() == last.date():
        return f"On {end}"
    shared = " %B %Y" if first.year != last.year else " %B" * (first.month != last.month)
    return f"Between {first.day}{first.strftime(shared)} and {end}"


def money(rows: pd.DataFrame) -> str:
    if "amount" not in rows or rows["amount"].isna().all():
        return ""
    if "currency" in rows and rows["currency"].notna().any():
        return sums_in_words(rows)
    return number(rows["amount"].sum())


def noun(rows: pd.DataFrame) -> str:
    return "payment" if "amount" in rows else "rating" if "rating" in rows else "row"


def _sum(rows: pd.DataFrame) -> str:
    many = count(len(rows), noun(rows))
    return f"{total} in {many}" if (total := money(rows)) else many


def _who(ids: pd.Series) -> str:
    return str(ids.iloc[0]) if ids.nunique() == 1 else count(ids.nunique(), "account")


def _scheme(rows: pd.DataFrame, kind: str, roles: pd.Series) -> str:
    entering = rows[rows["source"].map(roles) == "origin"]
    arriving = rows[rows["target"].map(roles) != "mule"]
    mules = int((roles == "mule").sum())
    if not mules or arriving.empty:
        if rows["target"].nunique() == 1 < rows["source"].nunique():
            return f"{_who(rows['target'])} received {_sum(rows)} from {_who(rows['source'])}"
        return f"{_who(rows['source'])} sent {_sum(rows)} to {_who(rows['target'])}"
    through = _who(pd.Series(roles.index[roles == "mule"]))
    if not (left := money(entering)) or not (reached := money(arriving)):
        end = "and back" if kind == "cycle" else f"to {_who(arriving['target'])}"
        return f"{_sum(rows)} ran from {_who(entering['source'])} through {through} {end}"
    if "currency" not in rows or rows["currency"].nunique(dropna=False) == 1:
        put_in, taken_out = entering["amount"].sum(), arriving["amount"].sum()
        reached = f"{percent(taken_out / put_in)} of it" if 0 < taken_out <= put_in else reached
    end = "came back" if kind == "cycle" else f"reached {_who(arriving['target'])}"
    return f"{left} left {_who(entering['source'])} through {through} and {reached} {end}"


def _exchange(rows: pd.DataFrame, kind: str, roles: pd.Series) -> str:
    if kind == "block" or not rows["target"].isin(roles.index).all():
        return f"{_who(rows['source'])} sent {_sum(rows)} to {_who(rows['target'])}"
    return f"its {len(roles):,} members exchanged {_sum(rows)}"


def _amounts(rows: pd.DataFrame) -> Iterator[str]:
    if "rating" in rows and rows["rating"].notna().any():
        yield f"Those ratings average {number(rows['rating'].mean())}."
    if not money(rows) or ("currency" in rows and rows["currency"].nunique(dropna=False) > 1):
        return
    least, greatest = (
        money(rows.loc[[at]]) for at in (rows["amount"].idxmin(), rows["amount"].idxmax())
    )
    each = f"for {least} each" if least == greatest else f"for {least} to {greatest} each"
    limits = pd.Series(threshold_over(rows["amount"].to_numpy(np.float64))).value_counts()
    under = ""
    if len(limits) and limits.iloc[0] >= max(4, len(rows) / 2):
        under = f"; {limits.iloc[0]:,} lie just under {number(limits.index[0])}"
    yield f"The {len(rows):,} payments are {each}{under}."
