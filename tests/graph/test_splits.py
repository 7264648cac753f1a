import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from gadengine.graph import TEST, TRAIN, UNASSIGNED, VALIDATION
from gadengine.graph.splits import complete_split, draw_split, stratified_split

IDS = pd.Index([f"n{node}" for node in range(120)])


def test_splits_are_stratified_and_leave_unknown_nodes_out():
    labels = np.repeat([1, 0, -1], [20, 200, 30])
    split = stratified_split(labels, 0)
    assert np.bincount(split[:20]).tolist() == [10, 4, 6]
    assert (split[220:] == UNASSIGNED).all()


def test_a_given_split_keeps_its_test_rows_and_gains_validation():
    labels, given_split = np.tile([0, 1], 20), np.repeat([TRAIN, TEST], 20)
    split = complete_split(labels, given_split, 0)
    assert np.array_equal(split == TEST, given_split == TEST)
    assert set(labels[split == VALIDATION]) == {0, 1}


@given(st.integers(0, 50), st.floats(0.1, 0.6))
def test_no_held_out_label_has_a_say_in_the_draw(seed, share):
    rng = np.random.default_rng(seed)
    labels = (rng.random(120) < share).astype(np.int8)
    split = draw_split(IDS, labels, seed)
    other = np.where(split == TEST, rng.integers(-1, 2, 120), labels)
    assert np.array_equal(draw_split(IDS, other, seed), np.where(other < 0, UNASSIGNED, split))


def test_a_node_keeps_its_lot_in_any_order_and_company():
    labels = np.arange(120) % 2
    split = draw_split(IDS, labels, 0)
    assert np.array_equal(draw_split(IDS[:30:-1], labels[:30:-1], 0), split[:30:-1])
    assert TEST in split


def test_with_few_labels_of_a_class_nothing_is_held_out():
    assert set(draw_split(IDS, (np.arange(120) < 6).astype(np.int8), 0)) == {TRAIN}
