"""Two respellings for Wikipedia. Their cases are too rare in training data for trees to trust."""

import numpy as np

from ukplink.kb import schema
from ukplink.linking.candidates.did_you_mean import did_you_mean
from ukplink.linking.candidates.respelling import Respelling
from ukplink.linking.mentions.analysed import AnalysedText
from ukplink.text.word_lists import IS_CONJUNCTION
from ukplink.text.words import COMMA, STOP
from ukplink.util.arrays import offsets_of, places_of, take
from ukplink.util.lists import best_rows, sizes_of

_REGIONS = [schema.FINE_TYPE_NAMES.index(name) for name in ("country", "region")]
_OWN_NAME = 1 << schema.TITLE | 1 << schema.REDIRECT
# A name needs the first number of letters if its entity is well known, and else the second.
_LETTERS, _MANY_LETTERS, _WELL_KNOWN, _WORD_LETTERS = 10, 16, 15, 5


class Region(Respelling):
    """Reads "Paris" before ", Texas" as the title "Paris, Texas", unless it is part of a list."""

    name = "region"

    def respell(self, analysed: AnalysedText) -> dict[int, str]:
        kb, words, names = analysed.kb, analysed.words, analysed.name_of_mention
        firsts, stops = analysed.mentions.firsts, analysed.mentions.stops
        if not len(pairs := analysed.comma_pairs) or not kb.has_anchors:
            return {}
        whole = kb.entries(words.keys(firsts[pairs], stops[pairs + 1]))
        is_title = whole.flags & 1 << schema.TITLE > 0
        pairs, entities = pairs[whole.owners[is_title]], whole.entities[is_title]
        if not len(pairs):
            return {}
        alone = kb.entries(words.keys(firsts[pairs], stops[pairs]))
        usual = take(
            alone.entities, best_rows(alone.counts.sum(1), offsets_of(alone.owners, len(pairs))), 0
        )
        # "Indiana, Pennsylvania" is more likely two states than the town.
        is_town = (usual != entities) & ~np.isin(kb.column("type", usual), _REGIONS)

        def is_listed_with(mention: int, other: int) -> bool:
            if not 0 <= other < len(names):
                return False
            left, right = sorted((mention, other))
            between = words.gaps[stops[left] : firsts[right] + 1]
            return bool(
                0 < len(between) <= 2
                and between.max() < STOP
                and (between[0] == COMMA or analysed.kinds[stops[left]] & IS_CONJUNCTION)
            )

        return {
            int(names[pair]): title
            for pair, title in zip(
                pairs[is_town].tolist(), kb.strings("title", entities[is_town]), strict=True
            )
            if ", " in title
            and not is_listed_with(pair, pair - 1)
            and not is_listed_with(pair + 1, pair + 2)
        }


class Misspelling(Respelling):
    """Reads an unknown name of several words as the one title that is a letter away, if that letter
    is in a long word, and the name is long or its entity well known."""

    name, tables = "misspelling", ("dictionaries", "spellings")

    def respell(self, analysed: AnalysedText) -> dict[int, str]:
        kb, words, letters = analysed.kb, analysed.name_words, analysed.name_letters
        names = places_of((sizes_of(words.offsets) > 1) & (letters >= _LETTERS))
        names = names[~kb.knows_names(analysed.name_keys[names])]
        if not len(names) or not kb.has_anchors:
            return {}
        positions, keys = did_you_mean(kb, [analysed.surfaces[name] for name in names])
        if not len(keys):
            return {}
        near = kb.entries(keys)
        owners, counts = names[positions[near.owners]], near.counts.sum(1)
        rows = (near.flags & _OWN_NAME > 0) & (
            (counts >= _WELL_KNOWN) | (letters[owners] >= _MANY_LETTERS)
        )
        found: dict[int, set[str]] = {}
        for name, title in zip(
            owners[rows].tolist(), kb.strings("title", near.entities[rows]), strict=True
        ):
            written, meant = (
                set(text.lower().split()) for text in (analysed.surfaces[name], title)
            )
            changed = written ^ meant
            if len(changed) == 2 and all(
                len(word) >= _WORD_LETTERS and word.isalpha() for word in changed
            ):
                found.setdefault(name, set()).add(title)
        return {name: titles.pop() for name, titles in found.items() if len(titles) == 1}
