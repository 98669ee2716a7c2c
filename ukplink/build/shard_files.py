"""How a shard's tables lie on disk.

Hashes do not compress, so a shard stores few: a link refers to its rows in `names` and `targets`,
and their hashes are computed again from their strings. A link's start is stored as its distance
from the last one's, and its end as its length.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ukplink.build.strings import hashes_of
from ukplink.util.compiled import Array

# The columns of `links` that refer to another table, and the hashes that they stand for.
_REFERENCES = {"key": ("names", "key"), "target": ("targets", "hash")}
# Such a hash is stored as its difference from that of the string, which is nearly always 0.
_HASHED = {"names": ("key", "spelling"), "targets": ("hash", "title")}
# Zstandard's levels. The second takes a fifth longer over a dump, and a twelfth less disk.
QUICK, TIGHT = 3, 9
_FIRST_ROW = -2  # references count down from here. Any other value stands for itself
_SPLIT, _STRINGS = "BYTE_STREAM_SPLIT", "DELTA_LENGTH_BYTE_ARRAY"
_ENCODINGS = {
    "links": dict.fromkeys(("key", "target", "start", "end"), _SPLIT),
    "names": {"spelling": _STRINGS},
    "targets": {"title": _STRINGS},
}


def _with(table: pa.Table, name: str, values: Array) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, pa.array(values))


def _toggled(table: pa.Table, hashes: str, strings: str) -> pa.Table:
    return _with(table, hashes, table[hashes].to_numpy() ^ hashes_of(table[strings]))


def shard_files(tables: Mapping[str, pa.Table], level: int = QUICK) -> dict[str, bytes]:
    """By file name. They travel back as bytes, so workers need no shared disk."""
    starts, ends = (tables["links"][name].to_numpy() for name in ("start", "end"))
    links = _with(tables["links"], "start", np.diff(starts, prepend=np.int32(0)))
    links = _with(links, "end", ends - starts)
    for column, (name, hashes) in _REFERENCES.items():
        rows = pc.index_in(links[column], tables[name][hashes]).fill_null(-1).to_numpy()
        links = _with(links, column, np.where(rows < 0, links[column], _FIRST_ROW - rows))
    files = {}
    for name, table in {**tables, "links": links}.items():
        sink = pa.BufferOutputStream()
        pq.write_table(
            _toggled(table, *_HASHED[name]) if name in _HASHED else table,
            sink,
            compression="zstd",
            compression_level=level,
            column_encoding=_ENCODINGS.get(name),
            use_dictionary=False,
            write_statistics=False,
        )
        files[f"{name}.parquet"] = sink.getvalue().to_pybytes()
    return files


def _restored_links(folder: Path, file: pq.ParquetFile, columns: Sequence[str]) -> pa.Table:
    needed = {*columns, "start"} if "end" in columns else set(columns)
    table = file.read(list(needed), use_threads=False)
    if "start" in needed:
        starts = np.cumsum(table["start"].to_numpy(), dtype=np.int32)
        table = _with(table, "start", starts)
        table = _with(table, "end", starts + table["end"].to_numpy()) if "end" in needed else table
    for column in _REFERENCES.keys() & needed:
        other, hashes = _REFERENCES[column]
        values = table[column].to_numpy().copy()
        refers = values <= _FIRST_ROW
        known = read_table(folder, other, [hashes])[hashes].to_numpy()
        values[refers] = known[_FIRST_ROW - values[refers]]
        table = _with(table, column, values)
    return table.select(columns)


def read_table(folder: Path, name: str, columns: Sequence[str] | None = None) -> pa.Table:
    """The table as it was given to `shard_files`."""
    with pq.ParquetFile(folder / f"{name}.parquet", pre_buffer=False) as file:
        columns = columns or file.schema_arrow.names
        if name == "links":
            return _restored_links(folder, file, columns)
        if name in _HASHED:
            return _toggled(file.read(use_threads=False), *_HASHED[name]).select(columns)
        return file.read(columns, use_threads=False)
