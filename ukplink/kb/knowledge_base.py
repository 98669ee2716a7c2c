"""Everything that the pipeline asks of a KB. Entities are numbers, and answers are columns."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np

from ukplink.kb import schema
from ukplink.kb.name_index import TABLE as NAME_INDEX
from ukplink.kb.name_index import NameIndex
from ukplink.kb.overlay import Overlay
from ukplink.kb.segment import Segment
from ukplink.kb.storage import ArrayFolder, read_manifest
from ukplink.kb.type_model import TypeModel
from ukplink.kb.vocabulary import Vocabulary
from ukplink.text.hashing import hash_texts
from ukplink.text.language import load_language
from ukplink.text.titles import tidy_name, tidy_title
from ukplink.util.arrays import Ragged, Rows, decode_rows, places_of
from ukplink.util.compiled import Array


class Entries(NamedTuple):
    """What the dictionaries list for some names."""

    owners: Array  # which of the names, ascending
    entities: Array
    counts: Array  # a column for each dictionary
    flags: Array


def has_anchors(folder: ArrayFolder) -> bool:
    """Whether links gave the KB a good part of its names, as in a wiki and unlike in a list."""
    flags = folder.array("entries.flags")[:10_000]  # they are in order of hash, so a fair sample
    return bool(20 * np.count_nonzero(flags >> schema.SHAPE_BITS) > len(flags))


class KnowledgeBase:
    def __init__(self, path: Path, manifest: dict[str, Any]) -> None:
        self.path = path
        self.manifest = manifest
        self.counts: dict[str, int] = manifest["counts"]
        # The version of each table that the KB has, by its name.
        self.tables: dict[str, int] = manifest.get("tables") or dict.fromkeys(
            schema.FORMAT_1_TABLES, 1
        )
        self.dictionaries: list[str] = manifest["dictionaries"]
        self.language = load_language(manifest["language"])
        self.base = Segment(path)
        self.overlay = Overlay(path, self.base) if "overlay" in manifest else None
        self.segments = [self.base] if self.overlay is None else [self.base, self.overlay]
        self.vocabulary = Vocabulary.open(self.base)
        self.type_model = TypeModel(self.base.array("type_weights"))
        self.sample_is_hidden = False

    @classmethod
    def open(cls, path: str | PathLike[str]) -> "KnowledgeBase":
        return cls(Path(path).absolute(), read_manifest(Path(path), "KB"))

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process maps the same files, and so shares their memory."""
        return _reopen, (self.path, self.sample_is_hidden)

    def __len__(self) -> int:
        """One more than the highest entity number. Removed entities keep theirs."""
        return self.counts["entities"] + self.counts.get("removed_entities", 0)

    def without_sample(self) -> "KnowledgeBase":
        """The KB as if the pages that are held out for self-training had no links."""
        view = KnowledgeBase(self.path, self.manifest)
        view.sample_is_hidden = True
        return view

    # Names

    @cached_property
    def has_anchors(self) -> bool:
        return has_anchors(self.base)

    @property
    def has_own_ids(self) -> bool:
        """Whether the base has entities with the user's ids."""
        return len(self.base.array("entity.id")) > 0

    @cached_property
    def has_own_entities(self) -> bool:
        """Whether `is_own` may hold for any."""
        if self.overlay is not None or self.has_own_ids or not self.has_anchors:
            return True
        return bool(np.bitwise_or.reduce(self.base.array("entity.flags")) & schema.OWN)

    @cached_property
    def name_indexes(self) -> list[NameIndex]:
        """For each segment. The overlay's has all names of each entity that it touches."""
        return [
            NameIndex._make(
                (self.base if field == "idf" else segment).array(f"{NAME_INDEX}.{field}")
                for field in NameIndex._fields
            )
            for segment in self.segments
        ]

    def knows_names(self, keys: Array) -> Array:
        if self.sample_is_hidden or self.overlay is not None:
            return np.bincount(self.entries(keys).owners, minlength=len(keys)) > 0
        return self.base.index("names").find(keys) >= 0

    def names_near(self, asked: Ragged) -> tuple[Array, Array, list[str]]:
        """The names that may be one edit away from these rows of folded letters.

        For each: which row it is near, its key and its spelling.
        """
        owners, keys, spellings = self.base.names_near(asked)
        if self.overlay is None:
            return owners, keys, spellings
        more_owners, more_keys, more = self.overlay.names_near(asked)
        owners, keys = np.concatenate([owners, more_owners]), np.concatenate([keys, more_keys])
        order = np.argsort(owners, kind="stable")
        return owners[order], keys[order], np.array(spellings + more, object)[order].tolist()

    def name_keys(self) -> Array:
        """Of all names in the dictionaries, in ascending order."""
        keys = self.base.index("names").keys
        return keys if self.overlay is None else np.union1d(keys, self.overlay.index("names").keys)

    def spellings(self, keys: Array) -> list[str]:
        """The folded letters of each name, or "" if the dictionaries lack it."""
        found = [
            decode_rows(segment.ragged("spellings").rows(segment.index("names").find(keys)))
            for segment in self.segments
        ]
        return list(map(max, *found)) if len(found) > 1 else found[0]

    def stored_entries(self, keys: Array) -> tuple[Array, Array, Array, Array]:
        """As `entries`, with the held-out pages' part of the first count as a last column."""
        if self.overlay is None:
            return self.base.entries(keys)
        return self.overlay.merged_entries(keys)

    def entries(self, keys: Array) -> Entries:
        owners, entities, counts, flags = self.stored_entries(keys)
        entries = Entries(owners, entities, counts[:, :-1], flags)
        if not self.sample_is_hidden:
            return entries
        counts[:, 0] -= counts[:, -1]
        keep = (entries.counts.sum(1) > 0.01) & ~self.is_hidden(entities)
        return Entries(*(column[keep] for column in entries))

    def postings(self, words: Array) -> Rows:
        """The entities whose titles hold each word, in ascending order: best known first."""
        rows = self.base.ragged("postings").rows(self.base.index("name_words").find(words))
        return rows if self.overlay is None else self.overlay.postings(words, rows)

    # Entities

    def column(self, name: str, entities: Array) -> Array:
        """Each entity's value in a stored column, such as "flags" or "popularity"."""
        if self.overlay is not None:
            return self.overlay.column(f"entity.{name}", entities)
        return self.base.arrays["entity." + name][entities]

    def rows(self, name: str, entities: Array, numbers: Array | None = None) -> Rows:
        """Each entity's list in a stored table of lists.

        `numbers` are the entities' rows in the base, where those are not their own numbers.
        """
        rows = self.base.ragged(name).rows(entities if numbers is None else numbers)
        return rows if self.overlay is None else self.overlay.over(name, entities, rows)

    def vectors(self, entities: Array) -> tuple[Array, Array]:
        """A table of topic vectors, and each entity's row in it."""
        if self.overlay is not None:
            return self.overlay.vectors(entities)
        return self.base.array("entity.vector"), entities

    def strings(self, name: str, entities: Array) -> list[str]:
        """Such as "title", "id", "label", "tac_id" or "description"; "" where there is none."""
        stored = self.base.arrays.get(f"entity.{name}")
        is_lacking = stored is None and name not in self.tables  # an optional table
        if is_lacking or (self.overlay is None and stored is not None and not len(stored)):
            return [""] * len(entities)
        return decode_rows(self.rows(f"entity.{name}", entities))

    def is_own(self, entities: Array) -> Array:
        """Whether each is the user's: from a list, an overlay, or a record with an id."""
        if not self.has_anchors:
            return np.ones(len(entities), bool)
        ids = self.base.ragged("entity.id").rows(entities)
        is_own = (ids.ends > ids.starts) | (self.column("flags", entities) & schema.OWN > 0)
        return is_own if self.overlay is None else is_own | (self.overlay.rows_of(entities) >= 0)

    def is_removed(self, entities: Array) -> Array:
        if self.overlay is None:
            return np.zeros(len(entities), bool)
        return self.overlay.has_flag(entities, schema.REMOVED)

    def is_hidden(self, entities: Array) -> Array:
        """Entities that are never to be proposed."""
        if not self.sample_is_hidden:
            return self.is_removed(entities)
        only_linked = self.column("flags", entities) & schema.HAS_PAGE == 0
        only_linked &= self.column("tac_step", entities) == schema.NOT_IN_TAC
        return self.is_removed(entities) | (
            only_linked
            & (self.popularity(entities) == 0)
            & (self.column("held_degree", entities) > 0)
        )

    def _without_held(self, name: str, entities: Array) -> Array:
        counts = self.column(name, entities)
        if self.sample_is_hidden:
            return np.maximum(counts - self.column("held_degree", entities), 0)
        return counts

    def degree(self, entities: Array) -> Array:
        return self._without_held("degree", entities)

    def popularity(self, entities: Array) -> Array:
        return self._without_held("popularity", entities)

    def fame(self, counts: Array) -> Array:
        """The share of all links that go to entities with fewer than so many in-links."""
        return np.interp(counts, *self._fame)

    @cached_property
    def _fame(self) -> tuple[Array, Array]:
        """Copies, since `np.interp` would copy what is mapped read-only at every call."""
        levels, shares = np.array(self.base.array("fame"), np.float64)
        return levels, shares

    def inlinks(self, entities: Array) -> Rows:
        """The pages that link to each: at most MAX_INLINKS, in one random order of all pages."""
        rows = self.base.ragged("inlinks").rows(entities)
        if self.sample_is_hidden:
            return rows._replace(ends=np.minimum(rows.ends, rows.starts + self.degree(entities)))
        return rows

    def outlinks(self, entities: Array) -> Rows:
        """Each value is twice the linked entity, plus one if an infobox or TAC fact links it."""
        if self.sample_is_hidden:
            entities = np.where(self.column("flags", entities) & schema.IN_SAMPLE, -1, entities)
        return self.rows("outlinks", entities)

    def articles(self, entities: Array) -> Rows:
        return self.rows("articles", entities, self.column("article", entities))

    def link_contexts(self, entities: Array) -> Rows:
        return self.rows("contexts", entities)

    def reciprocal_graph(self) -> tuple[Ragged, Array]:
        """The graph, and a mask of vertices to leave out of it, which may be shorter."""
        flags = self.base.array("entity.flags")
        closed = flags & schema.IN_SAMPLE > 0 if self.sample_is_hidden else np.zeros(0, bool)
        return self.base.ragged("reciprocal"), closed

    @cached_property
    def word_vectors(self) -> Array:
        return self.base.array("word_vectors").astype(np.float32)

    @cached_property
    def word_vector_lengths(self) -> Array:
        """A common word's is longer."""
        return np.sqrt(np.vecdot(self.word_vectors, self.word_vectors)) + 1e-9

    # Identifiers

    def find_titles(self, titles: Sequence[str]) -> Array:
        """The entity of each title, through redirects, or -1."""
        found = np.full(len(titles), -1, np.int64)
        for tidy in (tidy_name, tidy_title):  # "C#" may be a title, or else "#" opens a section
            if not len(missing := places_of(found < 0)):
                break
            tidied = [tidy(titles[number]) for number in missing.tolist()]
            found[missing] = self.find_title_hashes(
                schema.title_hashes(tidied, self.manifest["case_sensitive"])
            )
        return found

    def find_title_hashes(self, hashes: Array) -> Array:
        found = self.base.map("titles").get(hashes)
        if self.overlay is None:
            return found
        newer = self.overlay.map("titles").get(hashes)
        return np.where(newer >= 0, newer, np.where(self.is_removed(found), -1, found))

    def title_index(self) -> tuple[Array, Array]:
        """The hash of every title and redirect, and the entity that it leads to."""
        hashes = np.concatenate([segment.index("titles").keys for segment in self.segments])
        entities = self.find_title_hashes(hashes)
        return hashes[entities >= 0], entities[entities >= 0]

    def find_tac_ids(self, ids: Sequence[str]) -> Array:
        found = self.base.map("tac_ids").get(hash_texts(ids)).astype(np.int64)
        return np.where(self.is_removed(found), -1, found)

    def canonical_titles(self, titles: Sequence[str]) -> list[str | None]:
        """Each title as the KB has it now, or None."""
        return [title or None for title in self.strings("title", self.find_titles(titles))]

    def url(self, title: str) -> str | None:
        base = self.manifest["base_url"]
        return base + quote(title.replace(" ", "_"), safe="/:(),'!*;@$") if base else None


def _reopen(path: Path, sample_is_hidden: bool) -> KnowledgeBase:
    kb = KnowledgeBase.open(path)
    return kb.without_sample() if sample_is_hidden else kb
