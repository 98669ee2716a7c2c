"""Finds the user's own terms in text, whatever their case, but an acronym only as an acronym."""

import numpy as np

from ukplink.kb import schema
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.kb.name_index import TABLE, names_of, nearest
from ukplink.linking.mentions.proposals import Spans
from ukplink.linking.mentions.reading import COMMON, Reading, knows_words
from ukplink.text.hashing import hash_spans
from ukplink.text.name_forms import name_forms
from ukplink.text.names import without_parentheses
from ukplink.text.words import CAPITALISED, CAPITALS, LINE, LOWER, NUMBER, STOP, split_words
from ukplink.util.arrays import expand_ranges, offsets_of, places_of, shifted
from ukplink.util.compiled import Array
from ukplink.util.lists import owners_of, sizes_of, sums_by

MAX_TERM_WORDS = 12
# As the rules score a known name, so a longer run of capitalised words beats one word.
_ONE_WORD, _SEVERAL_WORDS = 0.7, 0.95
# From how many letters on a word stands for a term although they differ in case, or in spaces.
_CAPITALISED_ACRONYM, _LOWER_ACRONYM, _LOWER_TERM, _RESPACED = 4, 8, 4, 9
_OPENING_NAME, _SAME_COSINE = 5, 0.98
_ENTITIES_OF_A_TERM = 5  # whose names are looked at
_MISC = schema.COARSE_TYPES.index("MISC")


def _matches(reading: Reading) -> tuple[Spans, Array]:
    """The runs of words that are known but for case, punctuation and a plural, with their keys."""
    kb, words = reading.kb, reading.words
    segments = kb.segments if not kb.has_anchors or kb.has_own_ids else kb.segments[1:]
    is_spaced = words.starts - shifted(words.ends, -1) > 1  # unlike the point of "1.5"
    breaks = (words.gaps == LINE) | ((words.gaps == STOP) & is_spaced & ~reading.joined)
    goes_on = np.append(~breaks, False)
    firsts = places_of(reading.is_boundary[:-1] & ~reading.caseless)
    found = []
    for size in range(1, MAX_TERM_WORDS + 1):
        begins, ends = words.bounds[firsts], words.bounds[firsts + size]
        is_plural = (words.letters[ends - 1] == ord("s")) & (
            ends - words.bounds[firsts + size - 1] > 3
        )
        for rows, cut in ((np.arange(len(firsts)), 0), (places_of(is_plural), 1)):
            keys = hash_spans(words.letters, begins[rows], ends[rows] - cut)
            known = np.any([segment.index("names").find(keys) >= 0 for segment in segments], 0)
            found.append((firsts[rows[known]], firsts[rows[known]] + size, keys[known]))
        firsts = firsts[goes_on[firsts + size]]
    firsts, stops, keys = map(np.concatenate, zip(*found, strict=True))
    return Spans(reading, firsts, stops), keys


def _written_names(kb: KnowledgeBase, keys: Array) -> tuple[Array, list[str]]:
    """The titles and aliases of the user's entities that have these keys, and whose each is."""
    owners, entities, _, _ = kb.entries(keys)
    is_own = kb.is_own(entities)
    owners, entities = owners[is_own], entities[is_own]
    places = np.arange(len(owners)) - offsets_of(owners, len(keys))[owners]
    entities = np.unique(entities[places < _ENTITIES_OF_A_TERM])
    titles = kb.strings("title", entities)
    entities, names = names_of(entities, titles, kb.strings("aliases", entities))
    qualified = [number for number, name in enumerate(names) if "(" in name]
    bare = [without_parentheses(names[number]) for number in qualified]
    return np.append(entities, entities[qualified]), names + bare


