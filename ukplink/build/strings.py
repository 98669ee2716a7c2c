"""Arrow's columns of strings as arrays, without a Python object for each string."""

from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ukplink.text.hashing import hash_spans
from ukplink.text.words import Words, split_words
from ukplink.util.arrays import Ragged
from ukplink.util.compiled import Array

Strings: TypeAlias = pa.Array | pa.ChunkedArray


def ragged_strings(strings: Strings | list[str]) -> Ragged:
    """In UTF-8."""
    strings = pa.array(strings, pa.large_string()) if isinstance(strings, list) else strings
    whole = strings.cast(pa.large_string()).fill_null("")
    if isinstance(whole, pa.ChunkedArray):
        whole = whole.chunk(0) if whole.num_chunks == 1 else whole.combine_chunks()
    _, offset_buffer, data = whole.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[whole.offset :][: len(whole) + 1]
    values = np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]
    return Ragged(offsets - offsets[0], values)


def arrow_strings(strings: Ragged) -> pa.Array:
    buffers = map(pa.py_buffer, (strings.offsets.astype(np.int64), strings.values))
    return pa.LargeStringArray.from_buffers(len(strings), *buffers)


def characters_of(strings: Strings) -> tuple[Array, Array]:
    """As `codepoints` gives them."""
    content, offsets = ragged_strings(strings).values, np.zeros(len(strings) + 1, np.int64)
    np.cumsum(np.asarray(pc.utf8_length(strings).fill_null(0)), out=offsets[1:])
    return np.frombuffer(str(content.data, "utf-8").encode("utf-32-le"), np.uint32), offsets


def hashes_of(strings: Strings) -> Array:
    characters, offsets = characters_of(strings)
    return hash_spans(characters, offsets[:-1], offsets[1:])


def words_of(strings: Strings) -> Words:
    return split_words(strings.to_pylist())


def spellings_of(words: Words, first: Array, stop: Array) -> pa.Array:
    return pa.array(words.spellings(first, stop), pa.string())
