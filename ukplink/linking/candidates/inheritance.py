"""A short name takes on the likeliest candidates of its longer forms in the document."""

import numpy as np

from ukplink.linking.candidates.step import CandidateStep, Proposals, Search
from ukplink.linking.mentions.completion import KIND_NAMES
from ukplink.util.arrays import Ragged, marked, offsets_of, places_of

MAX_INHERITED = 5


class _Inheritance(CandidateStep):
    is_inherited = False

    def propose(self, search: Search) -> Proposals:
        completions, names = search.completions, len(search.analysed.surfaces)
        if (kind := KIND_NAMES.index(self.name)) not in completions.kinds.tolist():
            return Proposals.joined()
        chosen = places_of(completions.kinds == kind)
        is_long, pieces = marked(completions.longs[chosen], names), []
        for step, own in search.proposed.items():
            if len(own.names) and search.steps[step].is_inherited:
                own, weight = own.select(places_of(is_long[own.names])), search.steps[step].weight
                pieces.append(own._replace(scores=own.scores * min(1, 2 * weight)))
        pool = Proposals.joined(*pieces).best(np.full(names, MAX_INHERITED))
        table = Ragged(offsets_of(pool.names, names), pool.entities)
        pairs, rows = table.rows(completions.longs[chosen]).positions()
        scores = pool.scores[rows] * completions.weights[chosen[pairs]]
        return Proposals(completions.shorts[chosen[pairs]], pool.entities[rows], scores)


class Suffix(_Inheritance):
    """The candidates of the nearest longer names in the document that end with this one:
    "Collins" or "G. Collins" for "Gary Collins"."""

    name, weight = "suffix", 2.0


class Prefix(_Inheritance):
    """The same for longer names that begin with it: "New Kids" for "New Kids on the Block"."""

    name, weight = "prefix", 1.2


class Acronym(_Inheritance):
    """The same for longer names that have it as their initials, such as "OSCE"."""

    name, weight = "acronym", 2.0
