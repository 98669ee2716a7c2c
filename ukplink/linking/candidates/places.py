"""Steps for places: Vinculum's tables of states and demonyms, and a town with its region."""

import numpy as np

from ukplink.linking.candidates.step import CandidateStep, Proposals, Search
from ukplink.linking.mentions.analysed import AnalysedText
from ukplink.text.names import (
    split_qualifier,
    without_parentheses,
)
from ukplink.text.word_lists import IS_DEMONYM, word_lists
from ukplink.text.words import COMMA, JOINED, LINE, LOWER, SPACE, name_keys
from ukplink.util.arrays import distinct, places_of, take


def _states(analysed: AnalysedText) -> dict[int, str]:
    """The state of each name that is an abbreviation after a comma."""
    table, mentions = word_lists(analysed.kb.language).states, analysed.mentions
    states = {
        name: table[key]
        for name, key in enumerate(analysed.name_keys.tolist())
        if key in table and not analysed.surfaces[name].islower()
    }
    if not states:
        return states
    firsts = np.where(mentions.stops > mentions.firsts, mentions.firsts, -1)
    after_comma = analysed.name_of_mention[take(analysed.words.gaps, firsts, LINE) == COMMA]
    return {name: states[name] for name in distinct(after_comma).tolist() if name in states}


def _demonyms(analysed: AnalysedText) -> dict[int, str]:
    """Vinculum wants an adjective or a plural noun. Here, a plural counts anywhere, and a
    singular unless it ends a longer run of capitalised words, as a surname would.
    """
    lists, keys = word_lists(analysed.kb.language), analysed.name_keys
    words, mentions = analysed.words, analysed.mentions
    listed = places_of((lists.kinds(keys) & IS_DEMONYM)[analysed.name_of_mention])
    if not len(listed):
        return {}
    firsts, stops = mentions.firsts[listed], mentions.stops[listed]
    follows_name = (
        (words.gaps[firsts] == SPACE)
        & (words.shapes[firsts - 1] != LOWER)
        & (analysed.terms.lower[firsts - 1] < 0.1)
    )
    precedes_word = take(words.gaps, np.where(stops < len(words.gaps), stops, -1), LINE) <= JOINED
    plural = words.letters[words.bounds[stops] - 1] == ord("s")
    names = distinct(analysed.name_of_mention[listed[plural | precedes_word | ~follows_name]])
    return {name: lists.demonyms[keys[name]] for name in names.tolist()}


def _titled(analysed: AnalysedText, title_of_name: dict[int, str]) -> Proposals:
    if not title_of_name:
        return Proposals.joined()
    titles = list(title_of_name.values())
    entities = analysed.kb.find_titles(titles)
    # Whether a title has its qualifier differs between versions of Wikipedia.
    bare = analysed.kb.find_titles([without_parentheses(title) for title in titles])
    entities = np.where(entities >= 0, entities, bare)
    proposals = Proposals(np.array(list(title_of_name)), entities, np.ones(len(titles)))
    return proposals.select(entities >= 0)


class State(CandidateStep):
    """A US state for its abbreviation after a comma."""

    name, weight, tables = "state", 3.0, ("entities",)

    def propose(self, search: Search) -> Proposals:
        return _titled(search.analysed, _states(search.analysed))


class Demonym(CandidateStep):
    """A place for its adjective or its people, unless the word looks like a surname."""

    name, weight, tables = "demonym", 1.5, ("entities",)

    def propose(self, search: Search) -> Proposals:
        return _titled(search.analysed, _demonyms(search.analysed))


class Comma(CandidateStep):
    """The entities of the name together with the one after its comma: "Springfield, OH"."""

    name, weight = "comma", 3.0

    def propose(self, search: Search) -> Proposals:
        analysed = search.analysed
        pairs, names = analysed.comma_pairs, analysed.name_of_mention
        if not len(pairs):
            return Proposals.joined()
        places, regions = names[pairs], names[pairs + 1].tolist()
        abbreviated = _states(analysed) if State.name in search.steps else {}
        states = {name: split_qualifier(state)[0] for name, state in abbreviated.items()}
        joined = [
            f"{analysed.surfaces[place]} {states.get(region, analysed.surfaces[region])}"
            for place, region in zip(places.tolist(), regions, strict=True)
        ]
        return search.look_up(places, name_keys(joined))
