"""A row's amount and currency, and which way its money runs."""

from typing import Any

import numpy as np
import pandas as pd

from gadengine.io import words
from gadengine.io.attributes import read_category
from gadengine.io.draft import ImportDraft, listed
from gadengine.io.labels import distinct_keywords, keywords_by_row
from gadengine.io.table import Table
from gadengine.io.values import read_numbers, units_of
from gadengine.machine.scratch import on_disk

_OUT, _IN = words.DEBIT | {"d"}, words.CREDIT | {"c"}


def read_money(table: Table, roles: dict[str, Any], draft: ImportDraft) -> tuple[dict, np.ndarray]:
    """``amount``, ``sign`` and ``currency``, and the rows that run from target to source."""
    forward = np.zeros(len(table), bool)
    if not (column := roles["amount"] or roles["debit"] or roles["credit"]):
        return {}, forward
    if roles["amount"]:
        balance = read_numbers(table, column, draft)
    else:
        debit, credit = (_entries(table, roles[side], draft) for side in ("debit", "credit"))
        if (both := (debit > 0) & (credit > 0)).any():
            raise table.error(f"row {both.argmax() + 1:,} has a debit and a credit. Set --amount.")
        balance = np.where((np.abs(debit) > 0) | np.isnan(credit), -debit, credit)
    # A weight may be below zero. Money is not: its sign says which way it runs.
    is_weight = roles["amount"] and (not table.has_header or "weight" in words.words(column))
    if is_weight and not draft.options.signed:
        return {"amount": balance}, forward

    balance, signed = _as_statement(table, roles, balance, draft.options.signed)
    draft.roles["signed"] = signed
    if signed:
        draft.note(table, f"money out runs from {listed(roles['source'])}, and money in to it.")
    columns: dict[str, np.ndarray | pd.Series] = {"amount": on_disk(np.abs(balance))}
    if not signed and roles["amount"] and (balance < 0).any():
        columns["sign"] = np.sign(balance)
        hint = "Set --signed if that gives the direction."
        draft.note(table, f"{column!r} has its sign set apart. {hint}")
    units = table[roles["currency"]] if roles["currency"] else units_of(table, column)
    if units is not None:
        columns["currency"] = read_category(table, roles["currency"] or column, units, draft)
    return columns, (balance > 0) if signed else forward


def _entries(table: Table, column: str, draft: ImportDraft) -> np.ndarray:
    """Debits or credits, above zero however they are written; a reversal is below."""
    numbers = read_numbers(table, column, draft) if column else np.full(len(table), np.nan)
    return -numbers if np.sum(numbers < 0) > np.sum(numbers > 0) else numbers


def _as_statement(
    table: Table, roles: dict[str, Any], balance: np.ndarray, asked: bool | None
) -> tuple[np.ndarray, bool]:
    """The amounts, below zero where a column marks a debit, and whether signs give direction."""
    # From and To settle the direction; an account and its counterparty do not.
    settled = not roles["target"] or words.mentions(" ".join(roles["source"]), words.SOURCE)
    if asked is False or (asked is None and settled):
        return balance, False
    ends = roles["source"] + roles["target"]
    is_statement = "counter" in ends[-1].lower()
    markers = [c for c in table.columns if c not in ends and _marks_side(table, c, is_statement)]
    if markers and not (balance < 0).any():
        values, codes = keywords_by_row(table, markers[0])
        return np.where(np.isin(values, list(_IN))[codes], balance, -balance), True
    share_out = np.mean(balance < 0)
    looks_so = share_out > 0.5 or (share_out and is_statement)
    return balance, bool(asked or looks_so or not roles["amount"])


def _marks_side(table: Table, column: str, is_statement: bool) -> bool:
    """A statement may hold credits alone, or fees too. A credit card is no credit."""
    values = distinct_keywords(table, column, 10)
    is_pair = len(values) == 2 and values & _OUT and values & _IN
    has_credits = is_statement and values & {"cr", "credit"} and values <= _OUT | _IN | {"fee"}
    return bool(is_pair or has_credits) and not words.mentions(column, words.MEANS)
