"""Topic vectors for words and entities, from a truncated SVD of the pages' terms and links.

An entity's vector comes from its own page and from the pages that link to it, so even one
without a page has a topic.
"""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy import sparse

from ukplink.build.extension import Extension
from ukplink.build.strings import words_of
from ukplink.build.workspace import Columns, Shard, Workspace, blocks_of
from ukplink.build.writers import ArrayWriter
from ukplink.kb import schema
from ukplink.kb.schema import VECTOR_SIZE
from ukplink.kb.tables.packing import Cut, Numbers, require
from ukplink.kb.tables.table import Indexing, Packed, Table
from ukplink.kb.vectors import quantise
from ukplink.kb.vocabulary import MAX_COUNT, Vocabulary, term_of
from ukplink.text.hashing import mix_all
from ukplink.text.words import Words
from ukplink.util.arrays import HashMap, Rows
from ukplink.util.compiled import Array, kernel
from ukplink.util.lists import owners_of

MAX_SVD_CELLS = 8_000_000
MIN_SVD_TERMS = 30  # a page with fewer says little about which words go together
CITING_PAGES = 64
OWN_PAGE_WEIGHT = 2.0
_BLOCK = 20_000
_ROOM_PER_WORD_VECTOR, _ROOM_PER_ENTITY_VECTOR = 700, 4000


def terms_and_vectors(vocabulary: Vocabulary, words: Words) -> tuple[Array, Array]:
    """Two columns of `Vocabulary.describe`, in half of its time."""
    positions, records = vocabulary.index.find(words.hashes), vocabulary.records
    terms, unknown = records["term"][positions], np.flatnonzero(positions < 0)
    terms[unknown] = term_of(words.hashes[unknown])
    return terms, records["vector"][positions]


def term_matrix(words: Words, vectors: Array, width: int) -> sparse.csr_matrix:
    """Texts by terms. A term that repeats has several cells until they are summed."""
    known = np.flatnonzero(vectors >= 0)
    cells = (np.ones(len(known), np.float32), vectors[known], np.searchsorted(known, words.offsets))
    return sparse.csr_matrix(cells, (len(words.offsets) - 1, width))


def title_term_matrix(work: Indexing, vocabulary: Vocabulary, width: int) -> sparse.csr_matrix:
    def read(_: int, titles: pa.Array) -> sparse.csr_matrix:
        words = words_of(titles)
        return term_matrix(words, terms_and_vectors(vocabulary, words)[1], width)

    return sparse.vstack(list(work.each_title_block(read)), "csr")


def _matrix(rows: Array, columns: Array, shape: tuple[int, int]) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape)


def file_page_terms(
    work: Workspace,
    shard: Shard,
    own_terms: sparse.csr_matrix,
    links: Columns,
    title_terms: sparse.csr_matrix,
) -> int:
    """A page's terms are those of its text and of the titles that it links to.

    Returns the size of their matrix in bytes.
    """
    pointing = np.isin(links["kind"], (schema.TEXT_LINK, schema.OTHER_LINK, schema.RELATED))
    shape = (own_terms.shape[0], title_terms.shape[0])
    linked = _matrix(links["page"][pointing], links["entity"][pointing], shape)
    matrix, content = own_terms + linked @ title_terms, BytesIO()
    size = matrix.data.nbytes + matrix.indices.nbytes
    matrix.data, matrix.indices = _narrowed(matrix.data), _narrowed(matrix.indices)
    sparse.save_npz(content, matrix, compressed=False)
    with pa.output_stream(_terms_file(work, shard), "zstd") as stream:  # far quicker than zip
        stream.write(content.getbuffer())
    return size + len(content.getbuffer()) - matrix.data.nbytes - matrix.indices.nbytes


def _narrowed(counts: Array) -> Array:
    return counts.astype(np.min_scalar_type(int(counts.max(initial=0))))


def _terms_file(work: Workspace, shard: Shard) -> Path:
    return work.scratch.path / f"terms-{shard.folder.name}"


def _page_terms(work: Workspace, shard: Shard) -> sparse.csr_matrix:
    with pa.input_stream(_terms_file(work, shard), "zstd") as stream:
        matrix = sparse.load_npz(BytesIO(stream.read()))
    matrix.data = matrix.data.astype(np.float32)
    return matrix


