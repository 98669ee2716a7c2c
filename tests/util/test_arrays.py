import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ukplink.kb.storage import ArrayFolder
from ukplink.util.arrays import HashMap, Ragged, decode_rows, distinct, shifted, take

KEYS = st.integers(0, 2**63 - 1) | st.integers(0, 20)
IDS = st.lists(st.integers(-2, 12))


def ragged(rows, dtype):
    values = np.array([value for row in rows for value in row], dtype)
    return Ragged(np.cumsum([0, *map(len, rows)]), values)


def row_or_empty(rows, number):
    return rows[number] if 0 <= number < len(rows) else ""


@given(st.lists(st.lists(st.integers(0, 99))), IDS)
def test_rows_are_those_of_a_list_of_lists(rows, ids):
    table = ragged(rows, np.int32)
    owners, positions = table.rows(np.array(ids, np.int64)).positions()
    expected = [(n, value) for n, row in enumerate(ids) for value in row_or_empty(rows, row)]
    assert list(zip(owners, table.values[positions], strict=True)) == expected


@given(st.lists(st.text()), IDS)
def test_strings_come_back_one_for_each_row(strings, ids):
    table = ragged([string.encode() for string in strings], np.uint8)
    expected = [row_or_empty(strings, number).replace("\0", " ") for number in ids]
    assert decode_rows(table.rows(np.array(ids, np.int64))) == expected


@given(st.lists(KEYS), st.lists(KEYS | st.just(-1)))
def test_a_hash_map_is_a_dictionary_that_keeps_the_first_value(keys, others):
    table = HashMap.of(np.array(keys, np.int64), np.arange(len(keys)))
    expected = [keys.index(key) if key in keys else -1 for key in keys + others]
    assert table.get(np.array(keys + others, np.int64)).tolist() == expected


def test_take_fills_whole_rows_that_are_missing():
    assert take(np.array([[1, 2], [3, 4]]), np.array([1, -1]), 9).tolist() == [[3, 4], [9, 9]]


def test_stored_tables_are_mapped_and_cannot_be_changed(tmp_path):
    folder = ArrayFolder(tmp_path)
    folder.save_ragged("rows", ragged([[1, 2], [], [3]], np.int32))
    folder.save_map("map", HashMap.of(np.array([70, 2**62]), np.array([5, 6])))
    rows = folder.ragged("rows")
    assert (rows.offsets.tolist(), rows.values.tolist()) == ([0, 2, 2, 3], [1, 2, 3])
    assert isinstance(rows.values.base, np.memmap)
    assert not rows.values.flags.writeable
    assert folder.map("map").get(np.array([2**62, 1, 70])).tolist() == [6, -1, 5]


@given(st.lists(st.integers(0, 9)), st.sampled_from([-3, -1, 1, 2]))
def test_shifted_and_distinct_values(values, steps):
    array, places = np.array(values, np.int64), range(len(values))
    expected = [values[place + steps] if place + steps in places else -1 for place in places]
    assert shifted(array, steps, -1).tolist() == expected
    assert distinct(array).tolist() == sorted(set(values))
