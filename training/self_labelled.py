"""Training examples from the KB's own links, made to look like the text that users bring.

Wikipedia links a name once and in full. So later mentions are labelled too, some names are cut
to a surname or misspelt, and some texts are cut to a sentence. A link to a page that the KB lacks
is NIL, and where those are rare some answers are hidden to make more.
"""

import random
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import orjson

from ukplink.documents import Answer, Document, Mention
from ukplink.kb import schema
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.text.words import name_keys
from ukplink.training.examples import NO_ENTITY, Dataset, Example
from ukplink.training.excerpts import short_sentences
from ukplink.training.rewritten_names import (
    PLACES,
    catalogued,
    lesser_namesakes,
    misspelt,
    short_names,
)
from ukplink.util.compiled import Array

NAME = "the KB's links"
# Answers are hidden until NIL is this common, but never more than the second share of them.
NIL_SHARE, MOST_HIDDEN = 0.3, 0.05
PEOPLE_FACTOR = 4  # texts name unknown people far more often than unknown places
ENOUGH_LINKS = 15_000  # with fewer, links that teach little are kept too
LOWER_CASE_SHARE = 0.15  # of such links are kept; users mostly mark names
PLAIN_RED_SHARE = 0.3  # of red links without a label of their own, which teach little
MISSPELT_SHARE, CATALOGUED_SHARE, NAMESAKE_SHARE = 0.03, 0.03, 0.3
SHORTENED_SHARE, EXCERPT_SHORTENED_SHARE = 0.1, 0.7
# Labelled documents teach long texts better than Wikipedia does, so beside them most pages
# give only excerpts.
WHOLE_PAGE_STRIDE = 2
_PEOPLE = [number for number, coarse in enumerate(schema.COARSE_OF_FINE) if coarse == 0]


class _Span(NamedTuple):
    start: int
    end: int
    entity: int
    is_person: bool
    short: str  # the anchor, or its first word where that names the entity too


class _Plan(NamedTuple):
    """What depends on the KB's own sample."""

    hidden_share: float
    least_kept: float  # the share of any kind of link that becomes an example
    namesakes: list[tuple[str, int]]
    sentences: int  # of a page, beside the whole of it


def _plan(kb: KnowledgeBase, pages: list[dict[str, Any]], sentences: int) -> _Plan:
    entities = np.array([link[2] for page in pages for link in page["links"]], np.int64)
    red = ((entities < 0) | kb.is_hidden(np.maximum(entities, 0))).sum() / max(1, len(entities))
    is_scarce = len(entities) < ENOUGH_LINKS and len(pages) == kb.counts["sample_pages"]
    hidden = float(np.clip(NIL_SHARE - red, 0, MOST_HIDDEN))
    return _Plan(hidden, float(is_scarce), lesser_namesakes(kb), sentences)


def _with_repeats(text: str, links: list[_Span]) -> list[_Span]:
    """Adds each later mention of a linked name, or of a linked person's surname."""
    meanings: dict[str, _Span] = {}
    for link in links:
        anchor = text[link.start : link.end]
        if anchor[:1].isupper() and len(anchor) > 2:
            meanings.setdefault(anchor, link)
            if link.is_person:
                meanings.setdefault(anchor.split()[-1], link)
    taken = np.zeros(len(text) + 1, bool)
    for link in links:
        taken[link.start : link.end] = True
    spans = list(links)
    for name in sorted(meanings, key=len, reverse=True):
        link, start = meanings[name], text.find(name, meanings[name].end)
        while start >= 0:
            end = start + len(name)
            before, after = (
                text[max(0, start - 20) : start].rsplit(" ", 2)[-2:],
                text[end : end + 2],
            )
            inside_word = text[start - 1].isalnum() or after[:1].isalnum()
            inside_name = (before[0].istitle() and before[0][-1].isalpha()) or after[1:].isupper()
            if not (inside_word or inside_name or taken[start:end].any()):
                taken[start:end] = True
                spans.append(link._replace(start=start, end=end))
            start = text.find(name, end)
    return sorted(spans)


def _example(
    text: str, spans: list[_Span], own: int, hide: float, shorten: float, chance: random.Random
) -> Example:
    entities = sorted({span.entity for span in spans if span.entity >= 0})
    people = {span.entity for span in spans if span.is_person}
    hidden = {own} | {
        entity
        for entity in entities
        if chance.random() < hide * (PEOPLE_FACTOR if entity in people else 1)
    }
    kept_word = {
        entity: chance.choice([-1, -1, 0]) for entity in entities if chance.random() < shorten
    }
    pieces, mentions, gold, done, length = [], [], [], 0, 0
    for start, end, entity, is_person, short in spans:
        anchor = text[start:end]
        if start < done or not anchor.strip():
            continue
        if is_person and entity in kept_word:
            anchor = anchor.split()[kept_word[entity]]
        elif entity in kept_word and short != anchor:
            anchor = short
        elif len(anchor) >= 8 and anchor[0].isupper() and chance.random() < MISSPELT_SHARE:
            anchor = misspelt(anchor, chance)
        length += start - done
        pieces += [text[done:start], anchor]
        # Of "Paris, Texas" users mark "Paris".
        marked = anchor.partition(", ")[0] if anchor.istitle() and chance.random() < 0.7 else anchor
        mentions.append(Mention(length, length + len(marked or anchor)))
        gold.append(NO_ENTITY if entity in hidden else entity)
        done, length = end, length + len(anchor)
    document = Document("".join([*pieces, text[done:]]), mentions)
    return Example(document, (), np.array(gold, np.int64), sorted(hidden - {NO_ENTITY}))


