"""What the columns beside a row's ends are: its time, money, rating, relation, id and label."""

from dataclasses import replace
from typing import Any

import numpy as np

from gadengine.errors import InputError
from gadengine.io import words
from gadengine.io.draft import PROPOSE, ImportDraft, listed
from gadengine.io.labels import distinct_keywords, label_columns, meaning
from gadengine.io.table import SAMPLE_ROWS, Table
from gadengine.io.values import epoch_unit, read_numbers
from gadengine.io.words import mentions, names_only
from gadengine.options import ReadOptions

_SINGLE = ("amount", "debit", "credit", "rating", "currency", "relation", "row_id", "row_label")
_MONEY = words.AMOUNT | {"money"}
_MOST_RELATIONS = 50


def find_roles(table: Table, ends: tuple[str, ...], options: ReadOptions) -> dict[str, Any]:
    """A column for each role, or "" where there is none; for the time, a tuple."""
    roles: dict[str, Any] = {role: table.chosen(role, getattr(options, role)) for role in _SINGLE}
    time = table.spanned("time", options.time)
    taken = [*ends, *(time or ()), *filter(None, roles.values())]
    if twice := {column for column in taken if taken.count(column) > 1}:
        raise table.error(f"{listed(twice)} has two roles. Give each column one.")
    taken += map(table.find, options.link_by or ())
    free = [c for c in table.columns if c not in taken and table.kinds[c] != "empty"]

    def propose(role: str, columns: list[str]) -> None:
        if roles[role] is None:
            roles[role] = next((column for column in columns if column in free), "")
        free[:] = [column for column in free if column != roles[role]]

    time = _time(table, free) if time is None else time
    free = [column for column in free if column not in time]
    numeric = [column for column in free if _holds_numbers(table, column)]
    pair = _debit_and_credit(table) if roles["amount"] is None else []
    propose("debit", pair[:1])
    propose("credit", pair[1:])
    amounts = [c for c in numeric if mentions(c, words.AMOUNT) and not mentions(c, words.RATING)]
    amounts.sort(key=lambda c: (mentions(c, words.CHARGES), not _says_amount(c)))
    if not table.has_header and not (roles["amount"] or roles["rating"]):
        amounts = [column for column in numeric if not counts_rows(table, column)][:1]
    scores = [c for c in amounts + numeric if c in amounts or "score" in words.words(c)]
    scores = [c for c in scores if _is_score(table, c) and not _says_amount(c)]
    propose("rating", [column for column in numeric if mentions(column, words.RATING)] + scores)
    propose("amount", [] if roles["debit"] or roles["credit"] else amounts)
    propose("currency", _currencies(table, free, roles["amount"] or roles["debit"]))
    propose("row_label", [] if options.label == "" else _row_labels(table, free, roles, options))
    propose("relation", [column for column in free if _is_relation(table, column)])
    propose("row_id", [column for column in free if _is_row_id(table, column)])
    return roles | {"time": time}


def sample_numbers(table: Table, column: str) -> np.ndarray:
    """Numbers to judge a column by. Doubts about their spelling wait until it has a role."""
    try:
        head = replace(table, cells=table.cells[:SAMPLE_ROWS])
        numbers = read_numbers(head, column, ImportDraft(PROPOSE))
    except InputError:
        return np.empty(0)
    return numbers[~np.isnan(numbers)]


def counts_rows(table: Table, column: str) -> bool:
    steps = np.diff(sample_numbers(table, column))
    return table.kinds[column] == "whole" and len(steps) > 4 and bool((steps == 1).all())


def _says_amount(column: str) -> bool:
    return bool({"amount", "amt"} & set(words.words(column)))


def _holds_numbers(table: Table, column: str) -> bool:
    if mentions(column, words.IDENTIFIER):
        return False
    if table.kinds[column] == "text" and mentions(column, words.AMOUNT):
        return table.share(column, r"^([A-Z]{3})?\W{0,3}\pN") >= 0.5
    return table.is_numeric(column)


