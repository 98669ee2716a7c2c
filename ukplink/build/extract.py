"""Extract: a pure function from one chunk of a source to its tables.

pages    a row for each page
links    a row for each link and for each name that a page gives itself, in hashes
targets  the title behind each target's hash, and how often it is linked
names    the spelling behind each name key
"""

import gc
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import pyarrow as pa

from ukplink.build.sources.records import Chunk, NameCount, Page
from ukplink.build.strings import spellings_of, title_hashes_of, words_of
from ukplink.build.type_rules import type_rules
from ukplink.errors import UkplinkError
from ukplink.kb import schema
from ukplink.text import words as word
from ukplink.text.hashing import hash_texts
from ukplink.text.names import split_qualifier
from ukplink.util.arrays import take
from ukplink.util.compiled import Array

MAX_TEXT = 20_000  # characters of a page that its terms and its links' contexts come from
MAX_NAME = 200
THE_PAGE_ITSELF = -1
# A dictionary may list a title that it never saw linked. It must stay a candidate.
_UNSEEN_COUNT = 0.1


class PageReader(Protocol):
    """A KB table, which may add columns to the `pages` table."""

    def page_columns(self, pages: Sequence[Page], language: str) -> dict[str, pa.Array]: ...


@dataclass(frozen=True)
class Conventions:
    language: str
    case_sensitive: bool
    tables: tuple[PageReader, ...] = ()
    options: Mapping[str, str] = field(default_factory=dict)  # the user's settings for tables


class _Links:
    """Link rows, gathered a run at a time."""

    def __init__(self) -> None:
        self.names: list[str | None] = []
        self.targets: list[str | None] = []
        self.runs: list[tuple[int, int, int]] = []  # page, kind, length
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.counts: list[float] = []

    def add(
        self,
        page: int,
        kind: int,
        names: Sequence[str] | None,
        targets: Sequence[str] | None = None,
    ) -> None:
        length = len(names or targets or ())
        if length:
            self.runs.append((page, kind, length))
            self.names += names or [None] * length
            self.targets += targets or [None] * length

    def add_page(self, row: int, page: Page) -> None:
        title = page.title
        if title and page.disambiguation:
            name = split_qualifier(title)[0] if title.endswith(")") else title
            self.add(row, schema.LISTED, [name] * len(page.related), page.related)
            return
        if title and page.redirect:
            bare = split_qualifier(title)[0]
            self.add(row, schema.REDIRECT, [title], [page.redirect])
            self.add(
                row, schema.BARE_TITLE, [bare] * (bare != title), [page.redirect] * (bare != title)
            )
            return
        if title:
            self.add(row, schema.TITLE, [title])
            self.add(row, schema.ALIAS, page.aliases)
        if page.links:
            text, (starts, ends, targets) = page.text, zip(*page.links, strict=True)
            self.starts += starts
            self.ends += ends
            self.add(row, schema.TEXT_LINK, [text[a:b] for a, b, _ in page.links], targets)
        for kind, pairs in ((schema.OTHER_LINK, page.other_links), (schema.ALIAS, page.variants)):
            if pairs:
                self.add(row, kind, *zip(*pairs, strict=True))
        self.add(row, schema.RELATED, None, page.related)
        self.add(row, schema.FACT, None, page.facts)
        self.add(row, schema.CATEGORY, page.categories, page.categories)

    def add_counts(self, counts: list[NameCount]) -> None:
        self.counts = [max(entry.count, _UNSEEN_COUNT) for entry in counts]
        names, targets = [entry.name for entry in counts], [entry.target for entry in counts]
        self.add(-1, schema.COUNTED, names, targets)


def _distinct(strings: list[str | None]) -> tuple[pa.Array, Array]:
    encoded = pa.array(strings, pa.string()).dictionary_encode()
    return encoded.dictionary, encoded.indices.fill_null(-1).to_numpy()


def describe_names(names: pa.Array) -> tuple[Array, Array, pa.Table]:
    """Each name's key (-1 if it is none) and shape, and the table of their spellings."""
    words = words_of(names)
    usable = (np.diff(words.offsets) > 0) & (np.diff(words.origins) <= MAX_NAME)
    keys = np.where(usable, words.text_keys(), -1)
    shapes = take(words.shapes, np.where(usable, words.offsets[:-1], -1), word.CASELESS)
    spellings = spellings_of(words, words.offsets[:-1][usable], words.offsets[1:][usable])
    table = pa.table({"key": keys[usable], "spelling": spellings})
    return keys, shapes, table


