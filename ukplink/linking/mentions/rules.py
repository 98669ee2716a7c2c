"""Scores spans where nothing has been learned. A span needs 0.5 to be a mention."""

import numpy as np

from ukplink.linking.mentions.proposals import Spans
from ukplink.linking.mentions.reading import (
    ARTICLE,
    CALENDAR,
    COMMON,
    DEMONYM,
    HONORIFIC,
    NEARLY_ALWAYS_CAPITAL,
    PLAIN,
    knows_words,
)
from ukplink.text.words import CAPITALISED, LOWER, STOP
from ukplink.util.arrays import shifted
from ukplink.util.compiled import Array

# The link probabilities from which a match counts although no capital speaks for it.
_CASELESS_LINKS, _CONCEPT_LINKS, _PHRASE_LINKS = 0.1, 0.04, 0.005
_SEVERAL_KNOWN_WORDS, _WHOLE_RUN, _KNOWN_WORD, _UNKNOWN_WORD = 0.9, 0.8, 0.7, 0.6


def is_whole_run(spans: Spans) -> Array:
    """Whether the span is a run of name-like words, and all of it."""
    reading, words = spans.reading, spans.reading.words
    part = reading.name_like & (reading.roles != HONORIFIC) & (reading.roles != CALENDAR)
    part &= reading.roles != ARTICLE
    # Any word may open a sentence, so an unseen one needs another sign.
    followed = shifted(reading.joined & (words.shapes == CAPITALISED), 1)
    part &= (words.gaps < STOP) | ~reading.unseen | reading.capital_elsewhere | followed
    runs_on = part & reading.joined & shifted(part, -1)
    unbroken = spans.highest(~runs_on, skip=1) <= 0
    return (part & ~runs_on)[spans.firsts] & unbroken & ~shifted(runs_on, 1)[spans.stops - 1]


def name_scores(spans: Spans) -> Array:
    reading, firsts, lasts = spans.reading, spans.firsts, spans.stops - 1
    entities, several = spans.listed.entities, spans.sizes > 1
    known = (entities >= 0) & ~spans.has_comma
    names_entity = reading.kb.column("lower_share", np.maximum(entities, 0)) < COMMON
    plain = spans.any(((reading.roles == PLAIN) | (reading.roles == DEMONYM)) & reading.content)

    roles, ends_well = reading.roles[firsts], reading.words.shapes[lasts] != LOWER
    capitalised = spans.any(reading.name_like & reading.content) & ends_well
    capitalised |= several & reading.capital[firsts] & reading.capital[lasts] & names_entity
    capitalised &= ((roles != HONORIFIC) & (roles != ARTICLE)) | spans.listed.is_title
    nearly_always = reading.content & (reading.terms.lower < NEARLY_ALWAYS_CAPITAL)
    uncased = (
        spans.any(np.where(reading.careless, reading.usually_capital, nearly_always))
        & names_entity
        & spans.listed.is_title
    )
    uncased &= ~spans.any(reading.capital | reading.caseless)
    uncased &= reading.careless[firsts] | ~spans.any(reading.unseen)
    uncased |= several & reading.careless[firsts] & names_entity & spans.listed.is_title
    caseless = spans.any(reading.caseless) & (spans.letters > 1)
    caseless &= (spans.link_probability >= _CASELESS_LINKS) | (
        spans.listed.is_title & (spans.letters > 2)
    )
    match = known & (capitalised | uncased | caseless) & plain
    whole = is_whole_run(spans) & plain
    as_match = match * np.where(several, _SEVERAL_KNOWN_WORDS, _KNOWN_WORD)
    return np.maximum(as_match, whole * np.where(several, _WHOLE_RUN, _UNKNOWN_WORD))


def are_concepts(spans: Spans) -> Array:
    """Dictionary matches that writers link often enough."""
    reading = spans.reading
    phrase = (spans.sizes > 1) & spans.listed.is_title & ~reading.caseless[spans.firsts]
    linked = spans.link_probability >= np.where(phrase, _PHRASE_LINKS, _CONCEPT_LINKS)
    if not knows_words(reading.kb):
        linked |= spans.listed.is_title
    return linked & ~spans.has_comma & spans.any(reading.roles == PLAIN)
