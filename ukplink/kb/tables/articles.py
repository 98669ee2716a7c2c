"""For each entity, a bag of the terms of its page.

Splitting the pages into words is costly, so the same pass gathers what the contexts, the topics
and the types need.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse

from ukplink.build.extension import Extension
from ukplink.build.extract import MAX_TEXT
from ukplink.build.links import resolved_links
from ukplink.build.strings import words_of
from ukplink.build.workspace import Columns, Shard
from ukplink.build.writers import ArrayWriter, row_sizes
from ukplink.kb import schema
from ukplink.kb.tables.bags import MAX_TERMS, bag_columns, pack_bags, unpack_bags
from ukplink.kb.tables.contexts import link_windows, window_rows
from ukplink.kb.tables.packing import Cut
from ukplink.kb.tables.table import Indexing, Packed, Table
from ukplink.kb.tables.topics import (
    file_page_terms,
    term_matrix,
    terms_and_vectors,
    title_term_matrix,
)
from ukplink.kb.tables.types import MAX_LINK_EXAMPLES, link_examples
from ukplink.kb.vocabulary import Vocabulary, bags_of
from ukplink.text.hashing import mix_all
from ukplink.text.words import Words
from ukplink.util.compiled import Array
from ukplink.util.lists import owners_of

SAMPLED_LINKS = 40  # to one entity, for its contexts and as examples of its type
_ROOM_PER_TERM = 24


@dataclass
class _TextPass:
    work: Indexing
    vocabulary: Vocabulary
    title_terms: sparse.csr_matrix
    is_article: Array  # by row of the pages: whether it is its entity's text
    degrees: Array  # by entity
    example_share: float

    def _sample_links(
        self, links: Columns, words: Words, terms: Array, vectors: Array
    ) -> tuple[pa.Table, Array]:
        """The terms around a sample of the links, and examples for the types."""
        entities = self.work.entities
        lots = mix_all(links["row"] * MAX_TEXT + links["start"], 4)
        sampled = (links["kind"] == schema.TEXT_LINK) & (links["end"] <= MAX_TEXT)
        # In self-training, a held-out link would otherwise find its own context in the KB.
        sampled &= ~entities.pages["held"][links["row"]]
        sampled &= lots % np.maximum(self.degrees[links["entity"]], 1) < SAMPLED_LINKS
        texts, targets, lots = links["page"][sampled], links["entity"][sampled], lots[sampled]
        first, stop = words.covering(texts, links["start"][sampled], links["end"][sampled])
        windows = window_rows(
            targets, lots, link_windows(words, terms, vectors, texts, first, stop)
        )

        types, lots = entities.fine_types[targets], mix_all(lots, 5)
        typed = (types >= 0) & (lots / 2**63 < self.example_share)
        return windows, link_examples(words, first[typed], stop[typed], types[typed], lots[typed])

    def __call__(self, shard: Shard) -> tuple[Array, Array, Array, pa.Table, Array, int]:
        """The entities whose text is here, their bags' sizes and values, the links' windows,
        type examples, and the size of the pages' terms.
        """
        entities = self.work.entities
        words = words_of(shard.table("pages", ["text"])["text"])
        terms, vectors = terms_and_vectors(self.vocabulary, words)
        links = resolved_links(self.work, shard)
        usable = (links["entity"] >= 0) & (links["page"] >= 0) & shard.is_primary
        links = {name: values[usable] for name, values in links.items()}
        own_terms = term_matrix(words, vectors, self.title_terms.shape[1])
        size = file_page_terms(self.work, shard, own_terms, links, self.title_terms)
        windows, examples = self._sample_links(links, words, terms, vectors)

        rows = slice(shard.first_row, shard.stop_row)
        chosen = self.is_article[rows]
        wanted = np.where(np.repeat(chosen, np.diff(words.offsets)), terms, -1)
        offsets, bags = bags_of(wanted, words.offsets, MAX_TERMS)
        return (
            entities.pages["entity"][rows][chosen],
            np.diff(offsets)[chosen],
            bags,
            windows,
            examples,
            size,
        )


class Articles(Table):
    name = "articles"
    optional = False
    needs = ("graph", "vocabulary")
    effort = 27
    packed = bag_columns(name)

    def build(self, work: Indexing) -> dict[str, int]:
        entities, vocabulary = work.entities, Vocabulary.open(work.out)
        degrees = work.out.array("entity.degree")
        text_share = min(1.0, entities.pages["text_links"].sum() / max(1, degrees.sum()))
        typed_links = np.minimum(degrees[entities.fine_types >= 0], SAMPLED_LINKS).sum()
        title_terms = title_term_matrix(work, vocabulary, len(vocabulary.vector_idf()))
        example_share = MAX_LINK_EXAMPLES / max(1, typed_links * text_share)
        read = _TextPass(work, vocabulary, title_terms, entities.is_article, degrees, example_share)

        # Bags stay in the order of the sources, and each entity notes which one is its own.
        bag_of_entity = np.full(len(entities), -1, np.int32)
        examples, term_bytes, done = [], [], 0
        with (
            ArrayWriter(work.out.file("articles"), np.uint32) as writer,
            row_sizes(work.out, "articles") as sizes,
        ):
            for with_text, bag_sizes, bags, windows, found, size in work.each_shard(read):
                work.file("contexts", windows, by_entity=True)
                bag_of_entity[with_text] = done + np.arange(len(with_text))
                done += len(with_text)
                writer.append(bags)
                sizes.append(bag_sizes)
                examples.append(found)
                term_bytes.append(size)
        work.out.save("entity.article", bag_of_entity)
        work.scratch.save("type_examples", np.concatenate(examples))
        work.scratch.save("term_bytes", np.array(term_bytes))
        return {"entities_with_text": done}

    def extend(self, overlay: Extension) -> None:
        offsets, bags = bags_of(overlay.terms.terms, overlay.words.offsets, MAX_TERMS)
        old = overlay.base.base.ragged("articles").rows(overlay.base_column("article", -1))
        overlay.save_rows("articles", owners_of(offsets), bags, old)
        overlay.save_column("article", -1)

    def pack(self, cut: Cut) -> Packed:
        shares = np.log2(4 + np.minimum(cut.kb.popularity(cut.entities), 1000))
        return pack_bags(cut, cut.kb.articles(cut.entities), shares, cut.room // _ROOM_PER_TERM)

    def unpack(self, work: Indexing, packed: Packed) -> dict[str, int]:
        bags = unpack_bags(packed)
        work.out.save_ragged("articles", bags)
        work.out.save("entity.article", np.arange(len(bags), dtype=np.int32))
        return {"entities_with_text": int(np.count_nonzero(np.diff(bags.offsets)))}
