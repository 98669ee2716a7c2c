"""Types for the entities that state none, from their titles and the company that they keep."""

from collections.abc import Callable

import numpy as np

from ukplink.build.strings import arrow_strings, words_of
from ukplink.build.workspace import Workspace, blocks_of
from ukplink.kb.schema import FINE_TYPE_NAMES
from ukplink.kb.type_model import TO_COARSE, TypeModel, likeliest_types, title_cues
from ukplink.text.words import CASELESS
from ukplink.util.arrays import Rows
from ukplink.util.compiled import Array, kernel

MIN_EXAMPLES, MAX_EXAMPLES = 2000, 60_000
MAX_CITING_PAGES = 500_000  # they are numbered at random, so these are a fair sample
MAX_GUESSES = 2_000_000
MIN_BELIEF = 0.75  # in the coarse type, for a guess to be stored
_TYPES = len(FINE_TYPE_NAMES)
_BLOCK, _EPOCHS = 20_000, 6


@kernel
def _linked_types(inlinks: Rows, types: Array, pages: int) -> Array:
    """By citing page and fine type: how many such entities it links to."""
    counts = np.zeros((pages, _TYPES), np.float32)
    for entity in np.flatnonzero(types >= 0):
        for page in inlinks.values[inlinks.starts[entity] : inlinks.ends[entity]]:
            if page < pages:
                counts[page, types[entity]] += 1
    return counts


@kernel
def _neighbour_types(inlinks: Rows, types: Array, linked: Array, entities: Array) -> Array:
    """For each entity, each type's share of the others that its citing pages link to."""
    shares = np.zeros((len(entities), _TYPES), np.float32)
    for row, entity in enumerate(entities):
        for page in inlinks.values[inlinks.starts[entity] : inlinks.ends[entity]]:
            if page < len(linked):
                weight = 1 / (linked[page].sum() + 3)
                for fine in range(_TYPES):
                    shares[row, fine] += weight * (linked[page, fine] - (fine == types[entity]))
        shares[row] /= shares[row].sum() + 0.1
    return shares


def with_guesses(
    work: Workspace, types: Array, citing_pages: int, fit_titles: Callable[[Array], TypeModel]
) -> Array:
    """`types`, by entity, with confident guesses in place of -1.

    `fit_titles` learns from the titles of the entities that it is given. A small network then
    learns, on other entities, to weigh that model's opinion against the neighbours' types.
    """
    titles, stored = work.out.ragged("entity.title"), work.out.ragged("inlinks")
    inlinks = Rows(values=stored.values, starts=stored.offsets[:-1], ends=stored.offsets[1:])
    is_linked = work.out.array("entity.degree") > 0
    typed = np.random.default_rng(0).permutation(np.flatnonzero(types >= 0))
    # A qualifier gives the type away, and the entities to guess have no such help.
    is_plain = titles.values[titles.offsets[typed + 1] - 1] != ord(")")
    examples = typed[is_plain & is_linked[typed]][: min(MAX_EXAMPLES, len(typed) // 3)]
    if len(examples) < MIN_EXAMPLES or len(np.unique(types[examples])) < 3:
        return types
    from sklearn.neural_network import MLPClassifier  # slow to import

    by_title = fit_titles(typed[~np.isin(typed, examples)])
    linked = _linked_types(inlinks, types, min(citing_pages, MAX_CITING_PAGES))
    column = arrow_strings(titles)
    lower_shares, shapes = work.out.array("entity.lower_share"), np.eye(CASELESS + 1)

    def features(entities: Array) -> Array:
        words = words_of(column.take(entities))
        firsts, lasts = words.offsets[:-1], words.offsets[1:] - 1
        word_shapes = np.append(words.shapes, CASELESS)  # a title may have no words
        columns = [
            1 + np.log(by_title.probabilities(title_cues(words)) + 1e-3) / 3,
            2 * np.sqrt(_neighbour_types(inlinks, types, linked, entities)),
            shapes[word_shapes[firsts]],
            shapes[word_shapes[lasts]],
            np.eye(4)[np.clip(lasts - firsts, 0, 3)],
            2 * lower_shares[entities, None],
        ]
        return np.hstack(columns, dtype=np.float32)

    network = MLPClassifier((96,), batch_size=256, learning_rate_init=0.004, random_state=0)
    matrix = features(examples)
    for _ in range(_EPOCHS):
        network.partial_fit(matrix, types[examples], classes=np.arange(_TYPES))

    def guess(entities: Array) -> tuple[Array, Array]:
        beliefs = network.predict_proba(features(entities))
        is_sure = (beliefs @ TO_COARSE).max(1) >= MIN_BELIEF
        return entities[is_sure], likeliest_types(beliefs[is_sure])

    guessed, untyped = types.copy(), np.flatnonzero((types < 0) & is_linked)[:MAX_GUESSES]
    for entities, guesses in work.each(guess, filter(len, blocks_of(untyped, _BLOCK))):
        guessed[entities] = guesses
    return guessed