def _are_terms(spans: Spans, keys: Array) -> tuple[Array, Array]:
    """By span: whether it is a fair way to write an own name, and whether one is an acronym."""
    reading, kb = spans.reading, spans.reading.kb
    entities, written = _written_names(kb, np.unique(keys))
    words = split_words(written)
    own_keys, sizes = words.text_keys(), sizes_of(words.offsets)
    letters = np.diff(words.bounds[words.offsets])

    def has(shape: int) -> Array:
        return sums_by(owners_of(words.offsets), words.shapes == shape, len(written)) > 0

    is_acronym = np.where(sizes == 1, has(CAPITALS), (letters == sizes) & has(CAPITALISED))
    has_capital = has(CAPITALS) | has(CAPITALISED)
    # A person, body or place keeps its capital: "nice" and "reading" are no towns.
    is_proper = np.append(schema.COARSE_OF_FINE, _MISC)[kb.column("type", entities)] != _MISC

    order = np.argsort(own_keys)
    rows, places = expand_ranges(
        *(own_keys[order].searchsorted(keys, s) for s in ("left", "right"))
    )
    names, found = order[places], spans[rows]
    firsts, is_word = found.firsts, found.sizes == 1
    shapes, capital = reading.words.shapes[firsts], found.any(reading.capital)
    opens = reading.words.gaps[firsts] >= STOP
    needed = np.where(shapes == LOWER, _LOWER_ACRONYM, _CAPITALISED_ACRONYM + opens)
    as_acronym = (shapes == CAPITALS) | (found.letters >= needed)
    as_acronym |= capital & (found.letters == found.sizes)

    is_plain = ~capital | (opens & is_word & (shapes == CAPITALISED))
    as_word = np.where(
        has_capital[names],
        capital | ~is_word | (found.letters >= _LOWER_TERM),
        found.any(reading.content) | ~is_word,
    )
    as_word &= capital | ~is_proper[names] | (reading.careless[firsts] & ~is_word)
    if kb.has_anchors and knows_words(kb):  # "target" is a word, whatever a row is called
        is_common = is_word & is_plain & (reading.terms.lower[firsts] > COMMON)
        as_word &= ~(is_common & has_capital[names])
    fits = np.where(is_acronym[names], as_acronym, as_word)
    fits &= (found.sizes == sizes[names]) | (found.letters >= _RESPACED) | (capital & ~opens)
    fits &= (found.letters > 1) & found.any(reading.words.shapes != NUMBER)
    return sums_by(rows, fits, len(spans)) > 0, sums_by(rows, is_acronym[names], len(spans)) > 0


def _opening_names(reading: Reading) -> Array:
    """Words that open a sentence and are an own name but for its legal form: "Microsoft fell".

    Elsewhere their capital makes them a name.
    """
    words, kb = reading.words, reading.kb
    is_long = sizes_of(words.bounds) >= _OPENING_NAME
    firsts = places_of(reading.capital & (words.gaps >= STOP) & is_long)
    forms = name_forms(words.spellings(firsts, firsts + 1), kb.language)
    found = [nearest(index, forms, 256, 2) for index in kb.name_indexes]
    return firsts[np.concatenate([owners[cosines > _SAME_COSINE] for owners, _, cosines in found])]


def with_own_terms(spans: Spans, scores: Array) -> tuple[Spans, Array]:
    """The proposed spans and their scores, before overlaps are resolved."""
    kb = spans.reading.kb
    if TABLE not in kb.tables or (kb.has_anchors and kb.overlay is None and not kb.has_own_ids):
        return spans, scores
    found, keys = _matches(spans.reading)
    is_term, has_acronym = _are_terms(found, keys)
    pairs, own_pairs = (each.firsts << 32 | each.stops for each in (spans, found))
    terms = own_pairs[is_term]
    if not kb.has_anchors:
        # The rules take "Who" for a name, since it has the key of "WHO".
        scores = np.where(np.isin(pairs, own_pairs[has_acronym & ~is_term]), 0, scores)
        opening = _opening_names(spans.reading)
        terms = np.append(terms, np.setdiff1d(opening << 32 | opening + 1, own_pairs))
    own_scores = np.where((terms & 0xFFFFFFFF) - (terms >> 32) > 1, _SEVERAL_WORDS, _ONE_WORD)
    pairs, rows = np.unique(np.append(pairs, terms), return_inverse=True)
    best = np.zeros(len(pairs))
    np.maximum.at(best, rows, np.append(scores, own_scores))
    return Spans(spans.reading, pairs >> 32, pairs & 0xFFFFFFFF), best
