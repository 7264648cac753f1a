"""All that one range of accounts shows by itself, from its dealings in and out."""

from typing import NamedTuple

import numpy as np

from gadengine.detectors.rings import constants
from gadengine.kernels.books import TIME, Book
from gadengine.kernels.flows import best_fans, find_hops
from gadengine.kernels.lists import ranges
from gadengine.kernels.loops import Contacts
from gadengine.kernels.passes import find_passes
from gadengine.kernels.sorting import by_owner
from gadengine.machine.shuffle import Columns

ONE_OFF, REPEATED, STANDING = range(3)
Findings = dict[tuple, tuple[np.ndarray, ...]]
"""Arrays that join those of other ranges end to end, by what they are."""


class Fans(NamedTuple):
    """The best of each hub that has one."""

    hub: np.ndarray
    evidence: np.ndarray
    """Before the price of naming the hub among all these."""
    size: np.ndarray
    listed: np.ndarray
    """How many of ``rows`` are its own: none if it cannot pay that price."""
    rows: np.ndarray


def survey(accounts: slice, sent: Columns, received: Columns, axes: list[int]) -> Findings:
    """``axes`` are those of TIME and SUM that the graph has."""
    sides = at_accounts(sent, inward=False), at_accounts(received, inward=True)
    found: Findings = {("contacts",): (_contacts(accounts, sides),)}
    for axis in axes:
        out, in_ = books = [Book.of(rows, accounts, axis) for rows in sides]
        for inward, book in enumerate(books):
            found["fans", axis, inward] = fans_in(book.only(~book.standing), accounts, axis)
        found["hops", axis] = find_hops(in_, out, axis)
        if axis == TIME:
            found["passes",] = find_passes(in_, out)
            found["lifetime",] = (_lifetime(books),)
            for acquaintance in (ONE_OFF, REPEATED):
                found["met", acquaintance] = _first_contacts(accounts, sides, acquaintance)
    return found


def at_accounts(rows: Columns, inward: bool) -> Columns:
    """Dealings, in their own order, as their targets or else their sources see them."""
    account, other = (rows[end] for end in ("source", "target")[:: -1 if inward else 1])
    is_new = (np.diff(account, prepend=-1) != 0) | (np.diff(other, prepend=-1) != 0)
    party, standing = np.cumsum(is_new, dtype=np.int32), rows["acquaintance"] == STANDING
    return rows | {"account": account, "other": other, "party": party, "standing": standing}


def fans_in(book: Book, accounts: slice, axis: int) -> Fans:
    evidence, bounds = best_fans(book, axis)
    hubs = np.flatnonzero(evidence)
    parties = np.diff(np.r_[0, np.cumsum(book.opens)][book.indptr])[hubs]
    # Naming a fan takes its hub, and the first and last of its dealings.
    evidence = evidence[hubs] / (constants.HABITS + parties / constants.BUSY)
    evidence -= 2 * np.log(np.diff(book.indptr)[hubs])
    first, size = bounds[hubs, 0], bounds[hubs, 1] - bounds[hubs, 0]
    listed = size * (evidence > np.log(len(hubs) or 1))
    return Fans(hubs + accounts.start, evidence, size + 1, listed, book.row[ranges(first, listed)])


def _contacts(accounts: slice, sides: tuple[Columns, ...]) -> np.ndarray:
    """(accounts, acquaintance, side): how many it pays, and how many it is paid by."""
    size, counts = accounts.stop - accounts.start, []
    for rows in sides:
        kinds = (rows["account"] - accounts.start) * 3 + rows["acquaintance"]
        counts.append(np.bincount(kinds[rows["opens"]], minlength=3 * size).reshape(size, 3))
    return np.stack(counts, axis=2, dtype=np.int32)


def _lifetime(books: list[Book]) -> np.ndarray:
    """The share of the period in which each account is active, allowing for its gaps."""
    dealings = sum(np.diff(book.indptr) for book in books)
    first, last = np.ones(len(dealings)), np.zeros(len(dealings))  # type: ignore[arg-type]
    for book in books:
        starts = book.indptr[active := np.flatnonzero(np.diff(book.indptr))]
        first[active] = np.minimum(first[active], book.low[starts, TIME])
        last[active] = np.maximum(last[active], np.maximum.reduceat(book.high[:, TIME], starts))
    return np.minimum((last - first) * (dealings + 1) / np.maximum(dealings - 1, 1), 1)


def _first_contacts(accounts: slice, sides: tuple[Columns, ...], acquaintance: int) -> Contacts:
    """With each account's count in place of ``indptr``."""
    chosen = [np.flatnonzero(own["opens"] & (own["acquaintance"] == acquaintance)) for own in sides]

    def both(name: str) -> np.ndarray:
        return np.concatenate(
            [own[name].take(at, 0) for own, at in zip(sides, chosen, strict=True)]
        )

    own, low, size = both("account") - accounts.start, both("low"), accounts.stop - accounts.start
    order, starts = by_owner(own, low[:, TIME], size)
    row, other, high = (both(name).take(order, 0) for name in ("row", "other", "high"))
    return Contacts(np.diff(starts), row, other, low.take(order, 0), high, order < len(chosen[0]))
