"""A node table's other columns as attributes, leaving out those that would mislead a detector."""

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.sparse as sp

from gadengine.errors import InputError
from gadengine.graph import as_numbers
from gadengine.io import words
from gadengine.io.draft import ImportDraft, listed
from gadengine.io.limits import check_claim
from gadengine.io.table import TEXT, Table, as_text, distinct_texts, share, to_series, without_gaps
from gadengine.io.values import read_numbers, read_times

WIDE_COLUMNS = 100
MOSTLY_ZERO = 0.25
MOST_SPELLINGS = 1000
CHANCE = 1e-4


def read_attribute(table: Table, column: str, draft: ImportDraft) -> pd.Series:
    """A column as numbers, booleans, dates or a category."""
    kind = table.kinds[column]
    is_code = kind == "whole" and _is_code(table, column)
    if kind == "date" or (kind == "whole" and words.mentions(column, words.MOMENT) and not is_code):
        return pd.Series(read_times(table, column, draft))
    if kind in ("whole", "fraction") and not is_code:
        return pd.Series(read_numbers(table, column, draft), copy=False)
    # "NA" is Namibia or North America as often as it is a gap.
    text = as_text(table[column])
    text = text if share(text[:1000], "^[A-Z]{2}$") > 0.9 else without_gaps(text)
    category = as_category(text)
    spellings = [words.keyword(value) for value in category.cat.categories[:20]]
    if spellings and set(spellings) <= words.TRUE | words.FALSE:
        truth = np.array([value in words.TRUE for value in spellings])[category.cat.codes]
        gaps = category.isna().to_numpy()
        return pd.Series(pd.arrays.BooleanArray(truth, gaps) if gaps.any() else truth)
    return read_category(table, column, text, draft)


def row_attribute(table: Table, column: str) -> pd.Series:
    """Plain numbers as numbers, and the rest as it was written."""
    kind = table.kinds[column]
    if kind == "fraction" or (kind == "whole" and not _is_code(table, column)):
        numbers = table.floats(column)
        if numbers is not None and not (np.abs(numbers) > 2**53).any():
            return pd.Series(numbers)
    return to_series(table[column])


def _is_code(table: Table, column: str) -> bool:
    """Whether whole numbers name things: "account_no" and 007 do, "no_of_cards" does not."""
    suffix = set(words.words(column)[1:][-1:])
    is_named = words.mentions(column, words.CODE) or bool(suffix & words.IDENTIFIER)
    return is_named or table.share(column, r"^0\d") > 0


def read_category(table: Table, column: str, text: pa.Array, draft: ImportDraft) -> pd.Series:
    """Merge values that differ only as "Retail" and "retail." do, under the commonest spelling."""
    category = as_category(text)
    if len(category.cat.categories) > MOST_SPELLINGS:
        return category
    commonest: dict[str, str] = {}
    by_frequency = category.value_counts().index
    spelling = {value: commonest.setdefault(words.keyword(value), value) for value in by_frequency}
    if merged := [value for value, common in spelling.items() if value != common]:
        draft.note(table, f"in {column!r}, other spellings are merged: {listed(merged)}.")
        return category.map(spelling).astype(TEXT).astype("category")
    return category


def as_category(cells: pa.Array | pa.ChunkedArray) -> pd.Series:
    codes, texts = distinct_texts(cells)
    return pd.Series(to_series(texts).astype("category").array.take(codes))


def why_useless(column: str, values: pd.Series) -> str | None:
    """Why a column cannot describe nodes, if it cannot."""
    known = values.dropna()
    if known.empty:
        return "it is empty"
    if len(known) == len(values) and (known == known.iloc[0]).all():
        return "it has one value"
    if isinstance(values.dtype, pd.CategoricalDtype):
        distinct = len(values.cat.categories)
        if distinct > max(20, len(known) / 2) or distinct == len(known) > 4:
            return "its values mostly differ, like ids or free text"
    elif column in ("1", "index", "Unnamed: 0") and (np.diff(as_numbers(known)) == 1).all():
        return "it numbers the rows"
    return None


def gives_label_away(values: pd.Series, anomalous: np.ndarray, normal: np.ndarray) -> bool:
    """Whether a column singles out anomalies without one mistake, more surely than chance would.

    Either it parts the two classes completely, or it is the same for all normal nodes and
    different for many anomalies, like the date on which a fraud was found.
    """
    if not anomalous.any() or not normal.any():
        return False
    is_category = isinstance(values.dtype, pd.CategoricalDtype)
    cells = np.nan_to_num(as_numbers(values.cat.codes if is_category else values), nan=-np.inf)
    bad, good = cells[anomalous], cells[normal]
    if good.min() == good.max():
        exposed = int((bad != good[0]).sum())
    elif is_category:
        few = len(values.cat.categories) < (len(bad) + len(good)) / 5
        exposed = len(bad) * (few and not np.isin(bad, good).any())
    else:
        exposed = len(bad) * bool(bad.min() > good.max() or bad.max() < good.min())
    drawn = np.arange(exposed)
    by_chance = np.log((len(bad) - drawn) / (len(bad) + len(good) - drawn)).sum()
    return exposed >= len(bad) / 4 and by_chance < np.log(CHANCE)


def split_columns(name: str, columns: pd.DataFrame) -> tuple[pd.DataFrame, sp.csr_array | None]:
    """Take a wide, mostly zero block of numbers, such as word counts, out of the columns."""
    numbers = columns.select_dtypes(float)
    if numbers.shape[1] <= WIDE_COLUMNS:
        return columns, None
    _, sparse = split_matrix(name, numbers.fillna(0).to_numpy())
    return (columns, None) if sparse is None else (columns.drop(columns=numbers.columns), sparse)


def split_matrix(
    name: str, matrix: np.ndarray | sp.csr_array
) -> tuple[pd.DataFrame, sp.csr_array | None]:
    """An attribute matrix as float32 columns or, if it is wide and mostly zero, as sparse rows."""
    with np.errstate(over="ignore"):
        matrix = matrix.astype(np.float32)
    cells = matrix if isinstance(matrix, np.ndarray) else matrix.data
    if np.isinf(cells).any():
        raise InputError(f"{name} has an infinite attribute. Replace it with a number or NaN.")
    rows, width = matrix.shape
    if width > WIDE_COLUMNS and np.count_nonzero(cells) < MOSTLY_ZERO * rows * width:
        sparse = sp.csr_array(matrix)
        sparse.data[np.isnan(sparse.data)] = 0
        sparse.eliminate_zeros()
        return pd.DataFrame(), sparse
    check_claim(name, rows * width, "cells", " of attributes")
    dense = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
    return pd.DataFrame(dense, columns=[f"x{index}" for index in range(width)], copy=False), None
