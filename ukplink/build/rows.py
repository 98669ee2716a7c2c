"""Keeps the rows of users' lists apart, and sets aside the pages that only supplement others."""

from collections import defaultdict

import numpy as np
import pyarrow as pa

from ukplink.build.workspace import Columns, Shard, Workspace, columns_of
from ukplink.errors import InputError
from ukplink.util.arrays import HashMap
from ukplink.util.compiled import Array


def page_columns(work: Workspace, names: list[str]) -> Columns:
    """A column that has one value throughout, as many do, is read-only and takes no room."""
    columns: Columns = {}
    read = work.each_shard(lambda shard: (shard, columns_of(shard.table("pages", names))))
    for shard, own in read:
        for name, values in own.items() if shard.stop_row > shard.first_row else ():
            column = columns.setdefault(name, np.broadcast_to(values[0], work.page_count))
            if not column.flags.writeable and (values != column[0]).any():
                column = columns[name] = column.copy()
            if column.flags.writeable:
                column[shard.first_row : shard.stop_row] = values
    return columns or own


def repeated_id(id: str, first: str, second: str) -> InputError:
    """`first` and `second` are places, each with its file."""
    return InputError(
        second,
        f"the id '{id}' is given twice, first in {first}; give each entity one record, "
        "with other names as aliases, or choose a table's ids with --columns id=HEADING",
    )


def check_own_ids(work: Workspace) -> None:
    """Within a version, and within the TAC KB, an id names one entity."""
    scopes = defaultdict(list)
    for shard in work.shards:
        if shard.kind in ("pages", "tac"):
            scopes[shard.kind, shard.dictionary].append(shard)

    def named(shard: Shard, *more: str) -> pa.Table:
        table = shard.table("pages", ["id_hash", "hash", "redirect", "removed", *more])
        ids, titles, redirects, removed = (column.to_numpy() for column in table.columns[:4])
        return table.filter((ids >= 0) & (titles >= 0) & (redirects < 0) & ~removed)

    for shards in scopes.values():
        ids = np.sort(np.concatenate([named(shard)["id_hash"].to_numpy() for shard in shards]))
        if len(repeats := ids[1:][ids[1:] == ids[:-1]]):
            rows = pa.concat_tables(named(shard, "id", "place") for shard in shards)
            rows = rows.filter(rows["id_hash"].to_numpy() == repeats[0])
            places = sorted(rows["place"].to_pylist(), key=lambda place: (len(place), place))
            raise repeated_id(rows["id"][0].as_py(), *places[:2])


def separate_rows(pages: Columns) -> Array:
    """Gives a hidden id to each row that differs from the first of its name. Returns all rows."""
    contents = pages.pop("row_hash")
    every = np.flatnonzero(contents >= 0)
    rows = every[(pages["id_hash"][every] < 0) & (pages["hash"][every] >= 0)]
    names = pages["hash"][rows] ^ pages["version"][rows]
    rows = rows[HashMap.of(names, contents[rows]).get(names) != contents[rows]]
    if len(rows):
        pages["id_hash"] = pages["id_hash"].copy()
        pages["id_hash"][rows] = contents[rows]
    return every


def take_supplements(pages: Columns) -> tuple[Array, Array]:
    """Their rows and titles. They lose their titles, so that they make no entity."""
    is_supplement = pages.pop("is_supplement")
    titles = pages["hash"][is_supplement]
    pages["hash"] = np.where(is_supplement, -1, pages["hash"])
    return np.flatnonzero(is_supplement), titles
