"""The column kernels against plain loops."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ukplink.util import lists as groups
from ukplink.util.hashtable import factorize, positions_among

VALUES = st.integers(-3, 3).map(float)
# Long groups are sorted in another way than short ones.
GROUPS = st.lists(st.lists(VALUES) | st.lists(VALUES, min_size=65, max_size=70), max_size=4)


def columns(lists):
    return np.array([v for own in lists for v in own], float), np.cumsum([0, *map(len, lists)])


@given(GROUPS)
def test_best_order_and_ranks_keep_equals_in_their_order(lists):
    values, offsets = columns(lists)
    orders = [
        sorted(range(first, first + len(own)), key=lambda row: -values[row])
        for first, own in zip(offsets[:-1], lists, strict=True)
    ]
    assert groups.best_rows(values, offsets).tolist() == [[*own, -1][0] for own in orders]
    assert groups.order_within(values, offsets).tolist() == [row for own in orders for row in own]
    ranks = [own.index(row) for own in orders for row in sorted(own)]
    assert groups.ranks(values, offsets).tolist() == ranks


@given(GROUPS)
def test_a_margin_is_the_lead_over_the_best_other(lists):
    expected = [
        value - max(own[:n] + own[n + 1 :], default=math.nan)
        for own in lists
        for n, value in enumerate(own)
    ]
    np.testing.assert_array_equal(groups.margins(*columns(lists)), expected)


@given(GROUPS)
def test_softmax_does_not_overflow(lists):
    values, offsets = columns(lists)
    expected = [math.exp(value) / sum(map(math.exp, own)) for own in lists for value in own]
    assert groups.softmax(values + 1000, offsets).tolist() == pytest.approx(expected)


def test_shares_of_nothing_are_zero_and_a_floor_keeps_weak_groups_weak():
    values, owners = np.array([0, 0.1, 1, 3]), np.array([0, 1, 2, 2])
    assert groups.shares(values, owners).tolist() == [0, 1, 0.25, 0.75]
    assert groups.shares(values, owners, floor=1).tolist() == [0, 0.1, 0.25, 0.75]


def test_row_sums_skip_missing_rows():
    table, rows = np.array([[1, 2], [10, 20]], np.float32), np.array([0, 1, -1])
    sums = groups.row_sums_by(np.array([0, 0, 1]), np.array([2.0, 1, 1]), table, rows, 2)
    assert sums.tolist() == [[12, 24], [0, 0]]


@given(st.lists(st.integers(0, 2**63 - 1) | st.integers(0, 5)))
def test_keys_are_numbered_in_order_of_first_occurrence(keys):
    firsts, codes = factorize(np.array(keys, np.int64))
    distinct = list(dict.fromkeys(keys))
    assert firsts.tolist() == [keys.index(key) for key in distinct]
    assert codes.tolist() == [distinct.index(key) for key in keys]


@given(st.lists(st.tuples(st.lists(st.integers(0, 5)), st.integers(0, 6))))
def test_limited_ranks_stop_counting_at_their_limit(lists):
    values = np.array([value for own, _ in lists for value in own], float)
    offsets = np.cumsum([0, *(len(own) for own, _ in lists)])
    limits = np.array([limit for _, limit in lists], np.int64)
    expected = np.minimum(groups.ranks(values, offsets), limits[groups.owners_of(offsets)])
    assert groups.ranks(values, offsets, limits).tolist() == expected.tolist()


@given(st.lists(st.integers(0, 30), unique=True), st.lists(st.integers(-2, 30)))
def test_positions_are_those_in_the_known_keys(known, wanted):
    found = positions_among(np.array(known, np.int64), np.array(wanted, np.int64))
    assert found.tolist() == [known.index(key) if key in known else -1 for key in wanted]
