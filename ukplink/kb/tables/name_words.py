"""An index from each word of a title, and from its initials, to the entities."""

import numpy as np
import pyarrow as pa

from ukplink.build.extension import Extension
from ukplink.build.partitions import sorted_runs
from ukplink.build.strings import words_of
from ukplink.build.writers import ArrayWriter, index_keys, row_sizes
from ukplink.kb.tables.table import Indexing, Table
from ukplink.kb.title_words import postings
from ukplink.text.words import split_words
from ukplink.util.arrays import Ragged, hash_index, offsets_of
from ukplink.util.compiled import Array


def _postings(first: int, titles: pa.Array) -> pa.Table:
    words, owners = postings(words_of(titles))
    return pa.table({"key": words, "entity": owners + first})


def _by_word(rows: pa.Table) -> tuple[Array, Array, Array]:
    words = rows["key"].to_numpy()
    order, offsets = sorted_runs(words)
    return words[order[offsets[:-1]]], np.diff(offsets), rows["entity"].to_numpy()[order]


class NameWords(Table):
    name = "name_words"
    optional = False
    effort = 3

    def build(self, work: Indexing) -> None:
        for rows in work.each_title_block(_postings):
            work.file("postings", rows)
        with (
            index_keys(work.out, "name_words") as keys,
            row_sizes(work.out, "postings") as sizes,
            ArrayWriter(work.out.file("postings"), np.int32) as writer,
        ):
            for words, lengths, entities in work.each_partition("postings", _by_word):
                keys.append(words)
                sizes.append(lengths)
                writer.append(entities)

    def extend(self, overlay: Extension) -> None:
        words, rows = postings(split_words(overlay.titles))
        keep = (overlay.retitled & ~overlay.removed)[rows]
        keys, owners = np.unique(words[keep], return_inverse=True)
        entities = overlay.entities[rows[keep]][np.argsort(owners, kind="stable")]
        overlay.out.save_index("name_words", hash_index(keys))
        overlay.out.save_ragged(
            "postings", Ragged(offsets_of(owners, len(keys)), entities.astype(np.int32))
        )
