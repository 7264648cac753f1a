"""Which columns of a table are the two ends of its rows."""

from functools import partial
from itertools import combinations

import pyarrow as pa

from gadengine.errors import InputError
from gadengine.io import words
from gadengine.io.identifiers import kind_of
from gadengine.io.ids import as_ids
from gadengine.io.roles import counts_rows, sample_numbers
from gadengine.io.table import Table
from gadengine.io.words import mentions
from gadengine.options import ReadOptions

MOST_CANDIDATES = 12
_MEASURES = words.AMOUNT | words.RATING | words.TIME | words.PROPERTY | words.DEBIT | words.CREDIT
_BANK_QUALIFIERS = words.SIDES | words.IDENTIFIER | words.CODE | words.NAME
_OPPOSITE_OF_SOURCE = frozenset({"target", "tgt", "dst", "dest", "destination", "sink"})
_SENDERS = (words.ACTOR | words.SOURCE) - {"source"}
End = tuple[str, ...]


def find_ends(table: Table, options: ReadOptions) -> tuple[End, End]:
    """The target is () for a table of records, which have no counterparty."""
    if len(table.columns) < 2:
        raise InputError(
            f"{table.name} has one column, and an edge needs two: its source and its target. "
            "Separate them with commas, semicolons, tabs, pipes or spaces."
        )
    given = table.spanned("source", options.source or None), table.spanned("target", options.target)
    if given[0] and given[0] == given[1]:
        raise table.error(f"--source and --target are both {given[0][0]!r}. Choose two columns.")
    if given[0] and given[1] is not None:
        return given[0], given[1]
    if any(len(end or ()) > 1 for end in given):
        raise table.error("one end spans columns, so set both --source and --target.")
    links = [table.find(column) for column in options.link_by or ()]
    plausible = [c for c in table.columns if _could_be_ids(table, c) or len(table.columns) == 2]
    plausible = [column for column in plausible if column not in links]
    if len(plausible) > 2:
        plausible = [column for column in plausible if not _is_detail(table, column, plausible)]
    source, target = (end[-1] if end else None for end in given)
    source = source or _named_end(table, plausible, "source", target)
    if given[1] is None:
        target = target or _named_end(table, plausible, "target", source)
    rest = [column for column in plausible if column not in (source, target)]
    if not target and (subject := _subject(table, rest, source, bool(links) or given[1] == ())):
        return given[0] or (subject,), ()
    wanted = 2 - bool(source) - bool(target)
    found = _named_nodes(rest, wanted) if wanted else []
    if wanted and not found:
        found = rest if len(rest) == wanted else _ends_by_values(table, rest, source or target)
    if len(found) != wanted or given[1] == ():
        option = "target" if source else "source"
        doubt = "it is unclear which columns are the two ends of an edge (--source and --target)"
        others = [column for column in table.columns if column not in (*rest, source, target)]
        raise table.question(f"{doubt}. Which is the {option}?", option, rest + others)
    ends = given[0] or (source or found[0],), given[1] or (target or found[-1],)
    return ends if any(given) else _with_banks(table, *ends)


def _subject(table: Table, columns: list[str], source: str | None, told: bool) -> str | None:
    """Whom the rows are about, if they hold identifiers and name no second party."""
    if not told and (len(table.columns) == 2 or not any(map(kind_of, columns))):
        return None
    others = [column for column in columns if not kind_of(column)]
    parties = [source] if source else []
    parties += [column for column in others if mentions(column, words.ACTOR | words.ITEM)]
    if len(parties) == 1 and not mentions(parties[0], words.ITEM):
        return parties[0]
    named = [column for column in others if mentions(column, words.IDENTIFIER)]
    return None if parties else next(iter(named + others * told), None)


def names_bank(column: str) -> bool:
    return words.names_only(column, words.BANK, _BANK_QUALIFIERS)