def _link_tables(links: _Links, conventions: Conventions) -> dict[str, pa.Table]:
    runs = np.array(links.runs, np.int32).reshape(-1, 3)
    kinds = np.repeat(runs[:, 1], runs[:, 2]).astype(np.uint8)
    names, name_codes = _distinct(links.names)
    keys, shapes, spellings = describe_names(names)
    titles, target_codes = _distinct(links.targets)
    hashes = title_hashes_of(titles, conventions.case_sensitive)

    counts = np.ones(len(kinds), np.float32)
    counts[kinds == schema.COUNTED] = links.counts
    starts, ends = np.full((2, len(kinds)), -1, np.int32)
    starts[kinds == schema.TEXT_LINK] = links.starts
    ends[kinds == schema.TEXT_LINK] = links.ends
    # A category or a variant is a name for an article, but never makes it an entity.
    pointing = (target_codes >= 0) & (kinds != schema.CATEGORY) & (kinds != schema.ALIAS)
    linked = np.bincount(target_codes[pointing], counts[pointing], len(titles)).astype(np.float32)
    targets = pa.table({"hash": hashes, "title": titles, "count": linked})
    return {
        "links": pa.table(
            {
                "page": np.repeat(runs[:, 0], runs[:, 2]),
                "kind": kinds,
                "key": take(keys, name_codes, -1),
                "shape": take(shapes, name_codes, word.CASELESS),
                "target": take(hashes, target_codes, THE_PAGE_ITSELF),
                "count": counts,
                "start": starts,
                "end": ends,
            }
        ),
        "targets": targets.filter(linked > 0),
        "names": spellings,
    }


def _page_text(page: Page) -> str:
    if page.redirect or page.disambiguation:
        return ""
    return "\n".join([page.text[:MAX_TEXT] or page.description or "", *page.categories])


def _qid_number(qid: str | None) -> int:
    return int(qid[1:]) if qid and qid[1:].isdecimal() and len(qid) < 19 else -1


def _page_table(pages: list[Page], texts: list[str], conventions: Conventions) -> pa.Table:
    def hashes(titles: list[str | None]) -> Array:
        found = schema.title_hashes([title or "" for title in titles], conventions.case_sensitive)
        return np.where(np.array([bool(title) for title in titles], bool), found, -1)

    def hashes_of_any(texts: list[str]) -> Array:
        return np.where(np.array(list(map(bool, texts)), bool), hash_texts(texts), -1)

    def column(values: list[object], kind: pa.DataType) -> pa.Array:
        return pa.array(values, kind)

    rules = type_rules(conventions.language)
    ids = [page.id or "" for page in pages]
    table = pa.table(
        {
            "title": column([page.title for page in pages], pa.string()),
            "hash": hashes([page.title for page in pages]),
            "redirect": hashes([page.redirect for page in pages]),
            "page_id": column([page.page_id or -1 for page in pages], pa.int64()),
            "qid": column([_qid_number(page.qid) for page in pages], pa.int64()),
            "id": pa.array(ids, pa.string()),
            "id_hash": hashes_of_any(ids),
            "row_hash": hashes_of_any([page.row for page in pages]),
            "place": column([page.place if page.id else "" for page in pages], pa.string()),
            "is_supplement": column([page.is_supplement for page in pages], pa.bool_()),
            "has_type": column([bool(page.type) for page in pages], pa.bool_()),
            "type": column([page.type or "" for page in pages], pa.string()),
            "infobox": column([page.infobox or "" for page in pages], pa.string()),
            "fine_type": column([rules.of_page(page) for page in pages], pa.int8()),
            "popularity": column([page.popularity or 0 for page in pages], pa.float32()),
            "disambiguation": column([page.disambiguation for page in pages], pa.bool_()),
            "removed": column([page.removed for page in pages], pa.bool_()),
            "text_links": column([len(page.links) for page in pages], pa.int32()),
            "cites": column(
                [bool(page.links or page.other_links or page.related) for page in pages], pa.bool_()
            ),
            "length": column([len(text) for text in texts], pa.int32()),
            "text": pa.array(texts, pa.string()),
        }
    )
    for reader in conventions.tables:
        for name, values in reader.page_columns(pages, conventions.language).items():
            if name in table.column_names:
                raise UkplinkError(f"{reader} adds the column '{name}', which pages have already")
            table = table.append_column(name, values)
    return table


def extract(chunk: Chunk, conventions: Conventions) -> dict[str, pa.Table]:
    """The chunk's tables by name."""
    gc.disable()  # millions of small objects, and no cycles among them
    try:
        return _extract(chunk, conventions)
    finally:
        gc.enable()


def _extract(chunk: Chunk, conventions: Conventions) -> dict[str, pa.Table]:
    records = list(chunk.read())
    pages = [record for record in records if isinstance(record, Page)]
    links = _Links()
    for row, page in enumerate(pages):
        links.add_page(row, page)
    links.add_counts([record for record in records if isinstance(record, NameCount)])
    texts = [_page_text(page) for page in pages]
    return {
        "pages": _page_table(pages, texts, conventions),
        **_link_tables(links, conventions),
    }
