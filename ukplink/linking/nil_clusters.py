"""Keys under which NIL mentions cluster, across documents and runs."""

import numpy as np

from ukplink.kb.schema import COARSE_TYPES, FINE_TYPE_NAMES
from ukplink.kb.type_model import TO_COARSE, title_cues
from ukplink.linking.result import Result
from ukplink.text.hashing import hash_texts, mix_all
from ukplink.util.compiled import Array
from ukplink.util.lists import row_sums_by, sizes_of

# Sport, the arts and public life: the types of entity that a text about each tends to name.
_FIELDS = (
    ("athlete", "team", "competition"),
    ("artist", "band", "work"),
    ("politician", "government", "company", "organisation", "school", "event"),
)
_TO_FIELD = np.array([[name in field for field in _FIELDS] for name in FINE_TYPE_NAMES], np.float32)
_PERSON = COARSE_TYPES.index("PER")
_STRONG_DISAGREEMENT = 0.65


def completed_names(result: Result) -> Array:
    """For each answer, the fullest name in the document that its mention stands for."""
    batch = result.batch
    longer = batch.candidates.longer_names
    return longer[longer[result.names]]


def _fields(result: Result) -> Array:
    """For each passage, which of the three fields its entities suggest that it is about."""
    candidates, analysed = result.batch.candidates, result.batch.analysed
    passages, titles = analysed.passage_of_name[candidates.names], candidates.titles
    types = row_sums_by(
        passages, result.batch.beliefs, titles.types, titles.of_row, len(analysed.passages.firsts)
    )
    # Without a clear sign, a text is taken to be general news.
    return (types @ _TO_FIELD + [0, 0, 0.5]).argmax(1)


def nil_keys(result: Result) -> Array:
    """For each answer, a hash of its completed name, and for a person of the passage's field too.

    So a footballer and a senator of the same name get different keys.
    """
    analysed, names = result.batch.analysed, completed_names(result)
    words = analysed.name_words
    has_words = sizes_of(words.offsets) > 0
    keys = np.where(has_words, analysed.name_keys, hash_texts(analysed.surfaces))[names]
    by_name, in_context = (
        (types[names] @ TO_COARSE)[:, _PERSON]
        for types in (analysed.kb.type_model.probabilities(title_cues(words)), analysed.name_types)
    )
    # The name decides unless its context strongly disagrees, or ids would vary with the wording.
    is_person = (
        np.where(np.abs(in_context - by_name) > _STRONG_DISAGREEMENT, in_context, by_name) > 0.5
    )
    return mix_all(
        keys ^ np.where(is_person, 1 + _fields(result)[analysed.passage_of_name[names]], 0), 9
    )


def nil_id(key: int) -> str:
    return f"NIL{key >> 7:014x}"