def _with_banks(table: Table, source: End, target: End) -> tuple[End, End]:
    """The bank is part of an id once any number is found at two banks."""
    banks = [
        next((c for c in table.columns if names_bank(c) and mentions(c, side)), None)
        for side in (words.SOURCE, words.TARGET)
    ]
    if banks[0] is None or banks[1] is None:
        return source, target
    sides = []
    for bank, own in zip(banks, source + target, strict=True):
        written = table.cells.select([bank, own]).group_by([bank, own]).aggregate([])
        sides.append(pa.table({"bank": as_ids(written[bank]), "own": as_ids(written[own])}))
    pairs = pa.concat_tables(sides).drop_null().group_by(["bank", "own"]).aggregate([])
    if len(pairs["own"].unique()) == len(pairs):
        return source, target
    return (banks[0], *source), (banks[1], *target)


def _could_be_ids(table: Table, column: str) -> bool:
    if table.kinds[column] == "date":
        return False
    if set(words.words(column)) <= words.SIDES | words.NODE:
        return True
    is_measure = mentions(column, _MEASURES) and not mentions(column, words.IDENTIFIER)
    if is_measure or names_bank(column):
        return False
    if table.kinds[column] == "fraction":
        # Whole numbers saved as floats can be ids, and so can a column with a few words in it.
        numbers = sample_numbers(table, column)
        return len(numbers) > 0 and not (numbers % 1).any()
    return len(table.sample(column)) > 0


def _is_detail(table: Table, column: str, columns: list[str]) -> bool:
    """A name beside its id, or a "source" such as web or app beside the party itself."""
    others = [other for other in columns if other != column]
    *whose, last = words.words(column) or [""]
    if whose and last == "name":
        return any(words.words(other) in (whose, [*whose, "id"]) for other in others)
    if "source" not in (*whose, last) or mentions(column, words.NODE | words.HELD):
        return False
    is_paired = any(mentions(c, _OPPOSITE_OF_SOURCE) or _overlap(table, column, c) for c in others)
    return not is_paired and any(mentions(c, _SENDERS) for c in others)


def _overlap(table: Table, first: str, second: str) -> bool:
    ids = [set(table.sample(column).to_pylist()) for column in (first, second)]
    # Small counts and ratings fall among numeric ids by chance, but cover few of them.
    least = 0 if table.kinds[first] == "text" else max(map(len, ids)) / 10
    return len(ids[0] & ids[1]) > least


def _named_end(table: Table, columns: list[str], side: str, taken: str | None) -> str | None:
    own, other = (words.SOURCE, words.TARGET)[:: 1 if side == "source" else -1]
    terse = frozenset({"start" if side == "source" else "end"})
    ranked = {
        column: (
            set(words.words(column)) <= own | terse | words.NODE,
            not mentions(column, words.HELD),
            mentions(column, words.NODE),
        )
        for column in columns
        if column != taken
        and not mentions(column, other)
        and (mentions(column, own) or (mentions(column, terse) and mentions(column, words.NODE)))
    }
    best = [column for column, rank in ranked.items() if rank == max(ranked.values())]
    if len(best) > 1:
        raise table.question(f"several columns could be the {side}.", side, best)
    return next(iter(best), None)


def _named_nodes(columns: list[str], wanted: int) -> list[str]:
    """Columns named after what a node is, such as an account, or a user and a product."""
    actors = [column for column in columns if mentions(column, words.ACTOR)]
    items = [c for c in columns if mentions(c, words.ITEM) and c not in actors]
    holders = [column for column in actors if not kind_of(column)]  # of a card, say
    goods = [column for column in items if not kind_of(column)]
    readings = (holders, holders + goods, actors, actors + items)
    return next((found for found in readings if len(found) == wanted), [])


def _ends_by_values(table: Table, columns: list[str], known: str | None) -> list[str]:
    """The two ends of an edge draw on the same ids; without names they also come first."""
    overlap = partial(_overlap, table)
    if known:
        return [column for column in columns if overlap(known, column)]
    if not table.has_header and len(columns) > 2:
        first, second, third = columns[:3]
        if counts_rows(table, first) and not counts_rows(table, second):
            return [] if overlap(second, third) or table.kinds[second] == "text" else columns[:2]
        if table.kinds[second] != "text" or overlap(first, second):
            return [first, second]
    columns = [column for column in columns[:MOST_CANDIDATES] if not counts_rows(table, column)]
    pairs = [list(pair) for pair in combinations(columns, 2) if overlap(*pair)]
    if len(columns) == 2 or not (pairs or table.has_header):
        return columns[:2]
    return pairs[0] if len(pairs) == 1 else []
