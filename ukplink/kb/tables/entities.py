"""The entities' titles, identifiers, types and flags, and the indexes of titles and TAC ids."""

import numpy as np

from ukplink.build.entities import write_entities
from ukplink.build.extension import Extension
from ukplink.build.strings import arrow_strings, hashes_of, ragged_strings, title_hashes_of
from ukplink.build.type_rules import type_rules
from ukplink.kb import schema
from ukplink.kb.tables.packing import Cut, Numbers, Strings, require
from ukplink.kb.tables.table import Indexing, Packed, Table
from ukplink.text.hashing import hash_texts
from ukplink.util.arrays import HashMap
from ukplink.util.compiled import Array

MAX_PACKED_TITLE = 2000
_ROOM_PER_REDIRECT = 250
_STRINGS = ("title", "id", "label", "tac_id")
_NUMBERS = ("page_id", "qid", "type", "tac_step", "flags")
_PACKED_FLAGS = schema.HAS_PAGE | schema.IN_SAMPLE | schema.OWN | schema.JOINED


def _further_keys(cut: Cut, own: Array, keys: Array, entities: Array, limit: int) -> Packed:
    """The part of an index that does not follow from each kept entity's `own` key.

    That is redirects, which a KB has only as hashes, and which of several namesakes has a title.
    """
    numbers = cut.numbers[entities]
    keys, numbers = keys[numbers >= 0], numbers[numbers >= 0]
    implied = HashMap.of(own, np.arange(len(own))).get(keys)
    rows = np.flatnonzero(implied != numbers)
    rows = rows[np.argsort(numbers[rows], kind="stable")]
    rows = rows[(np.arange(len(rows)) < limit) | cut.is_own[numbers[rows]] | (implied[rows] >= 0)]
    return {"keys": keys[rows], "entities": numbers[rows]}


def _index(packed: Packed, name: str, own: Array, entities: Array) -> HashMap:
    return HashMap.of(
        np.concatenate([packed[f"{name}.keys"], own]),
        np.concatenate([packed[f"{name}.entities"], entities], dtype=np.int32),
    )


def _counts(work: Indexing) -> dict[str, int]:
    return {
        "entities": work.entity_count,
        "entities_with_page": int((work.out.array("entity.flags") & schema.HAS_PAGE).sum()),
        "entities_with_type": int((work.out.array("entity.type") >= 0).sum()),
        "tac_entries": len(work.out.array("tac_ids")),
    }


class EntityTable(Table):
    name = "entities"
    optional = False
    needs = ()
    effort = 8
    packed = {
        **dict.fromkeys(_STRINGS, Strings("entities")),
        "title": Strings("entities", MAX_PACKED_TITLE),
        # Both are one more than their value, so that none is 0, which compresses best.
        "page_id": Numbers("entities", np.int64),
        "qid": Numbers("entities", np.int64),
        "type": Numbers("entities", np.int8, -1, len(schema.FINE_TYPE_NAMES)),
        "tac_step": Numbers("entities", np.uint8, below=len(schema.TAC_STEP_NAMES)),
        "flags": Numbers("entities", np.uint8, below=_PACKED_FLAGS + 1),
        "titles.keys": Numbers("further titles", np.int64),
        "titles.entities": Numbers("further titles", np.int32, below="entities", ascending=True),
        "tac_ids.keys": Numbers("further TAC ids", np.int64),
        "tac_ids.entities": Numbers("further TAC ids", np.int32, below="entities", ascending=True),
    }

    def build(self, work: Indexing) -> dict[str, int]:
        work.entities = write_entities(work, work.keep_red_links)
        return _counts(work) | work.entities.row_counts

    def extend(self, overlay: Extension) -> None:
        pages, is_new = overlay.pages, overlay.is_new
        overlay.out.save("entities", overlay.entities)
        overlay.out.save_map("titles", overlay.title_index)
        overlay.save_strings("title", overlay.titles)
        overlay.save_strings("id", [page.id for page in pages])
        overlay.save_strings("label", [page.type for page in pages])
        overlay.save_strings("tac_id", [None] * len(pages))
        overlay.save_column("tac_step", schema.NOT_IN_TAC)
        for name in ("page_id", "qid"):
            given = overlay.extracted[name].to_numpy()
            overlay.save_column(name, -1, given, given >= 0)

        rules = type_rules(overlay.base.manifest["language"])
        types = overlay.extracted["fine_type"].to_numpy().copy()
        untyped = np.flatnonzero(is_new & (types < 0))
        types[untyped] = [rules.of_title(overlay.titles[row]) for row in untyped]
        overlay.save_column("type", -1, types, types >= 0)

        flags = overlay.base_column("flags", 0)
        flags[is_new | overlay.has_terms] |= schema.HAS_PAGE
        flags[overlay.is_joined] |= schema.JOINED
        flags[overlay.removed] |= schema.REMOVED
        flags[overlay.has_aliases] |= schema.NEW_ALIASES
        overlay.out.save("entity.flags", flags)

    def pack(self, cut: Cut) -> Packed:
        kb = cut.kb
        packed: Packed = {name: kb.strings(name, cut.entities) for name in _STRINGS}
        packed |= {name: kb.column(name, cut.entities) for name in _NUMBERS}
        packed["page_id"] += 1
        packed["qid"] += 1
        packed["flags"] = packed["flags"] & _PACKED_FLAGS | cut.is_own * schema.OWN
        titles = schema.title_hashes(cut.titles, kb.manifest["case_sensitive"])
        tac = kb.base.map("tac_ids")
        further = {
            "titles": _further_keys(cut, titles, *kb.title_index(), cut.room // _ROOM_PER_REDIRECT),
            "tac_ids": _further_keys(
                cut, hash_texts(packed["tac_id"]), tac.index.keys, tac.values, len(tac.values)
            ),
        }
        return packed | {f"{n}.{k}": v for n, part in further.items() for k, v in part.items()}

    def unpack(self, work: Indexing, packed: Packed) -> dict[str, int]:
        require(packed["title"], "it has no entities")
        strings, out = {name: ragged_strings(packed[name]) for name in _STRINGS}, work.out
        for name in _STRINGS:
            out.save_ragged(f"entity.{name}", strings[name])
        for name in _NUMBERS:
            out.save(f"entity.{name}", packed[name] - (name in ("page_id", "qid")))
        hashes = title_hashes_of(arrow_strings(strings["title"]), work.conventions.case_sensitive)
        out.save_map("titles", _index(packed, "titles", hashes, np.arange(len(hashes))))
        in_tac = np.flatnonzero(np.diff(strings["tac_id"].offsets))
        hashes = hashes_of(arrow_strings(strings["tac_id"]).take(in_tac))
        out.save_map("tac_ids", _index(packed, "tac_ids", hashes, in_tac))
        return _counts(work)
