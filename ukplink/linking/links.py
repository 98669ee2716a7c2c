"""Turns a result into the links that users get."""

import re
from itertools import pairwise

import numpy as np

from ukplink.kb.entities import describe_entities
from ukplink.kb.schema import COARSE_TYPES, FINE_TYPE_NAMES, FINE_TYPES
from ukplink.kb.type_model import TO_COARSE, likeliest_types
from ukplink.linking.nil_clusters import completed_names, nil_id, nil_keys
from ukplink.linking.result import Result
from ukplink.results import Alternative, Link, LinkedDocument
from ukplink.util.arrays import expand_ranges
from ukplink.util.compiled import Array
from ukplink.util.lists import row_sums_by

_ACRONYM = re.compile(r"[A-Z&]{2,5}")
_WITHOUT_NAMESAKES = 0.05
# An unknown name is an organisation's more often than a title is. Fitted on aida-train.
_ORG, _ORG_IF_ACRONYM = 3, 20


def _name_beliefs(result: Result) -> Array:
    """By answer and fine type: what its fullest name, its context and its candidates suggest."""
    batch, names = result.batch, completed_names(result)
    candidates, surfaces = batch.candidates, batch.analysed.surfaces
    titles, by_words = candidates.titles, batch.analysed.name_types[names]
    # The other bearers of a name tell what kind of name it is, even if none of them is meant.
    of_namesakes = row_sums_by(
        candidates.names, batch.beliefs, titles.types, titles.of_row, len(surfaces)
    )[names]
    factors = of_namesakes @ TO_COARSE + _WITHOUT_NAMESAKES
    is_acronym = np.array(
        [bool(_ACRONYM.fullmatch(surfaces[name])) for name in names.tolist()], bool
    )
    factors[:, COARSE_TYPES.index("ORG")] *= np.where(is_acronym, _ORG_IF_ACRONYM, _ORG)
    coarse = (by_words @ TO_COARSE + 0.02) * factors
    within = by_words + of_namesakes + 1e-9
    return within * ((coarse / (within @ TO_COARSE)) @ TO_COARSE.T)


def _fine_types(result: Result) -> list[str | None]:
    """The entity's type. For NIL and for an entity without one, the name's."""
    kb, is_linked = result.batch.kb, result.entities >= 0
    fine = np.full(len(is_linked), -1)
    fine[is_linked] = kb.column("type", result.entities[is_linked])
    if kb.type_model.is_trained and (fine < 0).any():
        fine = np.where(fine >= 0, fine, likeliest_types(_name_beliefs(result)))
    return [FINE_TYPE_NAMES[number] if number >= 0 else None for number in fine.tolist()]


def best_candidates(result: Result, top: int) -> list[list[Alternative]]:
    """For each answer, its `top` best candidates in order."""
    ranking, batch = result.ranking, result.batch
    found: list[list[Alternative]] = [[] for _ in result.lists]
    starts, ends = batch.offsets[result.lists], batch.offsets[result.lists + 1]
    answers, places = expand_ranges(starts, np.minimum(ends, starts + top))
    rows = ranking.order[places]
    entities = describe_entities(batch.kb, batch.entities[rows])
    columns = (answers, batch.entities[rows], ranking.candidate_chances[rows])
    for answer, entity, chance in zip(*(column.tolist() for column in columns), strict=True):
        found[answer].append(Alternative(entities[entity], chance))
    return found


def linked_documents(result: Result, top: int = 0) -> list[LinkedDocument]:
    documents = result.batch.analysed.documents
    entities = describe_entities(result.batch.kb, result.entities)
    columns = (
        result.spans,
        result.entities.tolist(),
        result.confidences.tolist(),
        _fine_types(result),
        (nil_keys(result) if (result.entities < 0).any() else result.entities).tolist(),
        best_candidates(result, top) if top else [()] * len(result.lists),
    )
    links = [
        Link(
            start,
            end,
            documents[document].text[start:end],
            entities.get(entity),
            confidence,
            FINE_TYPES[fine] if fine else None,
            fine,
            nil_id(key) if entity < 0 else None,
            others,
        )
        for (document, start, end), entity, confidence, fine, key, others in zip(
            *columns, strict=True
        )
    ]
    return [
        LinkedDocument(document.id, document.text, links[first:stop])
        for document, (first, stop) in zip(
            documents, pairwise(result.document_offsets), strict=True
        )
    ]
