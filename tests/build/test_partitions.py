import numpy as np
import pyarrow as pa
import pytest

from ukplink.build import partitions
from ukplink.build.partitions import Partitions, sorted_runs


@pytest.mark.parametrize("room", [0, 5000, 10**9])
@pytest.mark.parametrize("buffer", [100, 40_000, 10**9])
def test_partitions_ascend_keep_the_order_of_arrival_and_free_their_disk(
    tmp_path, monkeypatch, buffer, room
):
    monkeypatch.setattr(partitions, "BUFFER_BYTES", buffer)
    keys = np.random.default_rng(0).integers(0, 100, 1000)
    rows = pa.table({"key": keys, "text": [f"é{number}" for number in range(1000)]})
    filed = Partitions(tmp_path / "rows", 5, lambda keys: keys / 170, room)
    for first in range(0, 1100, 70):
        filed.add(rows.slice(first, 70))
    assert any(tmp_path.iterdir()) == (max(buffer, room) < 10**9)
    parts = [read().sort_by("key") for read in filed.readers()]
    assert len(parts) == (1 if buffer == 10**9 else 3)
    assert pa.concat_tables(parts).equals(rows.sort_by("key"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("size", [0, 1, 2, 50, 5000])
def test_sorted_runs_agree_with_a_stable_sort(size):
    random = np.random.default_rng(size)
    keys, ties = random.integers(0, 40, size) << 55, random.permutation(size)
    order, offsets = sorted_runs(keys)
    assert order.tolist() == np.argsort(keys, kind="stable").tolist()
    assert np.diff(offsets).tolist() == np.unique(keys, return_counts=True)[1].tolist()
    assert sorted_runs(keys, ties)[0].tolist() == np.lexsort((ties, keys)).tolist()
