"""Which columns of an edge table are the two ends, the amount, the rating and the time."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from gadengine.errors import InputError
from gadengine.io import words
from gadengine.io.options import PROPOSE, AmbiguousInput, ImportDraft, listed
from gadengine.io.table import SAMPLE_ROWS, Table, share
from gadengine.io.values import epoch_unit, read_numbers
from gadengine.io.words import mentions
from gadengine.options import ReadOptions

MOST_CANDIDATES = 12
MEASURES = words.AMOUNT | words.RATING | words.TIME
NODE_WORDS = words.ACTOR | words.IDENTIFIER


def find_ends(table: Table, options: ReadOptions) -> tuple[str, str]:
    if len(table.columns) < 2:
        raise InputError(
            f"{table.name} has one column, and an edge needs two: its source and its target. "
            "Separate them with commas, semicolons, tabs, pipes or spaces."
        )
    source = table.chosen("source", options.source or None)
    target = table.chosen("target", options.target or None)
    if source and source == target:
        raise InputError(
            f"{table.name}: --source and --target are both {source!r}. Choose two columns."
        )
    if source and target:
        return source, target
    plausible = [column for column in table.columns if _could_be_ids(table, column)]
    if len(table.columns) == 2:
        plausible = table.columns
    source = source or _named_end(table, plausible, "source", target)
    target = target or _named_end(table, plausible, "target", source)
    rest = [column for column in plausible if column not in (source, target)]
    wanted = 2 - bool(source) - bool(target)
    if wanted == 0:
        found = []
    else:
        found = _named_nodes(rest, wanted) or (
            rest if len(rest) == wanted else _ends_by_values(table, rest, source or target)
        )
    if len(found) != wanted:
        option = "target" if source else "source"
        raise AmbiguousInput(
            f"{table.name}: it is unclear which columns are the two ends of an edge (--source and "
            f"--target). Which is the {option}?",
            option,
            rest + [c for c in table.columns if c not in (*rest, source, target)],
        )
    return source or found[0], target or found[-1]


def find_measures(table: Table, ends: tuple[str, str], options: ReadOptions) -> dict[str, str]:
    """The amount, rating and time columns, with "" for those that the table lacks."""
    roles = {
        role: table.chosen(role, getattr(options, role)) for role in ("amount", "rating", "time")
    }
    free = [column for column in table.columns if column not in (*ends, *roles.values())]
    free = [column for column in free if table.kinds[column] != "empty"]
    if roles["time"] is None:
        roles["time"] = _time(table, free)
    numeric = [c for c in free if c != roles["time"] and _holds_numbers(table, c)]
    ratings = [column for column in numeric if mentions(column, words.RATING)]
    amounts = [c for c in numeric if mentions(c, words.AMOUNT) and c not in ratings]
    amounts.sort(key=lambda column: not {"amount", "amt"} & set(words.words(column)))
    scores = [column for column in numeric if "score" in words.words(column)]
    if not table.has_header and not (roles["amount"] or roles["rating"]):
        amounts = [column for column in numeric if not _counts_rows(table, column)][:1]
    ratings += [
        column
        for column in amounts + scores
        if _is_signed_score(table, column) and not {"amount", "amt"} & set(words.words(column))
    ]
    if roles["rating"] is None:
        roles["rating"] = next(iter(ratings), "")
    if roles["amount"] is None:
        roles["amount"] = next((column for column in amounts if column != roles["rating"]), "")
    used = [column for column in (*ends, *roles.values()) if column]
    if twice := {column for column in used if used.count(column) > 1}:
        raise InputError(f"{table.name}: {listed(twice)} has two roles. Give each column one.")
    return {role: column or "" for role, column in roles.items()}


def _could_be_ids(table: Table, column: str) -> bool:
    if table.kinds[column] == "date":
        return False
    if set(words.words(column)) <= words.SOURCE | words.TARGET | NODE_WORDS:
        return True
    if mentions(column, MEASURES | words.PROPERTY) and not mentions(column, words.IDENTIFIER):
        return False
    if table.kinds[column] == "fraction":
        # Whole numbers saved as floats can be ids, and so can a column with a few words in it.
        numbers = _sample_numbers(table, column)
        return len(numbers) > 0 and not (numbers % 1).any()
    return len(table.sample(column)) > 0


def _named_end(table: Table, columns: list[str], side: str, taken: str | None) -> str | None:
    own, other = (words.SOURCE, words.TARGET)[:: 1 if side == "source" else -1]
    terse = frozenset({"start" if side == "source" else "end"})
    ranked = {
        column: (
            set(words.words(column)) <= own | terse | NODE_WORDS,
            mentions(column, NODE_WORDS),
        )
        for column in columns
        if column != taken
        and not mentions(column, other)
        and (mentions(column, own) or (mentions(column, terse) and mentions(column, NODE_WORDS)))
    }
    best = [column for column, rank in ranked.items() if rank == max(ranked.values())]
    if len(best) > 1:
        raise AmbiguousInput(f"{table.name}: several columns could be the {side}.", side, best)
    return next(iter(best), None)


def _named_nodes(columns: list[str], wanted: int) -> list[str]:
    """Columns named after what a node is, such as an account, or a user and a product."""
    actors = [column for column in columns if mentions(column, words.ACTOR)]
    items = [c for c in columns if mentions(c, words.ITEM) and c not in actors]
    return next((found for found in (actors, actors + items) if len(found) == wanted), [])


def _ends_by_values(table: Table, columns: list[str], known: str | None) -> list[str]:
    """The two ends of an edge draw on the same ids; without names they also come first."""

    def overlap(first: str, second: str) -> bool:
        ids = [set(table.sample(column).to_pylist()) for column in (first, second)]
        # Small counts and ratings fall among numeric ids by chance, but cover few of them.
        least = 0 if table.kinds[first] == "text" else max(map(len, ids)) / 10
        return len(ids[0] & ids[1]) > least

    if known:
        return [column for column in columns if overlap(known, column)]
    if not table.has_header and len(columns) > 2:
        first, second, third = columns[:3]
        if _counts_rows(table, first) and not _counts_rows(table, second):
            return [] if overlap(second, third) or table.kinds[second] == "text" else columns[:2]
        if table.kinds[second] != "text" or overlap(first, second):
            return [first, second]
    columns = [column for column in columns[:MOST_CANDIDATES] if not _counts_rows(table, column)]
    pairs = [list(pair) for pair in combinations(columns, 2) if overlap(*pair)]
    if len(columns) == 2 or not (pairs or table.has_header):
        return columns[:2]
    return pairs[0] if len(pairs) == 1 else []


def _sample_numbers(table: Table, column: str) -> np.ndarray:
    """Numbers to judge a column by. Doubts about their spelling wait until it has a role."""
    try:
        numbers = read_numbers(table.head(SAMPLE_ROWS), column, ImportDraft(PROPOSE))
    except InputError:
        return np.empty(0)
    return numbers[~np.isnan(numbers)]


def _counts_rows(table: Table, column: str) -> bool:
    steps = np.diff(_sample_numbers(table, column))
    return table.kinds[column] == "whole" and len(steps) > 4 and bool((steps == 1).all())


def _holds_numbers(table: Table, column: str) -> bool:
    if mentions(column, words.IDENTIFIER):
        return False
    if table.kinds[column] == "text" and mentions(column, words.AMOUNT):
        return share(table.sample(column), r"^([A-Z]{3} )?\W?\pN") >= 0.5
    return table.kinds[column] in ("whole", "fraction")


def _is_signed_score(table: Table, column: str) -> bool:
    numbers = _sample_numbers(table, column)
    return bool((numbers < 0).any() and (abs(numbers) <= 10).all() and (numbers % 1 == 0).all())


def _time(table: Table, columns: list[str]) -> str:
    numeric = [column for column in columns if table.kinds[column] in ("whole", "fraction")]
    dates = [column for column in columns if table.kinds[column] == "date"]
    if not table.has_header:
        epochs = [column for column in numeric if epoch_unit(_sample_numbers(table, column))]
        return next(iter(dates + epochs), "")
    named = [
        column
        for column in dates + numeric
        if mentions(column, words.TIME) and (column in dates or not mentions(column, words.AMOUNT))
    ]
    return next(iter(named + dates), "")
