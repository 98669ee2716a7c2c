"""The names that somebody has labelled, which a model keeps beside its rankers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ukplink.kb.identifiers import Identifiers
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.kb.name_index import NameIndex, Names, index_names
from ukplink.linking.mentions.analysed import AnalysedText
from ukplink.text.hashing import hash_texts
from ukplink.util.arrays import expand_ranges, offsets_of, places_of, take
from ukplink.util.compiled import Array
from ukplink.util.hashtable import factorize
from ukplink.util.lists import best_rows, sums_by

NIL, NO_VERDICT = -1, -2


class Label(NamedTuple):
    """What a name meant in one text. NIL has neither an id nor a title."""

    name: str
    id: str  # the user's own; without one, the title says which entity it is
    title: str
    text: int  # the hash of the text


def _label_keys(names: Sequence[str]) -> Array:
    """Punctuation counts, and so does the case of a name that may be an acronym."""
    tidy = (" ".join(name.split()) for name in names)
    return hash_texts([name.lower() if len(name) > 3 else name for name in tidy])


def text_keys(analysed: AnalysedText) -> Array:
    """By name: the hash of its document."""
    keys = hash_texts([document.text for document in analysed.documents])
    return keys[analysed.mentions.documents[analysed.representatives]]


class Recalled(NamedTuple):
    """A row for each label of each of a batch's names."""

    names: Array
    entities: Array  # or NIL
    is_same_text: Array

    def unanimous(self, rows: Array, count: int) -> Array:
        """By name: the answer on which these rows agree, or NO_VERDICT."""
        names, entities = self.names[rows], self.entities[rows]
        first = take(entities, best_rows(entities, offsets_of(names, count)), NO_VERDICT)
        return np.where(sums_by(names, entities != first[names], count) > 0, NO_VERDICT, first)


@dataclass(frozen=True)
class Memory:
    """Labels in the terms of one KB, in order of `keys`."""

    kb: KnowledgeBase
    keys: Array
    names: list[str]
    entities: Array
    texts: Array
    hides_own_text: bool = False  # for training, where a text's labels are the answers

    @classmethod
    def of(cls, kb: KnowledgeBase, labels: Sequence[Label]) -> "Memory":
        """Leaves out the labels whose entity the KB lacks."""
        names, ids = [label.name for label in labels], [label.id for label in labels]
        titles, texts = [label.title for label in labels], [label.text for label in labels]
        has_id = np.array([bool(id) for id in ids], bool)
        entities = kb.find_titles(titles)
        if has_id.any():
            entities = np.where(has_id, Identifiers(kb).find(ids), entities)
        is_nil = ~has_id & np.array([not title for title in titles], bool)
        keys, rows = _label_keys(names), places_of((entities >= 0) | is_nil)
        rows = rows[np.argsort(keys[rows], kind="stable")]
        entities[is_nil] = NIL
        return cls(
            kb,
            keys[rows],
            [names[r] for r in rows],
            entities[rows],
            np.array(texts, np.int64)[rows],
        )

    def recall(self, analysed: AnalysedText) -> Recalled:
        keys = _label_keys(analysed.surfaces)
        names, rows = expand_ranges(*(self.keys.searchsorted(keys, s) for s in ("left", "right")))
        is_same_text = self.texts[rows] == text_keys(analysed)[names]
        shown = ~(is_same_text & self.hides_own_text)
        return Recalled(names[shown], self.entities[rows[shown]], is_same_text[shown])

    @cached_property
    def _indexed(self) -> tuple[Array, Array]:
        """A row for each name with each of its entities, by entity; and how many texts have it."""
        firsts, codes = factorize(self.keys ^ self.entities)
        order = np.argsort(self.entities[firsts], kind="stable")
        order = order[self.entities[firsts[order]] >= 0]
        return firsts[order], np.bincount(codes)[order]

    @cached_property
    def indexed_names(self) -> list[str]:
        return [self.names[row] for row in self._indexed[0]]

    @cached_property
    def index(self) -> NameIndex:
        names = Names(self.entities[self._indexed[0]], self.indexed_names)
        return index_names([names], self.kb.language, self.kb.name_indexes[0].idf)

    @cached_property
    def marks(self) -> Array:
        """By name of the index: its text if only one has it, and otherwise -1.

        A ranker that found a text's own labels in training would learn to trust labels blindly.
        """
        rows, texts = self._indexed
        return np.where(texts == 1, self.texts[rows], -1)
