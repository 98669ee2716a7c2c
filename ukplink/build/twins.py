"""Red links that are another title with other case, accents or punctuation.

A whole Wikipedia has redirects for these. A partial one lacks them, and would otherwise keep
"Digital Humanities" and "Digital humanities" as two entities that split their counts.
"""

import numpy as np
import pyarrow as pa

from ukplink.build.identity import Identities
from ukplink.build.linked_titles import each_linked
from ukplink.build.strings import words_of
from ukplink.build.workspace import Columns, Shard, Workspace
from ukplink.text.hashing import mix_all
from ukplink.util.arrays import HashMap, hash_index
from ukplink.util.compiled import Array


def _keyed(titles: pa.Table) -> Array:
    """Their keys, hashes and counts. Titles with the same words have the same key.

    Those of one word are left out, since there case tells "MAN" from "Man".
    """
    words = words_of(titles["title"])
    sums = np.diff(np.concatenate([[0], np.cumsum(words.hashes)])[words.offsets])
    counts = np.round(titles["count"].to_numpy()).astype(np.int64)
    columns = [mix_all(words.text_keys() ^ sums, 0), titles["hash"].to_numpy(), counts]
    return np.stack(columns)[:, np.diff(words.offsets) > 1]


def _of_pages(shard: Shard) -> Array:
    titles = shard.table("pages", ["hash", "title"]).drop_null()
    return _keyed(titles.append_column("count", pa.array(np.zeros(len(titles)))))


def red_twins(work: Workspace, pages: Columns, identities: Identities) -> HashMap:
    """Each such red link, to the identity of its twin with a page, or else with the most links."""
    titles = np.concatenate([*each_linked(work, _keyed), *work.each_shard(_of_pages)], 1)
    ordered = np.sort(titles[0])
    shared = hash_index(np.unique(ordered[1:][ordered[1:] == ordered[:-1]]))
    keys, hashes, counts = titles[:, shared.find(titles[0]) >= 0]

    meanings = identities.of_titles(hashes)
    is_red = (meanings >= 0) & ~np.isin(meanings, identities.of_row)
    best_first = np.lexsort((hashes, -counts, is_red))
    twins = HashMap.of(keys[best_first], meanings[best_first]).get(keys)
    # The TAC KB says that its titles are pages of their own.
    minor = is_red & (meanings == hashes) & (twins != hashes) & (twins >= 0)
    minor &= ~np.isin(hashes, pages["hash"][pages["tac"]])
    minor &= ~np.isin(twins, hashes[minor])
    return HashMap.of(hashes[minor], twins[minor])
