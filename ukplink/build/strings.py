"""Arrow's columns of strings as arrays, without a Python object for each string."""

from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ukplink.kb.schema import title_hashes
from ukplink.text.hashing import hash_spans
from ukplink.text.words import Words, split_characters
from ukplink.util.arrays import Ragged
from ukplink.util.compiled import Array, unchecked_kernel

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


@unchecked_kernel
def _decode(content: Array, offsets: Array, characters: Array, origins: Array) -> None:
    """Arrow's strings are valid UTF-8. Python would hold the GIL while it decoded them."""
    count = origins[0] = 0
    for row in range(len(offsets) - 1):
        position, end = offsets[row], offsets[row + 1]
        while position < end:
            code = np.int64(content[np.uint64(position)])
            position += 1
            if code >= 0x80:
                stop = position + 1 + (code >= 0xE0) + (code >= 0xF0)
                code &= 0x3F >> (stop - position)
                while position < stop and position < end:
                    code, position = code << 6 | content[position] & 0x3F, position + 1
            characters[np.uint64(count)] = code
            count += 1
        origins[row + 1] = count


def characters_of(strings: Strings) -> tuple[Array, Array]:
    """As `codepoints` gives them."""
    content = ragged_strings(strings)
    values, origins = content.values.view(), np.empty_like(content.offsets)
    characters = np.empty(len(values), np.uint32)
    values.flags.writeable = False  # kernels are compiled again for writeable arrays
    _decode(values, content.offsets, characters, origins)
    return characters[: origins[-1]], origins


def hashes_of(strings: Strings) -> Array:
    characters, offsets = characters_of(strings)
    return hash_spans(characters, offsets[:-1], offsets[1:])


def title_hashes_of(titles: pa.Array, case_sensitive: bool) -> Array:
    """As `title_hashes`, which is needed only for those that may lack their capital."""
    hashes = hashes_of(titles)
    rows = np.flatnonzero(pc.invert(pc.match_substring_regex(titles, "^[A-Z0-9]")))
    hashes[rows] = title_hashes(titles.take(rows).to_pylist(), case_sensitive)
    return hashes


def words_of(strings: Strings) -> Words:
    return split_characters(*characters_of(strings))


@unchecked_kernel
def _encode(letters: Array, starts: Array, ends: Array, content: Array, offsets: Array) -> None:
    size = offsets[0] = 0
    for row in range(len(starts)):
        for position in range(starts[row], ends[row]):
            code = np.int64(letters[np.uint64(position)])
            more = 0 if code < 0x80 else 1 + (code >= 0x800) + (code >= 0x10000)
            content[np.uint64(size)] = 0xF80 >> more & 0xFF | code >> 6 * more if more else code
            size += 1
            while more:
                more -= 1
                content[size], size = 0x80 | code >> 6 * more & 0x3F, size + 1
        offsets[row + 1] = size


def spellings_of(words: Words, first: Array, stop: Array) -> pa.Array:
    """`Words.spellings`, as a column."""
    starts, ends = words.bounds[first], words.bounds[stop]
    content = np.empty(4 * (ends - starts).sum(), np.uint8)
    offsets = np.empty(len(starts) + 1, np.int64)
    _encode(words.letters, starts, ends, content, offsets)
    return arrow_strings(Ragged(offsets, content[: offsets[-1]].copy())).cast(pa.string())