def _kept_shares(kb: KnowledgeBase, anchors: list[str], entities: Array) -> Array:
    """How likely each link is to become an example."""
    shares = np.array(
        [
            LOWER_CASE_SHARE if anchor.islower() else any(map(str.isalpha, anchor))
            for anchor in anchors
        ],
        float,
    )
    plain = np.array(kb.strings("title", entities), object) == np.array(anchors, object)
    plain_red = plain & (kb.column("flags", np.maximum(entities, 0)) & schema.HAS_PAGE == 0)
    # If the name also leads to a page, the red link is likely a redirect that the sources lack.
    listed = kb.entries(name_keys(anchors))
    has_page = kb.column("flags", listed.entities) & schema.HAS_PAGE > 0
    doubtful = np.isin(np.arange(len(anchors)), listed.owners[has_page])
    return shares * np.select([plain_red & doubtful, plain_red], [0, PLAIN_RED_SHARE], 1)


def _with_namesake(
    kb: KnowledgeBase, text: str, link: _Span, title: str, entity: int
) -> Iterator[Example]:
    """If the link is to a place, the sentence with "Paris, Texas" in its stead."""
    if link.entity >= 0 and kb.column("type", np.array([link.entity]))[0] in PLACES:
        town = Mention(link.start, link.start + title.index(", "))
        document = Document(text[: link.start] + title + text[link.end :], [town])
        yield Example(document, (), np.array([entity]))


def _page_examples(
    kb: KnowledgeBase, page: dict[str, Any], whole: bool, plan: _Plan, chance: random.Random
) -> Iterator[Example]:
    text, entities = page["text"], np.array([link[2] for link in page["links"]])
    known = np.maximum(entities, 0)
    entities[kb.is_hidden(known)] = NO_ENTITY  # only this sample links to them
    people = np.isin(kb.column("type", known), _PEOPLE) & (entities >= 0)
    anchors = [text[start:end] for start, end, _ in page["links"]]
    shares = np.maximum(_kept_shares(kb, anchors, entities), plan.least_kept).tolist()
    links = [
        _Span(start, end, entity, is_person, short)
        for (start, end, _), entity, is_person, short, share in zip(
            page["links"],
            entities.tolist(),
            people.tolist(),
            short_names(kb, anchors, entities),
            shares,
            strict=True,
        )
        if chance.random() < share
    ]
    if whole:
        yield _example(
            text,
            _with_repeats(text, links),
            page["entity"],
            plan.hidden_share,
            SHORTENED_SHARE,
            chance,
        )

    for start, end, entity, is_person, _ in links:
        if is_person and " " in text[start:end].strip() and chance.random() < CATALOGUED_SHARE:
            yield Example(catalogued(text[start:end].strip(), chance), (), np.array([entity]))
    excerpts = []
    for begin, end in short_sentences(text):
        inside = [
            s._replace(start=s.start - begin, end=s.end - begin)
            for s in links
            if begin <= s.start and s.end <= end
        ]
        if inside:
            excerpts.append((text[begin:end], inside))
    for excerpt, inside in chance.sample(excerpts, min(plan.sentences, len(excerpts))):
        if plan.namesakes and chance.random() < NAMESAKE_SHARE:
            yield from _with_namesake(kb, excerpt, inside[-1], *chance.choice(plan.namesakes))
        yield _example(
            excerpt, inside, page["entity"], plan.hidden_share, EXCERPT_SHORTENED_SHARE, chance
        )


def held_out_pages(
    kb: KnowledgeBase, chance: random.Random, most: int | None
) -> list[dict[str, Any]]:
    """Each has its "text", its own "entity", and "links" as [start, end, entity or -1]."""
    lines = (kb.path / schema.SAMPLE_FILE).read_bytes().splitlines()
    return list(map(orjson.loads, chance.sample(lines, min(most or len(lines), len(lines)))))


def self_labelled(
    kb: KnowledgeBase,
    seed: int = 0,
    pages: int | None = None,
    *,
    mostly_excerpts: bool = False,
    sentences: int = 3,
) -> Dataset:
    """The examples are linked against the KB without the sampled pages' share of its counts."""
    kb, chance = kb.without_sample(), random.Random(seed)
    examples, records = [], held_out_pages(kb, chance, pages)
    plan = _plan(kb, records, sentences)
    for page, record in enumerate(records):
        for example in _page_examples(
            kb, record, not mostly_excerpts or page % WHOLE_PAGE_STRIDE == 0, plan, chance
        ):
            if len(example.gold):
                answers = [Answer(title or None) for title in kb.strings("title", example.gold)]
                examples.append(
                    Example(example.document, answers, example.gold, example.hidden, family=page)
                )
    return Dataset(NAME, kb, examples)
