"""Counts the words, joins the common ones by their stems, and finds the stop words."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ukplink.build.partitions import sorted_runs
from ukplink.build.rows import page_columns
from ukplink.build.strings import spellings_of, words_of
from ukplink.build.workspace import Shard, Workspace, columns_of
from ukplink.kb.schema import TERM_BITS
from ukplink.kb.tables.packing import Cut, Numbers, require
from ukplink.kb.tables.table import Indexing, Packed, Table
from ukplink.kb.tables.topics import packed_vector_count
from ukplink.kb.vocabulary import WORD_RECORD, term_of
from ukplink.text.words import LOWER, STOP, Words, name_keys
from ukplink.util.arrays import hash_index
from ukplink.util.compiled import Array, unchecked_kernel
from ukplink.util.hashtable import EMPTY, factorize, new_table, slot_of

MAX_WORDS = 3_000_000
# Rarer words are nearly all names, which stemming would only harm.
STEMMED_WORDS = 30_000
VECTOR_TERMS = 60_000
# A stop word makes up this share of a corpus that is large enough to tell.
STOP_SHARE, STOP_COUNT = 0.002, 50
_COUNTS = ("count", "pages", "inside", "lower")
_ROOM_PER_WORD = 180
_STEPS = 100  # in which a pack stores a number between 0 and 1
_SNOWBALL = {
    "ar": "arabic", "da": "danish", "de": "german", "en": "english", "es": "spanish",
    "fi": "finnish", "fr": "french", "hu": "hungarian", "it": "italian", "nl": "dutch",
    "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish",
}  # fmt: skip


def stem_keys(spellings: list[str], language: str) -> Array:
    if language in _SNOWBALL:
        from nltk.stem.snowball import SnowballStemmer  # slow to import

        spellings = list(map(SnowballStemmer(_SNOWBALL[language]).stem, spellings))
    return name_keys(spellings)


@unchecked_kernel
def _tally(words: Words) -> tuple[Array, Array]:
    """Where each distinct word first stands, and a row of its _COUNTS."""
    table, size = new_table(1 << 15), 0
    numbers = np.empty(len(table), np.int32)
    rows = np.empty((len(words.hashes), 6), np.int32)  # the counts, the first word, the last page
    hashes, gaps, shapes = words.hashes, words.gaps, words.shapes
    for page in range(len(words.offsets) - 1):
        first, stop = words.offsets[page], words.offsets[page + 1]
        if 2 * (size + stop - first) > len(table):  # a small table stays in the processor's cache
            table = new_table(2 * (size + stop - first))
            numbers = np.empty(len(table), np.int32)
            for number in range(size):
                slot = slot_of(table, hashes[rows[number, 4]])
                table[slot], numbers[slot] = hashes[rows[number, 4]], number
        for word in range(first, stop):
            slot = slot_of(table, hashes[word])
            if table[slot] == EMPTY:
                table[slot], numbers[slot] = hashes[word], size
                rows[size, :4], rows[size, 4], rows[size, 5] = 0, word, -1
                size += 1
            number = numbers[slot]
            is_inside = gaps[word] < STOP  # a sentence's first word says nothing about case
            rows[number, 0] += 1
            rows[number, 1] += rows[number, 5] != page
            rows[number, 2] += is_inside
            rows[number, 3] += is_inside & (shapes[word] == LOWER)
            rows[number, 5] = page
    return rows[:size, 4].astype(np.int64), rows[:size, :4].T.copy()


def _words_of_shard(shard: Shard) -> pa.Table:
    words = words_of(shard.table("pages", ["text"])["text"])
    firsts, counts = _tally(words)
    # Only common words are stemmed, so only they need a spelling.
    spellings = spellings_of(words, firsts, firsts + (counts[0] > 1))
    return pa.table([words.hashes[firsts], spellings, *counts], ["key", "spelling", *_COUNTS])


def _summed(rows: pa.Table) -> pa.Table:
    """The words that occur more than once, by hash."""
    order, offsets = sorted_runs(rows["key"].to_numpy())
    sums = [np.add.reduceat(rows[n].to_numpy()[order], offsets[:-1], dtype=int) for n in _COUNTS]
    spelled = np.where(pc.not_equal(rows["spelling"], "").to_numpy()[order], order, -1)
    chosen = np.maximum.reduceat(spelled, offsets[:-1])
    chosen = np.where(chosen < 0, order[offsets[:-1]], chosen)
    table = pa.table([*rows.select([0, 1]).take(chosen).columns, *sums], rows.column_names)
    return table.filter(sums[0] > 1)


def _most_frequent(tables: Iterable[pa.Table]) -> pa.Table:
    words = pa.concat_tables(tables)
    return words.take(np.argsort(-words["count"].to_numpy(), kind="stable")[:MAX_WORDS])


def _counted_words(work: Workspace) -> tuple[Array, Array, int]:
    """The words' hashes, their records, and the length of the corpus in words."""
    for rows in work.each_shard(_words_of_shard):
        work.file("words", rows)
    kept = [_summed(rows[:0])]
    for rows in work.each_partition("words", _summed):
        kept.append(rows)
        if sum(map(len, kept)) > 1.5 * MAX_WORDS:
            kept = [_most_frequent(kept)]
    table = _most_frequent(kept)
    words = columns_of(table.drop_columns("spelling").rename_columns({"key": "hash"}))
    spellings = table["spelling"][:STEMMED_WORDS].to_pylist()
    columns = page_columns(work, ["length", "cites"])
    text_pages = int(np.count_nonzero(columns["length"]))
    spelled = np.flatnonzero([bool(spelling) for spelling in spellings])
    stems = words["hash"].copy()
    stems[spelled] = stem_keys([spellings[i] for i in spelled], work.conventions.language)

    firsts, stem_of_word = factorize(stems)
    total = words["count"].sum() + 1000  # a tiny corpus must not make every word look common
    counts = np.bincount(stem_of_word, words["count"], len(firsts))
    pages = np.minimum(np.bincount(stem_of_word, words["pages"], len(firsts)), text_pages)
    idf = np.log((text_pages + 1) / (pages + 0.5)) / np.log(2 * text_pages + 2)
    is_stop = (counts > STOP_SHARE * total) & (counts > STOP_COUNT)
    if 100 * columns["cites"].sum() < work.page_count:
        # In a directory or a catalogue, a frequent word is a department or a kind of product.
        is_stop &= pages > text_pages / 2
    topical = np.flatnonzero(~is_stop & (pages > 1))
    topical = topical[np.argsort(-pages[topical], kind="stable")[:VECTOR_TERMS]]
    vectors = np.full(len(firsts), -1)
    vectors[topical] = np.arange(len(topical))

    records = np.empty(len(stems), WORD_RECORD)
    records["term"] = np.where(is_stop[stem_of_word], -1, term_of(stems))
    records["vector"] = vectors[stem_of_word]
    records["background"] = counts[stem_of_word] / total
    records["idf"] = idf[stem_of_word]
    records["lower"] = words["lower"] / (words["inside"] + 0.5)
    return words["hash"], records, int(total)


