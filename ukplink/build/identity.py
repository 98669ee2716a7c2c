"""Decides which pages and titles, of all Wikipedia versions, are the same thing.

A thing's identity is the hash of its title in the first version that has it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ukplink.build.rows import page_columns
from ukplink.build.workspace import Columns, Shard, Workspace, blocks_of, columns_of
from ukplink.kb.schema import title_hashes
from ukplink.kb.versions import Version, join_versions, were_merged
from ukplink.text.chinese import HAN, in_each_script
from ukplink.text.hashing import mix_all
from ukplink.util.arrays import HashMap, hash_index, take
from ukplink.util.compiled import Array

NO_ENTITY = -2  # a disambiguation page, or a loop of redirects
MAX_REDIRECT_HOPS = 8
_PAGE_COLUMNS = [
    "hash",
    "redirect",
    "page_id",
    "qid",
    "id_hash",
    "fine_type",
    "popularity",
    "disambiguation",
    "removed",
    "text_links",
    "cites",
    "length",
    "row_hash",
    "is_supplement",
    "has_type",
]


def page_records(work: Workspace, rows: Array, columns: list[str]) -> dict[int, dict[str, Any]]:
    records: dict[int, dict[str, Any]] = {}
    for shard in work.shards:
        inside = rows[(rows >= shard.first_row) & (rows < shard.stop_row)]
        if len(inside):
            table = shard.table("pages", columns).take(inside - shard.first_row)
            records.update(zip(inside.tolist(), table.to_pylist(), strict=True))
    return records


def _apply_page_props(work: Workspace, pages: Columns) -> None:
    def read(shard: Shard) -> tuple[Array, Array, Array]:
        rows = columns_of(shard.table("pages", ["page_id", "qid", "disambiguation"]))
        keys, has_item = mix_all(rows["page_id"] * 64 + shard.dictionary, 0), rows["qid"] >= 0
        return keys[has_item], rows["qid"][has_item], keys[rows["disambiguation"]]

    keys, qids, flagged = map(np.concatenate, zip(*work.each(read, work.page_props), strict=True))
    items, lists = HashMap.of(keys, qids), hash_index(np.unique(flagged))
    pages["qid"], pages["disambiguation"] = pages["qid"].copy(), pages["disambiguation"].copy()
    for shard in work.shards:
        rows = slice(shard.first_row, shard.stop_row)
        keys = mix_all(pages["page_id"][rows] * 64 + shard.dictionary, 0)
        qids = items.get(keys)
        np.copyto(pages["qid"][rows], qids, where=qids >= 0)
        pages["disambiguation"][rows] |= lists.find(keys) >= 0


def read_pages(work: Workspace) -> Columns:
    """The numeric columns of all pages, with their version, and `page_props` applied."""
    pages = page_columns(work, _PAGE_COLUMNS)
    sizes = [shard.stop_row - shard.first_row for shard in work.shards]
    pages["version"] = np.repeat(np.array([s.dictionary for s in work.shards], np.int8), sizes)
    pages["tac"] = np.repeat([shard.kind == "tac" for shard in work.shards], sizes)
    if work.page_props:
        _apply_page_props(work, pages)
    return pages


def _by_claim(pages: Columns, rows: Array) -> Array:
    """The rows that may own their titles, the best claim first."""
    rows = rows[pages["redirect"][rows] != pages["hash"][rows]]  # "iPod" to "IPod" says nothing
    # A list of namesakes gives way to another file's article of that title.
    is_list, titles = pages["disambiguation"][rows], pages["hash"][rows]
    described = ~is_list & (pages["length"][rows] > 0) & (pages["id_hash"][rows] < 0)
    lists = np.flatnonzero(is_list)
    rows = np.delete(rows, lists[np.isin(titles[lists], titles[described])])
    # If rows share a title, links to it mean the wiki's article, or else its redirect, and only
    # then an entity with the user's id.
    claims = np.where(pages["redirect"][rows] >= 0, 1, np.int8(2) * (pages["id_hash"][rows] >= 0))
    return rows[np.argsort(claims, kind="stable")]


def _follow_redirects(pages: Columns, rows: Array) -> tuple[HashMap, Array]:
    """Title to row, and the title at which each title's redirects end."""
    rows = _by_claim(pages, rows)
    row_of_title = HashMap.of(pages["hash"][rows], rows)
    all_ends = row_of_title.index.keys.copy()
    for ends in blocks_of(all_ends):
        moving = np.arange(len(ends))
        for _ in range(MAX_REDIRECT_HOPS):
            onward = take(pages["redirect"], row_of_title.get(ends[moving]), -1)
            moving = moving[onward >= 0]
            ends[moving] = onward[onward >= 0]
        ends[moving] = NO_ENTITY
        ends[take(pages["disambiguation"], row_of_title.get(ends), False)] = NO_ENTITY
    return row_of_title, all_ends


@dataclass
class Identities:
    of_row: Array  # -1 for a row that is no article
    versions: dict[int, HashMap]  # title to identity, redirects included
    merged: Array  # by row: an article that a later version has folded into another
    twins: HashMap | None = None  # red links that are other spellings of a title

    def of_titles(self, titles: Array, version: int = 0) -> Array:
        """Looks in `version` first, then in the others. An unknown title is its own identity."""
        found = titles.copy()
        for number in sorted(self.versions, key=lambda number: number != version)[::-1]:
            meanings = self.versions[number].get(titles)
            np.copyto(found, meanings, where=meanings != -1)
        if self.twins:
            twins = self.twins.get(found)
            np.copyto(found, twins, where=twins >= 0)
        return found


