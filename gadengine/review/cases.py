"""Cases: groups that keep their identity from one export to the next, and what changes in them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gadengine.graph import as_numbers
from gadengine.runs.run import Run
from gadengine.wording import count, listing, number

_MORE_MEMBERS, _MORE_ACTIVITY, _ANOTHER_LAP = 0.2, 2, 1.5  # what reopens a dismissed case


class Snapshot(NamedTuple):
    """What a case was in one run."""

    members: list[str]
    rows: int
    """Its links, where rows have no times or amounts."""
    amount: float
    last: float
    """The time of its last row, as a number; 0 if there is none."""
    strong: bool
    began: float
    """The time of a scheme's first row; 0 for a group that is no scheme."""


def snapshots(run: Run) -> list[Snapshot]:
    """In the order of the groups' numbers."""
    groups, ids = run.groups, run.graph.ids[run.membership.indices].tolist()
    bounds = run.membership.indptr.tolist()
    is_scheme = run.roles[bounds[:-1]] != ""
    facts = pd.DataFrame(
        {
            "rows": groups.get("rows", groups["links"]).astype(int),
            "amount": groups.get("amount", 0.0),
            "last": as_numbers(groups["last_time"]) if "last_time" in groups else 0.0,
            "strong": groups["confident"].fillna(False).astype(bool),
            "began": as_numbers(groups["first_time"]) * is_scheme
            if "first_time" in groups
            else 0.0,
        }
    ).fillna(0)
    return [
        Snapshot(ids[bounds[at] : bounds[at + 1]], *own)
        for at, own in enumerate(facts.itertuples(False))
    ]


def matched(groups: Sequence[list[str]], cases: Mapping[int, list[str]]) -> dict[int, int]:
    """The case of each group that has one, by its place. One to one, the best overlaps first."""
    wanted, cases_of = {node for members in groups for node in members}, defaultdict(list)
    for case, members in cases.items():
        for node in wanted.intersection(members):
            cases_of[node].append(case)
    overlaps = []
    for group, members in enumerate(groups):
        for case, shared in Counter(
            case for node in members for case in cases_of.get(node, ())
        ).items():
            fewer, more = sorted([len(members), len(cases[case])])
            if shared >= max(min(3, more), fewer / 2, more / 5):
                overlaps.append((-shared / (fewer + more), group, case))
    found: dict[int, int] = {}
    taken: set[int] = set()
    for _, group, case in sorted(overlaps):
        if group not in found and case not in taken:
            found[group] = case
            taken.add(case)
    return found


def changes(before: Snapshot, now: Snapshot) -> str:
    """In words; blank if there are none."""
    return listing(list(_changes(before, now)))


def _changes(before: Snapshot, now: Snapshot) -> Iterator[str]:
    for verb, these, those in (("joined", now, before), ("left", before, now)):
        if moved := sorted(set(these.members) - set(those.members)):
            yield f"{listing(moved) if len(moved) <= 3 else count(len(moved), 'member')} {verb}"
    if now.last > before.last or now.rows > before.rows:
        sums = f", for {number(now.amount)} against {number(before.amount)}" * bool(now.amount)
        yield f"it has new activity ({now.rows:,} rows against {before.rows:,}{sums})"
    if now.strong and not before.strong:
        yield "it became a strong lead"


def has_new_evidence(before: Snapshot, now: Snapshot) -> bool:
    """Beyond what a dismissed case does by simply going on as it did."""
    joined = len(set(now.members) - set(before.members))
    grew = (
        now.rows >= _MORE_ACTIVITY * max(before.rows, 1)
        or now.amount > _MORE_ACTIVITY * before.amount > 0
    )
    # Each run of a scheme is a new deed, where a family's next week is the same family.
    again = now.began and now.last > before.last
    again = again and (now.began > before.last or now.rows >= _ANOTHER_LAP * before.rows)
    return (
        joined >= _MORE_MEMBERS * len(before.members)
        or grew
        or (now.strong and bool(again or not before.strong))
    )


def case_states(run: Run, log: pd.DataFrame) -> pd.DataFrame:
    """For each group in order: its ``status``, its ``change``, and ``what_changed``.

    A reviewed case is compared with what its reviewer saw, and any other with the run before.
    """
    groups = run.groups
    columns = {
        "change": groups.get("change", "new"),
        "what_changed": groups.get("what_changed", ""),
        "status": _by_members(run, log[log["case"].isna()]),
    }
    table = pd.DataFrame(columns, groups.index, dtype=object)
    latest = log.dropna(subset="case").drop_duplicates("case", keep="last").set_index("case")
    reviewed = np.flatnonzero(groups.reindex(columns=["case"])["case"].isin(latest.index))
    now = snapshots(run) if len(reviewed) else []
    for at in reviewed:
        entry = latest.loc[groups["case"].iloc[at]]
        seen = Snapshot(entry["nodes"], *entry["seen"] or now[at][1:])
        words = changes(seen, now[at])
        reopened = entry["verdict"] == "dismissed" and has_new_evidence(seen, now[at])
        table.iloc[at] = (
            "changed" if words else "same",
            f"Since it was {entry['verdict']}, {words}." if words else "",
            "unreviewed" if reopened else entry["verdict"],
        )
    return table.astype(str)


def case_history(history: pd.DataFrame, members: pd.Index, case: int | None) -> pd.DataFrame:
    """The entries on a case, and those on its members one by one. With no case, all on them."""
    own = set(members)
    touches = np.array([not own.isdisjoint(nodes) for nodes in history["nodes"]], bool)
    if case is None:
        return history[touches]
    return history[
        np.where(history["case"].isna(), touches, history["case"].fillna(0) == case).astype(bool)
    ]


def subject_of(entry: Mapping[str, Any]) -> str:
    if pd.notna(entry["case"]):
        return f"case {entry['case']}"
    return entry["nodes"][0] if len(entry["nodes"]) == 1 else count(len(entry["nodes"]), "node")


def entry_in_words(entry: Mapping[str, Any]) -> str:
    subject, by = subject_of(entry), f" by {entry['who']}" * bool(entry["who"])
    when = f"{pd.Timestamp(entry['time']):%d %b %Y, %H:%M} UTC"
    said = f"{entry['verdict'].capitalize()} {subject}{by} on {when}"
    said += ", and taken back" * pd.notna(entry.get("taken_back"))
    return f"{said}. Note: {entry['note']}" if entry["note"] else f"{said}."


def _by_members(run: Run, log: pd.DataFrame) -> np.ndarray:
    """A group is decided too once each of its members has been, one by one."""
    last = log.explode("nodes").drop_duplicates("nodes", keep="last")
    confirmed, dismissed = (
        run.membership @ run.graph.ids.isin(last["nodes"][last["verdict"] == verdict])
        if len(last)
        else np.zeros(len(run.groups))
        for verdict in ("confirmed", "dismissed")
    )
    stages = [confirmed + dismissed < run.groups["size"], confirmed > 0]
    return np.select(stages, ["unreviewed", "confirmed"], "dismissed")
