"""The entities' final types, and a classifier of names that is learned from links and titles."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ukplink.build.entities import Entities
from ukplink.build.strings import words_of
from ukplink.build.type_guesses import with_guesses
from ukplink.build.type_rules import type_rules
from ukplink.build.workspace import blocks_of
from ukplink.kb.schema import COARSE_OF_FINE, COARSE_TYPES, FINE_TYPE_NAMES
from ukplink.kb.tables.packing import Cut, Numbers, require
from ukplink.kb.tables.table import Indexing, Packed, Table
from ukplink.kb.title_words import name_stops
from ukplink.kb.type_model import (
    CONTEXT_CUES,
    CUE_SPACE,
    WEIGHT_STEP,
    TypeModel,
    context_cues,
    name_cues,
)
from ukplink.text.words import Words
from ukplink.util.compiled import Array, unchecked_kernel

MAX_LINK_EXAMPLES = 200_000
MAX_TITLE_EXAMPLES = 300_000
_RATE, _PENALTY, _INTERCEPT_SHARE = 0.1, 1e-6, 0.01
_ROOM_PER_WEIGHT = 50
_COMMON_NOUN_SHARE = 0.6
_IS_PERSON = np.array(COARSE_OF_FINE) == COARSE_TYPES.index("PER")
_IS_NAMED = np.array(COARSE_OF_FINE) != COARSE_TYPES.index("MISC")


def link_examples(words: Words, first: Array, stop: Array, types: Array, lots: Array) -> Array:
    """A row for each link: its cues, then its type.

    News shortens names and brings unknown ones, so some examples lose their first names and
    some the whole name.
    """
    name_first = np.where((lots % 4 == 0) & _IS_PERSON[types], np.maximum(first, stop - 1), first)
    names = name_cues(words, name_first, stop, stop)
    names[lots % 4 == 1] = 0
    return np.column_stack([names, context_cues(words, first, stop), types.astype(np.int32)])


def _title_examples(entities: Entities, types: Array, chosen: Array) -> Array:
    """As `link_examples`, for titles. A person's also comes without the first names at times."""
    words = words_of(entities.titles.take(chosen))
    firsts, stops, ends = words.offsets[:-1], name_stops(words), words.offsets[1:]
    is_cut = (chosen % 5 == 0) & _IS_PERSON[types[chosen]]
    firsts = np.where(is_cut, np.maximum(firsts, stops - 1), firsts)
    cues = name_cues(words, firsts, stops, np.where(is_cut, stops, ends))
    no_context = np.zeros((len(chosen), CONTEXT_CUES), np.int32)
    return np.column_stack([cues, no_context, types[chosen].astype(np.int32)])


def _stated_types(work: Indexing) -> Array:
    """By entity: the type that the rules give it, now that all pages and links are known."""
    entities, rules = work.entities, type_rules(work.conventions.language)
    types = entities.fine_types.copy()
    pages = pa.concat_tables(shard.table("pages", ["fine_type"]) for shard in work.shards)
    of_page = pages["fine_type"].to_numpy()
    # Of an entity's pages, one that says outright what it is decides, and a label most of all.
    for column in ("description", "type"):
        says = [pc.not_equal(shard.table("pages", [column])[0], "") for shard in work.shards]
        is_stated = np.concatenate(says) & (of_page >= 0) & ~entities.pages["tac"]
        rows = entities.first_rows(np.flatnonzero(is_stated))
        types[rows >= 0] = of_page[rows[rows >= 0]]
    is_labelled = rows >= 0

    may_hold_noun = pc.match_substring_regex(entities.titles, r" \p{Ll}|\.$").to_numpy()
    for block in blocks_of(np.flatnonzero((types < 0) & may_hold_noun)):
        types[block] = list(map(rules.of_title, entities.titles.take(block).to_pylist()))

    # "Astronaut" is described as a person, but links to it are in lower case.
    is_common = (work.out.array("entity.lower_share") > _COMMON_NOUN_SHARE) & ~is_labelled
    is_common &= (types >= 0) & _IS_NAMED[types] & (work.out.array("entity.degree") >= 2)
    is_common &= pc.match_substring_regex(entities.titles, r"^.\P{Lu}*$").to_numpy()
    types[is_common] = FINE_TYPE_NAMES.index("concept")
    return types


