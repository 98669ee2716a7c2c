"""The letters of each name in the dictionaries, and the "did you mean" index over them."""

import numpy as np
import pyarrow as pa

from ukplink.build.extension import Extension
from ukplink.build.partitions import sorted_runs
from ukplink.build.strings import characters_of, ragged_strings
from ukplink.build.workspace import Shard
from ukplink.build.writers import ArrayWriter, row_sizes
from ukplink.kb.spelling import filing_keys
from ukplink.kb.tables.table import Indexing, Table
from ukplink.util.arrays import HashMap, Ragged
from ukplink.util.compiled import Array


def _file_first_spellings(work: Indexing) -> None:
    """Of each name in the dictionaries, from the first shard that has it."""
    index = work.out.index("names")
    is_filed = np.append(np.zeros(len(index.keys), bool), True)  # the last is for other names

    def read(shard: Shard) -> tuple[pa.Table, Array]:
        names = shard.table("names")
        return names, index.find(names["key"].to_numpy())

    for names, places in work.each_shard(read):
        work.file("names", names.filter(~is_filed[places]))
        is_filed[places] = True


def _in_order(names: pa.Table) -> tuple[Ragged, Array]:
    """The distinct spellings by key, and their halves as if these were the first names."""
    order, offsets = sorted_runs(names["key"].to_numpy())
    spellings = names["spelling"].take(order[offsets[:-1]])
    return ragged_strings(spellings), filing_keys(*characters_of(spellings), 0)


class Spellings(Table):
    name = "spellings"
    optional = False
    needs = ("dictionaries",)
    effort = 4

    def build(self, work: Indexing) -> None:
        """Adds to the names that the dictionaries have filed."""
        _file_first_spellings(work)
        done = 0
        with (
            ArrayWriter(work.out.file("spellings"), np.uint8) as writer,
            row_sizes(work.out, "spellings") as sizes,
        ):
            for strings, halves in work.each_partition("names", _in_order):
                writer.append(strings.values)
                sizes.append(np.diff(strings.offsets))
                work.file("halves", pa.table({"key": halves + done}))
                done += len(strings)
        with ArrayWriter(work.out.file("halves"), np.int64) as writer:
            for halves in work.each_partition("halves", lambda rows: np.sort(rows["key"])):
                writer.append(halves)

    def extend(self, overlay: Extension) -> None:
        names, out = overlay.shard["names"], overlay.out
        rows = HashMap.of(names["key"].to_numpy(), np.arange(len(names)))
        spellings = names["spelling"].take(rows.get(out.array("names.keys")))
        out.save_ragged("spellings", ragged_strings(spellings))
        out.save("halves", np.sort(filing_keys(*characters_of(spellings), 0)))