def _separate_namesakes(pages: Columns, rows: Array, owners: HashMap, identities: Array) -> None:
    """A row with the user's id is apart from the page of its title, unless they share a wiki id."""
    rows = rows[pages["id_hash"][rows] >= 0]
    others = owners.get(pages["hash"][rows])
    tied = np.zeros(len(rows), bool)
    for column in ("page_id", "qid"):
        tied |= (pages[column][rows] >= 0) & (pages[column][rows] == pages[column][others])
    rows = rows[(rows != others) & ~(tied & (pages["id_hash"][others] < 0))]
    identities[rows] = mix_all(pages["hash"][rows] ^ pages["id_hash"][rows], 1)


def _append(known: Version, new: Version, position: Array, added: Array) -> Version:
    """`known` with the articles of `new` that it lacked, and all of its titles."""
    return Version(
        np.concatenate([known.titles, new.titles[added]]),
        np.concatenate([known.ids, new.ids[added]]),
        np.concatenate([known.page_ids, new.page_ids[added]]),
        np.concatenate([known.qids, new.qids[added]]),
        np.concatenate([known.redirect_titles, new.titles[~added], new.redirect_titles]),
        np.concatenate(
            [known.redirect_articles, position[~added], position[new.redirect_articles]]
        ),
    )


class _KnownArticles:
    """The articles of the versions so far, and their identities."""

    def __init__(self, pages: Columns, result: Identities) -> None:
        self.pages, self.result, self.identities = pages, result, np.zeros(0, np.int64)
        self.version = Version(*[self.identities] * 6)

    def join(self, number: int, row_of_title: HashMap, ends: Array) -> None:
        """Turns the next version's `ends` from titles into identities."""
        pages, result, titles = self.pages, self.result, row_of_title.index.keys
        is_article = ends == titles
        article_of_title = take(np.cumsum(is_article) - 1, row_of_title.index.find(ends), -1)
        redirects = ~is_article & (article_of_title >= 0)
        article_rows = row_of_title.values[is_article]
        version = Version(
            titles[is_article],
            pages["id_hash"][article_rows],
            pages["page_id"][article_rows],
            pages["qid"][article_rows],
            titles[redirects],
            article_of_title[redirects],
        )

        identities = version.titles.copy()
        position = np.full(len(identities), -1, np.int64)
        if result.versions:
            position, steps = join_versions(version, self.version)
            result.merged[article_rows] = were_merged(position, steps)
            taken = np.any(
                [table.index.find(identities) >= 0 for table in result.versions.values()], 0
            )
            identities[taken] = mix_all(identities[taken], number)
            identities[position >= 0] = self.identities[position[position >= 0]]
        added = position < 0
        position[added] = len(self.identities) + np.arange(added.sum())
        self.version = _append(self.version, version, position, added)
        self.identities = np.concatenate([self.identities, identities[added]])

        outside = (article_of_title < 0) & (ends >= 0)
        ends[outside] = result.of_titles(ends[outside])
        ends[article_of_title >= 0] = identities[article_of_title[article_of_title >= 0]]


def resolve_identities(pages: Columns) -> Identities:
    size = len(pages["hash"])
    result = Identities(np.full(size, -1, np.int64), {}, np.zeros(size, bool))
    titled = (pages["hash"] >= 0) & ~pages["tac"] & ~pages["removed"]
    known, numbers = _KnownArticles(pages, result), np.unique(pages["version"][titled]).tolist()
    for number in numbers:
        rows = np.flatnonzero(titled & (pages["version"] == number)).astype(np.int32)
        row_of_title, ends = _follow_redirects(pages, rows)
        if len(numbers) > 1:
            known.join(number, row_of_title, ends)
        result.versions[number] = HashMap(row_of_title.index, ends)
        rows = rows[(pages["redirect"][rows] < 0) & ~pages["disambiguation"][rows]]
        result.of_row[rows] = np.maximum(result.versions[number].get(pages["hash"][rows]), -1)
        _separate_namesakes(pages, rows, row_of_title, result.of_row)
    return result


def add_other_scripts(work: Workspace, identities: Identities) -> None:
    """Chinese Wikipedia finds a page by its title in either script, without a redirect."""
    if work.conventions.language == "ja" or 0 not in identities.versions:
        return

    def read(shard: Shard) -> pa.Table:
        pages = shard.table("pages", ["title", "hash", "redirect"])
        pages = pages.filter(pc.invert(pc.string_is_ascii(pages["title"])))
        return pages.filter(pc.match_substring_regex(pages["title"], f"[{HAN}]"))

    found = pa.concat_tables(work.each_shard(read)).sort_by("title")
    if not (found["redirect"].to_numpy() < 0).any():  # other wikis have only redirects so named
        return
    known, titles = identities.versions[0], found["title"].to_pylist()
    spelled = [form for title in titles for form in in_each_script(title)]
    forms = title_hashes(spelled, work.conventions.case_sensitive)
    meanings = np.repeat(known.get(found["hash"].to_numpy()), len(forms) // len(titles))
    is_new = (meanings != -1) & (known.index.find(forms) < 0)
    added = HashMap.of(forms[is_new], meanings[is_new])
    keys = np.concatenate([known.index.keys, added.index.keys])
    values = np.concatenate([known.values, added.values])
    onward = added.get(values)  # a redirect may name its target in the other script, too
    identities.versions[0] = HashMap.of(keys, np.where(onward == -1, values, onward))
