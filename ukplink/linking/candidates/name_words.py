"""Candidates from titles that hold all of a name's words, or have it as their initials."""

import numpy as np

from ukplink.kb.title_words import ACRONYM_SALT
from ukplink.kb.vectors import STORED_LENGTH, row_dots
from ukplink.linking.candidates.step import CandidateStep, Proposals, Search
from ukplink.linking.mentions.analysed import AnalysedText
from ukplink.text.hashing import mix_all
from ukplink.text.word_lists import IS_CONNECTOR, IS_DESIGNATOR, IS_HONORIFIC, word_lists
from ukplink.text.words import CASELESS
from ukplink.util.arrays import Rows, marked, offsets_of, places_of
from ukplink.util.compiled import Array, kernel, subroutine
from ukplink.util.lists import best_rows, ranks, sizes_of, softmax

MAX_SCANNED = 5000  # titles looked at for one name
MAX_MATCHES = 400  # the best known of them, whose topic is compared with the passage's
TOPIC_WEIGHT = 12.0
RARE_WORD_TITLES = 100
MIN_PART_PRIOR = 0.2
_TABLES = ("name_words", "topics", "graph")


@kernel
def _intersect(postings: Rows, offsets: Array) -> tuple[Array, Array]:
    """For each name, the entities that are in all of its rows. The rows' starts are used up."""
    starts, ends, values = postings
    room = count = 0
    for row in range(len(starts)):
        room += min(ends[row] - starts[row], MAX_MATCHES)
    names, entities = np.empty(room, np.int64), np.empty(room, np.int64)
    for name in range(len(offsets) - 1):
        first, stop, full = offsets[name], offsets[name + 1], count + MAX_MATCHES
        if first == stop:
            continue
        rarest = first
        for row in range(first, stop):
            if ends[row] - starts[row] < ends[rarest] - starts[rarest]:
                rarest = row
        for place in range(starts[rarest], min(ends[rarest], starts[rarest] + MAX_SCANNED)):
            entity = values[place]
            for row in range(first, stop):
                if row != rarest:
                    starts[row] = _skip_to(values, starts[row], ends[row], entity)
                    if starts[row] == ends[row] or values[starts[row]] != entity:
                        break
            else:
                names[count], entities[count] = name, entity
                count += 1
                if count == full:
                    break
    return names[:count], entities[:count]


@subroutine
def _skip_to(values: Array, start: int, end: int, least: int) -> int:
    """The first place from `start` on whose value is not below `least`. It is probably near."""
    reach = 1
    while start < end:
        probe = min(start + reach - 1, (start + end) // 2)
        if values[probe] < least:
            start, reach = probe + 1, min(4 * reach, len(values))
        else:
            end = probe
    return start


def _likeliest(search: Search, owners: Array, keys: Array, kept: tuple[int, int]) -> Proposals:
    """The titles that have all the keys of a name. `kept` bounds their number for each name."""
    analysed = search.analysed
    kb, count = analysed.kb, len(analysed.surfaces)
    names, entities = _intersect(kb.postings(keys), offsets_of(owners, count))
    if not len(names):
        return Proposals.joined()
    visible = search.dictionaries.is_visible(names, entities)
    names, entities = names[visible], entities[visible]
    topic = row_dots(
        *kb.vectors(entities), analysed.passage_vectors, analysed.passage_of_name[names]
    )
    scores = np.log1p(kb.popularity(entities)) + topic * (TOPIC_WEIGHT / STORED_LENGTH)
    offsets = offsets_of(names, count)
    limits = analysed.allowances(*kept)
    best = places_of(ranks(scores, offsets, limits) < limits[names])
    return Proposals(names[best], entities[best], softmax(scores, offsets)[best])


def _telling_words(analysed: AnalysedText) -> tuple[Array, Array]:
    """The name and the hash of each word that a matching title must have."""
    words, lists = analysed.name_words, word_lists(analysed.kb.language)
    optional = lists.kinds(words.hashes) & (IS_CONNECTOR | IS_DESIGNATOR | IS_HONORIFIC) > 0
    optional |= sizes_of(words.bounds) == 1  # initials, and the "s" of a possessive
    optional &= words.shapes != CASELESS
    return words.text_of_word()[~optional], words.hashes[~optional]


class NameWords(CandidateStep):
    """Titles that hold all of the name's words. Of the 400 best known, 12 to 50 are kept, by
    popularity and topic; a short text keeps more."""

    name, weight, tables, is_inherited = "name_words", 0.02, _TABLES, False

    def propose(self, search: Search) -> Proposals:
        return _likeliest(search, *_telling_words(search.analysed), kept=(12, 50))


class Initials(CandidateStep):
    """Titles that have the name as their initials, chosen in the same way."""

    name, weight, tables, is_inherited = "initials", 0.02, _TABLES, False

    def propose(self, search: Search) -> Proposals:
        names = places_of(search.analysed.is_acronym)
        if not len(names):
            return Proposals.joined()
        keys = mix_all(search.analysed.name_keys[names], ACRONYM_SALT)
        return _likeliest(search, names, keys, kept=(4, 15))


class Parts(CandidateStep):
    """For a name that is still unknown, the entities of that name without its first or last word,
    and titles with its rarest word."""

    name, weight, tables = "parts", 0.05, ("dictionaries", *_TABLES)

    def propose(self, search: Search) -> Proposals:
        if NameWords.name not in search.steps:
            return _without_a_word(search)
        return Proposals.joined(_without_a_word(search), _by_rarest_word(search))


def _without_a_word(search: Search) -> Proposals:
    """As for "Toronto-based" and "English Channel Tunnel"."""
    words = search.analysed.name_words
    names = places_of(~search.is_known & (sizes_of(words.offsets) > 1))
    if not len(names):
        return Proposals.joined()
    firsts, stops = words.offsets[names], words.offsets[names + 1]
    keys = words.keys(np.concatenate([firsts + 1, firsts]), np.concatenate([stops, stops - 1]))
    proposals = search.look_up(np.concatenate([names, names]), keys)
    return proposals.select(proposals.scores > MIN_PART_PRIOR)


def _by_rarest_word(search: Search) -> Proposals:
    """Where no title has all of a name's words, one may be misspelt or translated."""
    analysed = search.analysed
    is_matched = marked(search.proposed[NameWords.name].names, len(analysed.surfaces))
    if is_matched.all():
        return Proposals.joined()
    owners, keys = _telling_words(analysed)
    postings = analysed.kb.postings(keys)
    sizes = postings.ends - postings.starts
    rare = (sizes > 0) & (sizes <= RARE_WORD_TITLES) & ~is_matched[owners]
    if not rare.any():
        return Proposals.joined()
    best = best_rows(-sizes[rare], offsets_of(owners[rare], len(analysed.surfaces)))
    best = best[best >= 0]
    proposals = _likeliest(search, owners[rare][best], keys[rare][best], kept=(3, 3))
    return proposals._replace(scores=proposals.scores * MIN_PART_PRIOR)