@unchecked_kernel
def _descend(examples: Array, types: int, epochs: int) -> tuple[Array, float, Array]:
    """Logistic regression for each type against the rest: weights, their scale, intercepts.

    These are the steps of scikit-learn's `SGDClassifier`, which passes over the examples once for
    each type and so takes eight times as long.
    """
    weights, intercepts = np.zeros((CUE_SPACE, types), np.float32), np.zeros(types)
    scores, steps, scale = np.empty(types), np.empty(types, np.float32), 1.0
    for _ in range(epochs):
        for row in range(len(examples)):
            scores[:] = 0
            for place in range(examples.shape[1] - 1):
                cue = examples[row, place]
                if cue:
                    for fine in range(types):
                        scores[fine] += weights[cue, fine]
            shrunk = scale * np.float64(np.float32(1 - _RATE * _PENALTY))
            for fine in range(types):
                odds = np.exp(-max(np.float32(scores[fine] * scale) + intercepts[fine], -99))
                step = _RATE * (odds if fine == examples[row, -1] else -1) / (1 + odds)
                intercepts[fine] += step * _INTERCEPT_SHARE
                steps[fine] = np.float32(step) / np.float32(shrunk)
            scale = shrunk
            for place in range(examples.shape[1] - 1):
                cue = examples[row, place]
                if cue:
                    for fine in range(types):
                        weights[cue, fine] += steps[fine]
    return weights, scale, intercepts


def _fitted_weights(examples: Array) -> Array:
    """By cue and fine type."""
    examples = examples[np.random.default_rng(0).permutation(len(examples))]
    is_seen = np.bincount(examples[:, -1], minlength=len(FINE_TYPE_NAMES)) > 0
    if is_seen.sum() < 3:
        return np.zeros((1, len(FINE_TYPE_NAMES)), np.int8)
    epochs = 3 if len(examples) > 20_000 else 10
    weights, scale, intercepts = _descend(examples, len(is_seen), epochs)
    weights *= scale
    weights[:, ~is_seen] = 0
    weights[0] = np.where(is_seen, intercepts, -np.inf)
    return np.round(weights / WEIGHT_STEP).clip(-127, 127).astype(np.int8)


class Types(Table):
    name = "types"
    optional = False
    needs = ("articles",)  # whose pass over the text gathers the examples
    effort = 12
    packed = {"weights": Numbers("type cues", np.int8, -127, width=len(FINE_TYPE_NAMES))}

    def build(self, work: Indexing) -> dict[str, int]:
        entities, stated = work.entities, _stated_types(work)

        def fit_titles(chosen: Array) -> TypeModel:
            examples = _title_examples(entities, stated, chosen[:MAX_TITLE_EXAMPLES])
            return TypeModel(_fitted_weights(examples))

        types = with_guesses(work, stated, entities.first_held, fit_titles)
        work.out.save("entity.type", types)
        # The guesses bring in the little-known names, which are most like a text's unknown ones.
        typed = np.random.default_rng(0).permutation(np.flatnonzero(types >= 0))
        examples = [
            _title_examples(entities, types, typed[:MAX_TITLE_EXAMPLES]),
            work.scratch.array("type_examples"),
        ]
        work.out.save("type_weights", _fitted_weights(np.concatenate(examples)))
        return {"entities_with_type": len(typed)}

    def pack(self, cut: Cut) -> Packed:
        """Sets the smallest weights to zero. The first row holds the intercepts, which stay."""
        weights = cut.kb.type_model.weights.copy()
        sizes = np.abs(weights[1:])
        at_least = np.cumsum(np.bincount(sizes.ravel())[::-1])[::-1]
        weights[1:][sizes < (at_least > cut.room // _ROOM_PER_WEIGHT).sum()] = 0
        return {"weights": weights}

    def unpack(self, work: Indexing, packed: Packed) -> None:
        require(len(packed["weights"]) in (1, CUE_SPACE), "the type classifier has the wrong size")
        work.out.save("type_weights", packed["weights"])