def _is_score(table: Table, column: str) -> bool:
    """Whole numbers from -10 to 10 with some below zero or, under no name for a weight, stars."""
    numbers = sample_numbers(table, column)
    if (numbers < 0).any():
        return bool((abs(numbers) <= 10).all() and (numbers % 1 == 0).all())
    on_scale = len(numbers) > 0 and (numbers % 0.5 == 0).all() and 4 <= numbers.max() <= 5
    # Counts thin out upwards, while most stars are high.
    return bool(on_scale and np.median(numbers) >= 3 and not mentions(column, words.AMOUNT))


def _time(table: Table, columns: list[str]) -> tuple[str, ...]:
    numeric = [column for column in columns if table.is_numeric(column)]
    dates = [column for column in columns if table.kinds[column] == "date"]
    named = [c for c in dates + numeric if mentions(c, words.TIME)]
    found = [c for c in named if c in dates or not mentions(c, words.AMOUNT)] + dates
    found.sort(key=lambda column: mentions(column, words.ACTOR | words.SIDES))  # as of a birth
    if not table.has_header:
        found = dates + [column for column in numeric if epoch_unit(sample_numbers(table, column))]
    if not found or table.share(found[0], r"[1-9]\d?:\d\d|:0?[1-9]"):
        return tuple(found[:1])
    clocks = [c for c in columns if table.share(c, r"^\d\d?:\d\d") > 0.8]
    clocks += [column for column in numeric if words.words(column) == ["hour"]]
    return (found[0], *clocks[: found[0] in dates or mentions(found[0], frozenset({"date"}))])


def _debit_and_credit(table: Table) -> list[str]:
    pair = []
    for side in (words.DEBIT, words.CREDIT):
        named = [c for c in table.columns if names_only(c.partition("(")[0], side, _MONEY)]
        pair += [column for column in named if table.kinds[column] != "date"][:1]
    holds_money = any(sample_numbers(table, column).any() for column in pair)
    return pair if len(pair) == 2 and holds_money else []


def _currencies(table: Table, columns: list[str], amount: str) -> list[str]:
    """Of several, the one that follows the amount."""
    found = [c for c in columns if mentions(c, words.CURRENCY) and table.kinds[c] != "fraction"]
    after = table.columns[table.columns.index(amount) :] if amount else []
    return [column for column in after if column in found] + found * bool(amount)


def _row_labels(table: Table, columns: list[str], roles: dict, options: ReadOptions) -> list[str]:
    if roles["row_label"] is not None:
        return []
    # A column such as sender_is_fraud is about one end, not about the row.
    found = label_columns(table, [c for c in columns if not mentions(c, words.SIDES)])
    if not options.anomalous:
        telling = [c for c in found if any(map(meaning, distinct_keywords(table, c, 10)))]
        found = [c for c in found if c in telling or mentions(c, words.FRAUD)]
    if len(found) > 1:
        raise table.question("several columns could label the rows.", "row_label", found)
    return found


def _is_relation(table: Table, column: str) -> bool:
    """Not a column that is blank or "normal" on honest rows: that would give the label away."""
    if not names_only(column, words.RELATION, words.ROW | {"code"}):
        return False
    values = distinct_keywords(table, column, _MOST_RELATIONS)
    filled = len(table.sample(column)) * (1 - table.share(column, "(?i)^(none|n/?a|-1?)$"))
    is_full = filled > 0.9 * min(len(table), SAMPLE_ROWS)
    return is_full and not values & words.CLASSES and bool(values - {"directed", "undirected"})


def _is_row_id(table: Table, column: str) -> bool:
    if not names_only(column, words.ROW_ID, words.ROW | words.IDENTIFIER):
        return False
    cells = table.sample(column)[: table.files[0][1] if table.files else None]
    return len(cells.unique()) == len(cells)
