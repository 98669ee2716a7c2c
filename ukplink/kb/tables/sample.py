"""The pages that are held out for self-training, as a file of JSON lines.

A line has a page's text, its own entity, and [start, end, entity or -1] for each link.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import orjson

from ukplink.build.entities import MIN_SAMPLE_LINKS
from ukplink.build.extract import MAX_TEXT
from ukplink.build.links import resolved_links
from ukplink.build.workspace import Shard
from ukplink.kb import schema
from ukplink.kb.storage import ArrayFolder
from ukplink.kb.tables.packing import Cut, Numbers, Strings, require
from ukplink.kb.tables.table import Indexing, Packed, Table
from ukplink.util.arrays import offsets_of, take
from ukplink.util.compiled import Array

# So many characters of a page are kept, and more where the pages are too few to fill the sample.
SAMPLE_LENGTH, _SAMPLE_CHARACTERS = 3000, 2_000_000
_ROOM_PER_PAGE = 50_000
Page = dict[str, Any]


def renumbered_pages(kb: ArrayFolder, numbers: Array) -> list[Page]:
    """The sample with other entity numbers. A link to an entity that has -1 there becomes NIL."""
    pages = list(map(orjson.loads, (kb.path / schema.SAMPLE_FILE).read_bytes().splitlines()))
    for page in pages:
        own, *linked = take(
            numbers, np.array([page["entity"], *(link[2] for link in page["links"])]), -1
        ).tolist()
        page["entity"] = own
        page["links"] = [[*link[:2], new] for link, new in zip(page["links"], linked, strict=True)]
    return pages


def save_pages(out: ArrayFolder, pages: Iterable[Page]) -> dict[str, int]:
    lines = [orjson.dumps(page) + b"\n" for page in pages]
    (out.path / schema.SAMPLE_FILE).write_bytes(b"".join(lines))
    return {"sample_pages": len(lines)}


class Sample(Table):
    name = "sample"
    optional = False
    needs = ("graph",)
    frees_disk = True
    effort = 3
    packed = {
        "text": Strings("sample pages", MAX_TEXT),
        "entity": Numbers("sample pages", np.int32, -1, "entities"),
        "link.page": Numbers("sample links", np.int32, below="sample pages", ascending=True),
        "link.span": Numbers("sample links", np.uint16, width=2),
        "link.entity": Numbers("sample links", np.int32, -1, "entities"),
    }

    def build(self, work: Indexing) -> dict[str, int]:
        pages = work.entities.pages
        wanted = pages["held"] & (pages["text_links"] >= MIN_SAMPLE_LINKS)
        length = int(np.clip(_SAMPLE_CHARACTERS // max(1, wanted.sum()), SAMPLE_LENGTH, MAX_TEXT))

        def read(shard: Shard) -> list[Page]:
            local = np.flatnonzero(wanted[shard.first_row : shard.stop_row])
            if not len(local):
                return []
            links = resolved_links(work, shard)
            usable = (links["kind"] == schema.TEXT_LINK) & (links["entity"] >= -1)
            owners = links["page"][usable]
            spans = np.column_stack([links[name][usable] for name in ("start", "end", "entity")])
            texts = shard.table("pages", ["text"])["text"].take(local).to_pylist()
            found = []
            for page, text in zip(local.tolist(), texts, strict=True):
                own = spans[np.searchsorted(owners, page) : np.searchsorted(owners, page, "right")]
                own = own[own[:, 1] <= min(length, len(text))]
                if len(own):
                    # Stopping soon after the last link leaves out the categories.
                    end = text.find("\n", own[:, 1].max(), length)
                    kept = text[: end if end > 0 else length]
                    entity = int(pages["entity"][shard.first_row + page])
                    found.append({"text": kept, "entity": entity, "links": own.tolist()})
            return found

        return save_pages(work.out, (page for found in work.each_shard(read) for page in found))

    def pack(self, cut: Cut) -> Packed:
        pages = renumbered_pages(cut.kb.base, cut.numbers) if cut.keeps_text else []
        count = min(len(pages), cut.room // _ROOM_PER_PAGE)
        pages = [pages[number * len(pages) // count] for number in range(count)]
        rows = [[number, *link] for number, page in enumerate(pages) for link in page["links"]]
        links = np.array(rows, np.int64).reshape(-1, 4)
        return {
            "text": [page["text"] for page in pages],
            "entity": np.array([page["entity"] for page in pages], np.int64),
            "link.page": links[:, 0],
            "link.span": links[:, 1:3],
            "link.entity": links[:, 3],
        }

    def unpack(self, work: Indexing, packed: Packed) -> dict[str, int]:
        texts, owners, (starts, ends) = packed["text"], packed["link.page"], packed["link.span"].T
        offsets, lengths = offsets_of(owners, len(texts)), np.fromiter(map(len, texts), np.int64)
        require(np.diff(offsets).all(), "a page of the sample has no links")
        require(((starts <= ends) & (ends <= lengths[owners])).all(), "a link is outside its page")
        links = np.column_stack([starts, ends, packed["link.entity"]])
        pages = zip(texts, packed["entity"].tolist(), np.split(links, offsets[1:-1]), strict=False)
        return save_pages(
            work.out, ({"text": t, "entity": own, "links": rows.tolist()} for t, own, rows in pages)
        )
