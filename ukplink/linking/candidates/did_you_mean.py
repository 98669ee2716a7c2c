"""Known names one edit away from unknown ones."""

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.linking.candidates.step import CandidateStep, Proposals, Search
from ukplink.text.words import split_words
from ukplink.util.arrays import Ragged
from ukplink.util.compiled import Array
from ukplink.util.lists import shares


def did_you_mean(kb: KnowledgeBase, spellings: list[str]) -> tuple[Array, Array]:
    """Pairs of a position in `spellings` and the key of a name that it may be meant as."""
    words = split_words(spellings)
    owners, keys, known = kb.names_near(Ragged(words.bounds[words.offsets], words.letters))
    if not known:
        return owners, keys
    asked = words.spellings(words.offsets[owners], words.offsets[owners + 1])
    near = cpdist(asked, known, scorer=OSA.distance, score_cutoff=1) == 1
    return owners[near], keys[near]


class DidYouMean(CandidateStep):
    """The entities of names that are one edit away from any of those spellings, if it has five
    letters and found nothing but rare red links."""

    name, weight, tables = "did_you_mean", 0.1, ("dictionaries", "spellings")

    def propose(self, search: Search) -> Proposals:
        if not search.failed_spellings:
            return Proposals.joined()
        names, spellings = zip(*search.failed_spellings, strict=True)
        positions, keys = did_you_mean(search.analysed.kb, list(spellings))
        if not len(keys):
            return Proposals.joined()
        proposals = search.look_up(np.array(names)[positions], keys)
        return proposals._replace(scores=shares(proposals.scores, proposals.names))
