"""Labelled documents in the KB's terms, and their candidates with first-pass features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from joblib import Parallel, delayed

from ukplink.documents import Answer, Document, LabelledDocument
from ukplink.errors import UkplinkError
from ukplink.features.batch import Batch, first_pass_batch
from ukplink.features.registry import Features
from ukplink.kb.identifiers import Identifiers
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.kb.schema import NOT_IN_TAC
from ukplink.linking.candidates.generator import Candidates, generate
from ukplink.linking.candidates.memory import Memory
from ukplink.linking.candidates.titles import Titles
from ukplink.linking.mentions.analysed import AnalysedText, analyse
from ukplink.linking.pipeline import in_batches
from ukplink.models.configuration import Configuration
from ukplink.models.rankers import RIGHT, UNLABELLED, WRONG
from ukplink.text.words import name_keys
from ukplink.util.compiled import Array

# What a gold answer can be, besides an entity.
NO_ENTITY = -1  # NIL, or a title that the KB lacks
NO_TAC_ENTRY = -2  # TAC's NIL, which may well be a page outside the TAC KB


@dataclass(frozen=True)
class Example:
    document: Document
    answers: Sequence[Answer]
    gold: Array  # for each mention
    hidden: Sequence[int] = ()  # entities that it must not be offered
    family: int | None = None  # examples cut from one text share a fold


@dataclass(frozen=True)
class Dataset:
    name: str
    kb: KnowledgeBase
    examples: Sequence[Example]
    is_tac: bool = False

    @property
    def answers(self) -> list[Answer]:
        return [answer for example in self.examples for answer in example.answers]

    @cached_property
    def text_keys(self) -> Array:
        """The same for copies of a document that differ only in id, case or punctuation."""
        batches = in_batches((None, example.document) for example in self.examples)
        keys = [name_keys([document.text for _, document in batch]) for batch in batches]
        families = np.array([-1 if e.family is None else e.family for e in self.examples])
        return np.where(families >= 0, families, np.concatenate(keys))


def _entities_of(kb: KnowledgeBase, answers: Sequence[Answer]) -> Array:
    """The user's id goes before the QID, and that before the title, which namesakes share."""
    found, identifiers = kb.find_titles([a.target or "" for a in answers]), Identifiers(kb)
    for ids in ([a.qid or "" for a in answers], [a.entity_id or "" for a in answers]):
        if len(given := np.flatnonzero(list(map(bool, ids)))):
            identified = identifiers.find([ids[number] for number in given])
            found[given] = np.where(identified >= 0, identified, found[given])
    return found


def dataset_of(
    name: str, kb: KnowledgeBase, documents: Sequence[LabelledDocument], is_tac: bool = False
) -> Dataset:
    if is_tac and not kb.counts["tac_entries"]:
        raise UkplinkError(f"{name} has TAC ids, and {kb.path} has none; build it with --tac-kb")
    documents = [labelled for labelled in documents if labelled.answers]
    if not documents:
        raise UkplinkError(f"{name} has no labelled mentions")
    answers = [answer for labelled in documents for answer in labelled.answers]
    targets = [answer.target or "" for answer in answers]
    gold = kb.find_tac_ids(targets) if is_tac else _entities_of(kb, answers)
    gold[[not target for target in targets]] = NO_TAC_ENTRY if is_tac else NO_ENTITY
    if any(targets) and gold.max() < 0:
        raise UkplinkError(f"{kb.path} has none of the answers of {name}, such as '{max(targets)}'")
    pieces = np.split(gold, np.cumsum([len(labelled.answers) for labelled in documents])[:-1])
    examples = [
        Example(d.document, d.answers, piece) for d, piece in zip(documents, pieces, strict=True)
    ]
    return Dataset(name, kb, examples, is_tac)


@dataclass(frozen=True)
class Part:
    """A batch of one dataset, ready for any choice of features and rankers."""

    dataset: Dataset
    candidates: Candidates
    name_features: Array  # candidates by the columns that are computed once for each name
    gold: Array  # by the analysed text's mentions; only those asked about count
    text_keys: Array  # by document

    def labels(self, batch: Batch) -> Array:
        """For the second pass's rows."""
        gold = self.gold[batch.mentions][batch.lists]
        unmapped = self.dataset.kb.column("tac_step", batch.entities) == NOT_IN_TAC
        return np.select(
            [batch.entities == gold, unmapped & (gold == NO_TAC_ENTRY)], [RIGHT, UNLABELLED], WRONG
        )

    def columns(self, held: Sequence[str], wanted: Sequence[str]) -> Array:
        """Some of the first-pass features, of which it holds those in `held`."""
        return self.name_features.take(
            np.array([held.index(column) for column in wanted], np.int64), 1
        )

    @cached_property
    def name_labels(self) -> Array:
        """For the first pass's rows. A candidate is right if it is for any mention of the name."""
        candidates, analysed = self.candidates, self.candidates.analysed
        names, gold = analysed.name_of_mention[analysed.asked], self.gold[analysed.asked]
        labels = np.where(np.isin(candidates.names, names), WRONG, UNLABELLED)
        unmapped = self.dataset.kb.column("tac_step", candidates.entities) == NOT_IN_TAC
        labels[unmapped & np.isin(candidates.names, names[gold == NO_TAC_ENTRY])] = UNLABELLED
        rows = candidates.rows_of(names, gold)
        labels[rows[rows >= 0]] = RIGHT
        return labels


def _with_gold_types(analysed: AnalysedText, gold: Array) -> AnalysedText:
    """Gives each mention the likeliest type of its gold entity, where there is one."""
    titles = Titles(analysed, analysed.name_of_mention[analysed.asked], np.maximum(gold, 0))
    types = np.eye(titles.types.shape[1], dtype=np.float32)[titles.types.argmax(1)]
    return replace(analysed, oracle_types=types[titles.of_row] * (gold >= 0)[:, None])


def prepare(
    dataset: Dataset,
    configuration: Configuration,
    columns: Sequence[str],
    gold_types: bool = False,
    jobs: int = 1,
    memory: Memory | None = None,
    features: Features | None = None,
) -> Iterator[Part]:
    """`gold_types` is the oracle of Ling et al., for experiments."""
    groups = features or Features(dataset.kb.dictionaries)
    text_keys = dataset.text_keys

    def part(batch: list[tuple[int, Document]]) -> Part:
        examples = [dataset.examples[number] for number, _ in batch]
        analysed = analyse(dataset.kb, [document for _, document in batch])
        answers = np.concatenate([example.gold for example in examples])
        if gold_types:
            analysed = _with_gold_types(analysed, answers)
        hidden = [
            number << 32 | entity
            for number, example in enumerate(examples)
            for entity in example.hidden
        ]
        candidates = generate(
            analysed,
            configuration.steps,
            configuration.without_dictionaries,
            np.array(hidden) if hidden else None,
            memory,
            configuration.min_prior,
        )
        gold = np.full(len(analysed.name_of_mention), NO_ENTITY, np.int64)
        gold[analysed.asked] = answers
        name_features = groups.compute(first_pass_batch(candidates), columns)
        return Part(
            dataset, candidates, name_features, gold, text_keys[[number for number, _ in batch]]
        )

    batches = in_batches(enumerate(example.document for example in dataset.examples))
    return Parallel(jobs, backend="threading", return_as="generator")(map(delayed(part), batches))