def _weighted(matrix: sparse.csr_matrix, idf: Array) -> sparse.csr_matrix:
    matrix.data = np.log1p(matrix.data) * idf[matrix.indices]
    return matrix


def _word_vectors(work: Indexing, idf: Array) -> Array:
    from sklearn.preprocessing import normalize  # slow to import
    from sklearn.utils.extmath import randomized_svd

    cells = int(work.scratch.array("term_bytes").sum()) / 8

    def sample(shard: Shard) -> sparse.csr_matrix:
        matrix = _page_terms(work, shard)
        lots = mix_all(np.arange(shard.first_row, shard.stop_row), 6) / 2**63
        rich = np.diff(matrix.indptr) >= (MIN_SVD_TERMS if cells > MAX_SVD_CELLS / 8 else 1)
        # Vectors that had seen the held-out pages would suit them better than any new text.
        rich &= ~work.entities.pages["held"][shard.first_row : shard.stop_row]
        return _weighted(matrix[rich & (lots < MAX_SVD_CELLS / cells)], idf)

    matrix = sparse.vstack(list(work.each_shard(sample)), "csr")
    vectors = np.zeros((len(idf), VECTOR_SIZE), np.float32)
    rank = min(VECTOR_SIZE + 1, min(matrix.shape) // 2)
    if rank > 1:
        _, _, components = randomized_svd(
            normalize(matrix), rank, n_iter=2, power_iteration_normalizer="LU", random_state=0
        )
        vectors[:, : rank - 1] = components[1:].T  # the first is alike for all pages
    return vectors


@kernel
def _add_citing(sums: Array, inlinks: Rows, first_held: int, page_vectors: Array) -> None:
    for entity in range(len(sums)):
        start = inlinks.starts[entity]
        for page in inlinks.values[start : min(inlinks.ends[entity], start + CITING_PAGES)]:
            if page < first_held:
                for column in range(VECTOR_SIZE):
                    sums[entity, column] += page_vectors[page, column]


def _write_entity_vectors(
    work: Indexing, own: Callable[[Array], Array], citing: Array, first_held: int, given: Array
) -> None:
    """`own` gives the vectors of entities' own pages, and `citing` is by citing page.

    The first entities have the vectors that are `given`.
    """

    def summed(entities: Array) -> Array:
        sums = own(entities) * np.float32(OWN_PAGE_WEIGHT)
        # Mapped anew for each block, so that the whole file is never resident.
        _add_citing(sums, work.out.ragged("inlinks").rows(entities), first_held, citing)
        return quantise(sums)

    with ArrayWriter(work.out.file("entity.vector"), np.int8, VECTOR_SIZE) as writer:
        writer.append(given)
        for vectors in work.each(
            summed, blocks_of(np.arange(len(given), work.entity_count), _BLOCK)
        ):
            writer.append(vectors)


def _vector_places(citing: Array, is_article: Array) -> Array:
    """By row of the pages: where its vector is kept, or -1. Citing pages' come first, in order."""
    rows, count = np.flatnonzero(citing >= 0), citing.max(initial=-1) + 1
    last_rows, places = np.zeros(count, np.int64), np.full(len(citing), -1, np.int32)
    np.maximum.at(last_rows, citing[rows], rows)  # two files may hold one page
    places[last_rows] = np.arange(count)
    others = np.flatnonzero(is_article & (places < 0))
    places[others] = count + np.arange(len(others))
    return places


def _article_terms(work: Indexing, vocabulary: Vocabulary, width: int) -> sparse.csr_matrix:
    """Entities by terms, from the bags of a pack, which are in entity order."""
    bags, words = work.out.ragged("articles"), vocabulary.records[:-1]
    vector_of_term = HashMap.of(mix_all(words["term"].astype(np.int64), 0), words["vector"])
    columns = vector_of_term.get(mix_all(bags.values.astype(np.int64) >> schema.COUNT_BITS, 0))
    known = columns >= 0
    cells = (bags.values[known] & MAX_COUNT, (owners_of(bags.offsets)[known], columns[known]))
    return sparse.csr_matrix(cells, (len(bags), width), np.float32)


def packed_vector_count(cut: Cut) -> int:
    """How many word vectors a pack keeps. They are ordered by frequency."""
    return min(len(cut.kb.word_vectors), cut.room // _ROOM_PER_WORD_VECTOR)


class Topics(Table):
    name = "topics"
    optional = False
    needs = ("articles",)
    effort = 13
    packed = {
        # A word's vector is a row of small whole numbers times its step.
        "words": Numbers("word vectors", np.int8, -127, width=VECTOR_SIZE),
        "steps": Numbers("word vectors", np.float32, below=2),
        # Only the best-known entities have theirs stored. The others' are derived again.
        "entities": Numbers("entity vectors", np.int8, -127, width=VECTOR_SIZE),
    }

    def build(self, work: Indexing) -> None:
        entities, idf = work.entities, Vocabulary.open(work.out).vector_idf()
        word_vectors = _word_vectors(work, idf)
        pages, is_article = entities.pages, entities.is_article
        places = _vector_places(pages["citing"], is_article)
        vectors = np.zeros((places.max(initial=0) + 2, VECTOR_SIZE), np.int8)  # the last stays 0

        def project(shard: Shard) -> tuple[Array, Array]:
            own = places[shard.first_row : shard.stop_row]
            terms = _weighted(_page_terms(work, shard), idf)
            return own[own >= 0], quantise(terms @ word_vectors)[own >= 0]

        for rows, projected in work.each_shard(project):
            vectors[rows] = projected
        work.discard("terms")
        work.out.save("word_vectors", word_vectors.astype(np.float16))
        slots = np.append(places[is_article], -1)[work.out.array("entity.article")]
        _write_entity_vectors(
            work, lambda some: vectors[slots[some]], vectors, entities.first_held, vectors[:0]
        )

    def extend(self, overlay: Extension) -> None:
        word_vectors = overlay.base.word_vectors
        matrix = term_matrix(overlay.words, overlay.terms.vectors, len(word_vectors))
        matrix.sum_duplicates()
        idf = overlay.base.vocabulary.vector_idf(len(word_vectors))
        # What links say about an entity's topic outweighs a new text.
        unlinked = overlay.has_terms & (overlay.base_column("degree", 0) == 0)
        overlay.save_column("vector", 0, quantise(_weighted(matrix, idf) @ word_vectors), unlinked)

    def pack(self, cut: Cut) -> Packed:
        vectors = cut.kb.word_vectors[: packed_vector_count(cut)]
        steps_per_deviation = np.clip(cut.room / (400 * len(vectors) + 1), 2, 12)
        steps = (np.sqrt((vectors**2).mean(1)) / steps_per_deviation).clip(1e-4)
        steps = steps.astype(np.float16).astype(np.float32)
        best_known = cut.entities[: cut.room // _ROOM_PER_ENTITY_VECTOR]
        return {
            "words": np.rint(vectors / steps[:, None]),
            "steps": steps,
            "entities": cut.kb.column("vector", best_known),
        }

    def unpack(self, work: Indexing, packed: Packed) -> None:
        """Follows the build, with the articles' bags in place of the pages' text."""
        count, vocabulary = work.entity_count, Vocabulary.open(work.out)
        require(len(packed["entities"]) <= count, "it has more topic vectors than entities")
        word_vectors = packed["words"] * packed["steps"][:, None]
        work.out.save("word_vectors", word_vectors.astype(np.float16))
        idf = vocabulary.vector_idf(len(word_vectors))
        articles = _article_terms(work, vocabulary, len(idf))
        titles = title_term_matrix(work, vocabulary, len(idf))

        def project(own: Array, links: sparse.csr_matrix) -> Array:
            """By page, given its entity or -1, and the entities that it links to."""
            pages = np.flatnonzero(own >= 0)
            terms = _matrix(pages, own[pages], links.shape) @ articles + links @ titles
            return quantise(_weighted(terms, idf) @ word_vectors)

        def own_pages(entities: Array) -> Array:
            outlinks = work.out.ragged("outlinks").rows(entities)
            rows, places = outlinks.positions()
            links = _matrix(rows, outlinks.values[places] >> 1, (len(entities), count))
            return project(entities, links)

        inlinks, owners = work.out.ragged("inlinks"), work.scratch.array("page_entities")
        usable = inlinks.values < len(owners)  # the others are held out
        targets = owners_of(inlinks.offsets)[usable]
        links = _matrix(inlinks.values[usable], targets, (len(owners), count))
        blocks = blocks_of(np.arange(len(owners)), _BLOCK)
        citing = np.concatenate(
            [*work.each(lambda rows: project(owners[rows], links[rows]), blocks)]
        )
        _write_entity_vectors(work, own_pages, citing, len(owners), packed["entities"])
