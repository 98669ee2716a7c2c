"""Candidates whose names are like the one in the text."""

import numpy as np

from ukplink.kb.name_index import TABLE, nearest
from ukplink.kb.spelling import MIN_LETTERS
from ukplink.linking.candidates.did_you_mean import DidYouMean
from ukplink.linking.candidates.memory import text_keys
from ukplink.linking.candidates.step import CandidateStep, Proposals, Search
from ukplink.text.name_forms import name_forms
from ukplink.util.arrays import marked, offsets_of, places_of
from ukplink.util.compiled import Array
from ukplink.util.lists import best_rows, sizes_of

# How many names are met in the index, and how many of them are compared.
_SHORT_SEARCH, _LONG_SEARCH = (1024, 12), (8192, 96)
# How many entities are kept, and their least cosine.
_BESIDE_ANCHORS, _ALONE = (5, 0.45), (24, 0.1)
_FEW_WORDS = 2
_SHARE_OF_BEST = 0.5
_MAX_NAMESAKES = 200
_NEAR_LABELS, _LEAST_NEAR = 6, 0.2
# The score is this power of the cosine, so that several loose matches make up no strong belief.
POWER = 4


def _similar(search: Search, names: Array, budget: int, compared: int) -> Proposals:
    """Each entity once, with the cosine of its nearest name."""
    kb, pieces = search.analysed.kb, []
    forms = name_forms([search.analysed.surfaces[name] for name in names.tolist()], kb.language)
    for segment, index in zip(kb.segments, kb.name_indexes, strict=True):
        owners, rows, cosines = nearest(index, forms, budget, compared)
        found = Proposals(names[owners], index.entities[rows].astype(np.int64), cosines)
        pieces.append(search.current(found, segment))
    return Proposals.joined(*pieces).distinct()


class Similar(CandidateStep):
    """The entities whose titles or aliases share most character trigrams and stems with the name,
    in any order and whatever the legal form. Beside anchors, only for a name that is still unknown.
    """

    name, weight, tables = "similar", 0.2, ("dictionaries", TABLE)

    def kept(self, search: Search) -> int:
        return (_BESIDE_ANCHORS if search.analysed.kb.has_anchors else _ALONE)[0]

    def propose(self, search: Search) -> Proposals:
        analysed, kb = search.analysed, search.analysed.kb
        names = places_of(analysed.is_asked)
        if kb.has_anchors:  # they hold most of a name's variants already
            names = names[((analysed.name_letters >= MIN_LETTERS) & ~search.is_known)[names]]
        if not len(names):
            return Proposals.joined()
        # A short name that is known, or one edit from a known one, needs only its nearest rivals.
        misspelt = search.proposed.get(DidYouMean.name, Proposals.joined()).names
        is_near = marked(np.concatenate([search.listing.owners, misspelt]), len(analysed.surfaces))[
            names
        ]
        is_near &= sizes_of(analysed.name_words.offsets)[names] <= _FEW_WORDS
        is_near |= kb.has_anchors
        searches = ((names[is_near], _SHORT_SEARCH), (names[~is_near], _LONG_SEARCH))
        found = Proposals.joined(
            *(_similar(search, own, *effort) for own, effort in searches if len(own))
        )
        found = found.select(found.names.argsort(kind="stable"))
        least = (_BESIDE_ANCHORS if kb.has_anchors else _ALONE)[1]
        best = best_rows(found.scores, offsets_of(found.names, len(analysed.surfaces)))
        floors = np.maximum(least, _SHARE_OF_BEST * found.scores[best[found.names]])
        found = found.select(found.scores >= floors)
        return found._replace(scores=found.scores**POWER)


class Remembered(CandidateStep):
    """What the name has meant in the labels that the model was trained with."""

    name, weight, tables, survives_first_pass = "remembered", 0.0, ("entities",), True

    def kept(self, search: Search) -> int:
        return _MAX_NAMESAKES

    def propose(self, search: Search) -> Proposals:
        if search.memory is None:
            return Proposals.joined()
        names, entities, _ = search.memory.recall(search.analysed)
        return Proposals(names, entities, np.ones(len(names))).select(entities >= 0).distinct()


class NearLabels(CandidateStep):
    """The same for the labelled names that are most like it, in a KB without anchors."""

    name, weight, tables, survives_first_pass = "near_labels", 0.0, (TABLE,), True

    def kept(self, search: Search) -> int:
        return _NEAR_LABELS

    def propose(self, search: Search) -> Proposals:
        analysed, memory = search.analysed, search.memory
        if memory is None or analysed.kb.has_anchors:
            return Proposals.joined()
        names = places_of(analysed.is_asked)
        forms = name_forms([analysed.surfaces[name] for name in names], analysed.kb.language)
        owners, rows, cosines = nearest(memory.index, forms, 2048, 4 * _NEAR_LABELS)
        found = Proposals(names[owners], memory.index.entities[rows].astype(np.int64), cosines)
        is_other_text = memory.marks[rows] != text_keys(analysed)[found.names]
        return found.select(is_other_text & (cosines > _LEAST_NEAR)).distinct()


class Namesakes(CandidateStep):
    """All entities of your own that bear the name, up to 200, which other steps would cut short."""

    name, weight, is_inherited = "namesakes", 0.0, False

    def kept(self, search: Search) -> int:
        return _MAX_NAMESAKES

    def propose(self, search: Search) -> Proposals:
        if not search.analysed.kb.has_own_entities:
            return Proposals.joined()
        found = search.listed(search.analysed.is_asked)
        return found.select(search.analysed.kb.is_own(found.entities))
