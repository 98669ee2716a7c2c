"""Entity numbers as the records that users see."""

import msgspec

from ukplink.kb import schema
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.results import Entity
from ukplink.util.arrays import distinct
from ukplink.util.compiled import Array

_STRINGS = ("title", "id", "tac_id", "label", "description", "columns")


def describe_entities(kb: KnowledgeBase, entities: Array) -> dict[int, Entity]:
    numbers = distinct(entities[entities >= 0])
    strings = (kb.strings(name, numbers) for name in _STRINGS)
    values = (kb.column(name, numbers).tolist() for name in ("page_id", "qid", "flags"))
    return {
        number: Entity(
            title,
            # An entity that is only the user's has no page on the wiki.
            kb.url(title) if page_id >= 0 or flags & schema.JOINED or not (id or columns) else None,
            page_id if page_id >= 0 else None,
            f"Q{qid}" if qid >= 0 else None,
            id or None,
            tac_id or None,
            label or None,
            description or None,
            msgspec.json.decode(columns) if columns else None,
        )
        for number, title, id, tac_id, label, description, columns, page_id, qid, flags in zip(
            numbers.tolist(), *strings, *values, strict=True
        )
    }
