"""A record of how each mention was decided."""

from typing import Any

import numpy as np

from ukplink.kb.entities import describe_entities
from ukplink.kb.schema import TAC_STEP_NAMES
from ukplink.linking.ranking import Ranking
from ukplink.linking.result import Result
from ukplink.util.compiled import Array
from ukplink.util.lists import order_within


def _candidate_records(ranking: Ranking, names: Array) -> dict[int, dict[str, Any]]:
    """For every candidate of these names, by its place among all candidates."""
    candidates, kb = ranking.batch.candidates, ranking.batch.kb
    rows = np.flatnonzero(np.isin(candidates.names, names))
    entities = candidates.entities[rows]
    described = describe_entities(kb, entities)
    columns = (
        rows,
        entities,
        kb.column("tac_step", entities),
        ranking.first_beliefs[rows].round(5),
    )
    records: dict[int, dict[str, Any]] = {
        row: {
            "title": described[entity].title,
            "description": described[entity].description,
            "tac_id": described[entity].tac_id,
            "mapping": TAC_STEP_NAMES[tac_step],
            "first_pass": belief,
            "steps": {},
            "dictionaries": {},
        }
        for row, entity, tac_step, belief in zip(*(c.tolist() for c in columns), strict=True)
    }
    places, steps = np.nonzero(candidates.evidence[rows])
    scores = candidates.evidence[rows[places], steps]
    for row, step, score in zip(
        rows[places].tolist(), steps.tolist(), scores.tolist(), strict=True
    ):
        records[row]["steps"][candidates.steps[step]] = round(score, 5)
    listed = rows[candidates.listed_rows[rows] >= 0]
    for row, priors in zip(
        listed.tolist(),
        candidates.listing.priors(candidates.listed_rows[listed]).round(5).tolist(),
        strict=True,
    ):
        records[row]["dictionaries"] = {
            label: prior for label, prior in zip(kb.dictionaries, priors, strict=True) if prior > 0
        }
    return records


def trace_records(result: Result) -> list[dict[str, Any]]:
    """One for each answer, with its candidates best first."""
    ranking = result.ranking
    batch, analysed, candidates = ranking.batch, ranking.batch.analysed, ranking.batch.candidates
    records = _candidate_records(ranking, result.names)
    by_first_pass = order_within(ranking.first_beliefs, candidates.offsets)
    longer = candidates.completions.best(len(analysed.surfaces))
    titles = batch.kb.strings("title", result.entities)
    rows, scores, chances = (
        batch.rows.tolist(),
        ranking.scores.round(5).tolist(),
        ranking.candidate_chances.round(5).tolist(),
    )
    traces = []
    for answer, (number, name) in enumerate(zip(result.lists, result.names, strict=True)):
        place, start, end = result.spans[answer]
        document = analysed.documents[place]
        ranked = [
            {
                **records[rows[row]],
                "score": scores[row],
                "confidence": chances[row],
                "pruned": False,
            }
            for row in ranking.order[batch.offsets[number] : batch.offsets[number + 1]].tolist()
        ]
        own = by_first_pass[candidates.offsets[name] : candidates.offsets[name + 1]]
        pruned = [
            {**records[row], "score": None, "pruned": True}
            for row in own[batch.beliefs[own] == 0].tolist()
        ]
        right, other, none = ranking.chances[number].round(5).tolist()
        traces.append(
            {
                "document": document.id,
                "start": start,
                "end": end,
                "surface": document.text[start:end],
                "completed": analysed.surfaces[longer[name]] if longer[name] != name else None,
                "title": titles[answer] or None,
                "chances": {"winner": right, "other": other, "none": none},
                "threshold": float(result.thresholds[answer]),
                "candidates": ranked + pruned,
            }
        )
    return traces
