"""Shards of an invented Wikipedia of any size, written without parsing anything.

Every word has seven letters and every name two words, so that texts are made by indexing.
Names below `entities` are articles' titles, and the others are redirects.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from ukplink.build.extract import THE_PAGE_ITSELF, Conventions, extract
from ukplink.build.shard_files import shard_files
from ukplink.build.sources.records import Page
from ukplink.kb import schema
from ukplink.kb.tables.registry import all_tables
from ukplink.text import words as word
from ukplink.text.hashing import hash_spans
from ukplink.util.compiled import Array

CONVENTIONS = Conventions("en", case_sensitive=False, tables=all_tables())
ARTICLES_PER_SHARD = 1000
WORD = 8  # bytes, with the space after it
WORDS_PER_LINK = 4  # its anchor's two, and two of running text
# A link goes to the entity of rank `entities * uniform ** SKEW`. The best-known hundredth then
# has 32% of the links; in the sample KB it has 31%.
SKEW = 4
_SCATTER = 2_654_435_761  # a prime, to spread ranks over the pages
_CAPITAL = np.uint64(0x20)


@dataclass(frozen=True)
class _OnePage:
    size: int = 0

    def read(self) -> list[Page]:
        return [Page("A", text="b b", links=[(0, 1, "B")])]


def _hashes(letters: Array) -> Array:
    """Of each row of bytes."""
    bounds = np.arange(len(letters) + 1) * letters.shape[1]
    return hash_spans(letters.astype(np.uint32).ravel(), bounds[:-1], bounds[1:])


def _strings(content: Array, sizes: Array) -> pa.Array:
    offsets = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
    buffers = map(pa.py_buffer, (offsets, np.ascontiguousarray(content)))
    return pa.StringArray.from_buffers(len(sizes), *buffers)


def _rows_as_strings(letters: Array) -> pa.Array:
    return _strings(letters, np.full(len(letters), letters.shape[1]))


def _letters(words: Array) -> Array:
    return words.view(np.uint8).reshape(len(words), -1)


class InventedWikipedia:
    def __init__(self, entities: int, names: int, links: int) -> None:
        self.entities, self.names, self.links = entities, names, links
        self.random = np.random.default_rng(0)
        self.first_words = int(names**0.5)
        numbers = np.arange(max(entities // 2, 4 * self.first_words)) * _SCATTER % 26**7
        letters = np.full((len(numbers), WORD), ord(" "), np.uint8)
        letters[:, :-1] = numbers[:, None] // 26 ** np.arange(7) % 26 + ord("a")
        self.words = letters.view("<u8").ravel()
        # Real tables say which columns there are, and what they hold unless we say otherwise.
        self.templates = extract(_OnePage(), CONVENTIONS)

    def _words_of(self, names: Array) -> Array:
        """No two names have the same pair."""
        last, first = np.divmod(names, self.first_words)
        spread = len(self.words) // (self.names // self.first_words + 2)
        return np.column_stack([first, last * spread + first * first % spread])

    def _titles(self, names: Array) -> Array:
        return _letters(self.words[self._words_of(names)] - _CAPITAL)[:, :-1]

    def _spellings(self, names: Array) -> Array:
        return np.delete(_letters(self.words[self._words_of(names)]), [WORD - 1, -1], 1)

    def best_known(self, count: int) -> list[str]:
        titles = self._titles(np.arange(count) * _SCATTER % self.entities)
        return [title.tobytes().decode() for title in titles]

    def _skewed(self, count: int, size: int, skew: float = SKEW) -> Array:
        return (count * self.random.random(size) ** skew).astype(np.int64)

    def _table(self, name: str, **columns: Array | pa.Array) -> pa.Table:
        size = len(next(iter(columns.values())))
        table = self.templates[name].take(np.zeros(size, np.int32))
        values = {**dict(zip(table.column_names, table.columns, strict=True)), **columns}
        return pa.table(values).cast(table.schema)

    def _tables(self, articles: Array, redirects: Array) -> dict[str, pa.Table]:
        size = round(len(articles) * self.links / self.entities)
        sources = np.sort(self._skewed(len(articles), size, 2))
        targets = self._skewed(self.entities, size) * _SCATTER % self.entities
        # Some anchors are a redirect's name, and some another entity's, which makes it ambiguous.
        lots = self.random.random(size)
        anchors = np.where(lots < 0.25, (targets + self.entities) % self.names, targets)
        anchors = np.where(lots > 0.9, np.roll(targets, 1), anchors)
        running = self._skewed(len(self.words), 2 * size, 8).reshape(size, 2)
        text = np.column_stack([self._words_of(anchors), running])
        spelled = self.words[text]
        spelled[:, :2] -= _CAPITAL

        pages = np.concatenate([articles, redirects])
        link_counts = np.bincount(sources, minlength=len(pages))
        starts = (np.arange(size) - np.searchsorted(sources, sources)) * WORDS_PER_LINK * WORD
        lengths = link_counts * WORDS_PER_LINK * WORD
        is_article = pages < self.entities
        ends_of_redirects = _hashes(self._titles(pages % self.entities))
        types = self.random.integers(len(schema.FINE_TYPE_NAMES), size=len(pages))
        titles = self._titles(pages)

        named, name_codes = np.unique(np.concatenate([pages, anchors]), return_inverse=True)
        spellings = self._spellings(named)
        keys = _hashes(spellings)
        linked, codes = np.unique(
            np.concatenate([redirects % self.entities, targets]), return_inverse=True
        )
        linked_titles = self._titles(linked)
        hashes = _hashes(linked_titles)
        no_span = np.full(len(pages), -1)
        links = self._table(
            "links",
            page=np.concatenate([np.arange(len(pages)), sources]),
            kind=np.repeat(
                [schema.TITLE, schema.REDIRECT, schema.TEXT_LINK],
                [len(articles), len(redirects), size],
            ),
            key=keys[name_codes],
            shape=np.full(len(name_codes), word.CAPITALISED),
            target=np.concatenate([np.full(len(articles), THE_PAGE_ITSELF), hashes[codes]]),
            start=np.concatenate([no_span, starts]),
            end=np.concatenate([no_span, starts + 2 * WORD - 1]),
        )
        return {
            "pages": self._table(
                "pages",
                title=_rows_as_strings(titles),
                hash=_hashes(titles),
                redirect=np.where(is_article, -1, ends_of_redirects),
                page_id=pages + 1,
                qid=np.where(is_article, pages + 1, -1),
                fine_type=np.where(is_article, types, -1),
                text_links=link_counts,
                cites=link_counts > 0,
                length=lengths,
                text=_strings(spelled, lengths),
            ),
            "links": links.sort_by("page"),
            "targets": self._table(
                "targets",
                hash=hashes,
                title=_rows_as_strings(linked_titles),
                count=np.bincount(codes),
            ),
            "names": self._table("names", key=keys, spelling=_rows_as_strings(spellings)),
        }

    def write(self, root: Path) -> None:
        count = max(1, self.entities // ARTICLES_PER_SHARD)
        for number in range(count):
            tables = self._tables(
                np.arange(number, self.entities, count),
                np.arange(self.entities + number, self.names, count),
            )
            folder = root / f"{number:06}"
            folder.mkdir(parents=True)
            for name, content in shard_files(tables).items():
                (folder / name).write_bytes(content)