def _save(work: Workspace, hashes: Array, records: Array, total: int) -> dict[str, int]:
    order = np.argsort(hashes)
    unknown = np.array([(0, -1, 1 / total, 1, 0)], WORD_RECORD)
    work.out.save_index("words", hash_index(hashes[order]))
    work.out.save("words", np.concatenate([records[order], unknown]))
    return {"words": len(hashes)}


class VocabularyTable(Table):
    name = "vocabulary"
    optional = False
    needs = ()
    effort = 12
    packed = {
        "corpus_length": Numbers("one", np.int64, 1),
        "hash": Numbers("words", np.int64, ascending=True),
        # The bits in which the term differs from the word's own hash, or -1 for a stop word.
        "stem": Numbers("words", np.int32, -1, 1 << TERM_BITS),
        "vector": Numbers("words", np.int32, -1, "word vectors"),
        "count": Numbers("words", np.int64, 1),
        "idf": Numbers("words", np.uint8, below=_STEPS + 1),
        "lower": Numbers("words", np.uint8, below=_STEPS + 1),
    }

    def build(self, work: Indexing) -> dict[str, int]:
        return _save(work, *_counted_words(work))

    def pack(self, cut: Cut) -> Packed:
        """Keeps the most frequent words. Any other word still matches itself, unstemmed."""
        vocabulary = cut.kb.vocabulary
        total = round(1 / float(vocabulary.records["background"][-1]))
        by_frequency = np.argsort(-vocabulary.records["background"][:-1], kind="stable")
        kept = np.sort(by_frequency[: cut.room // _ROOM_PER_WORD])
        hashes, records = vocabulary.index.keys[kept], vocabulary.records[kept]
        return {
            "corpus_length": np.array([total]),
            "hash": hashes,
            "stem": np.where(records["term"] < 0, -1, records["term"] ^ term_of(hashes)),
            "vector": np.where(records["vector"] < packed_vector_count(cut), records["vector"], -1),
            "count": np.rint(records["background"].astype(np.float64) * total),
            **{name: np.rint(records[name] * _STEPS) for name in ("idf", "lower")},
        }

    def unpack(self, work: Indexing, packed: Packed) -> dict[str, int]:
        hashes, total = packed["hash"], int(packed["corpus_length"][0])
        require((packed["count"] <= total).all(), "a word is more frequent than all words")
        records = np.empty(len(hashes), WORD_RECORD)
        records["term"] = np.where(packed["stem"] < 0, -1, packed["stem"] ^ term_of(hashes))
        records["vector"] = packed["vector"]
        records["background"] = packed["count"] / total
        for name in ("idf", "lower"):
            records[name] = packed[name] / _STEPS
        return _save(work, hashes, records, total)
