"""What comes out of the linker. Each result shows as HTML that needs no style sheet or script."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

from ukplink.documents import CONFIDENCE_DIGITS
from ukplink.marked_text import Mark, marked_name, marked_text


@dataclass(frozen=True, slots=True)
class Entity:
    """An entity of the KB, with whichever identifiers it has."""

    title: str
    url: str | None = None
    page_id: int | None = None
    qid: str | None = None
    entity_id: str | None = None  # the user's own
    tac_id: str | None = None
    entity_type: str | None = None  # the label that its source gave it
    description: str | None = None  # one line that says what it is
    # The other cells of its row in the user's table, by heading.
    columns: Mapping[str, str] | None = field(default=None, hash=False)

    def as_json(self) -> dict[str, Any]:
        values = ((name, getattr(self, name)) for name in self.__slots__)
        return {name: value for name, value in values if value is not None}

    def _repr_html_(self) -> str:
        hint = f' title="{escape(self.description)}"' if self.description else ""
        # The address comes from the KB's sources, and "javascript:" would run.
        if self.url and self.url.startswith(("http://", "https://")):
            return f'<a href="{escape(self.url)}" rel="noreferrer"{hint}>{escape(self.title)}</a>'
        return f"<span{hint}>{escape(self.title)}</span>" if hint else escape(self.title)


@dataclass(frozen=True, slots=True)
class Alternative:
    """A candidate, and the probability that it is the right one."""

    entity: Entity
    confidence: float

    def _repr_html_(self) -> str:
        return f"{self.entity._repr_html_()} {self.confidence:.0%}"


@dataclass(frozen=True, slots=True)
class Link:
    """A mention's answer. `confidence` is the probability that it is right, NIL included."""

    start: int
    end: int
    surface: str
    entity: Entity | None
    confidence: float
    type: str | None = None  # PER, ORG, LOC or MISC
    fine_type: str | None = None
    nil_id: str | None = None  # shared by NILs that seem to be one thing, in any run
    alternatives: Sequence[Alternative] = ()  # the best candidates, if asked for

    @property
    def title(self) -> str | None:
        return self.entity.title if self.entity else None

    def as_json(self) -> dict[str, Any]:
        record = {"start": self.start, "end": self.end, "surface": self.surface}
        record |= self.entity.as_json() if self.entity else {"title": None, "nil_id": self.nil_id}
        record["confidence"] = round(self.confidence, CONFIDENCE_DIGITS)
        if self.type:
            record |= {"type": self.type, "fine_type": self.fine_type}
        if self.alternatives:
            record["alternatives"] = [
                {**other.entity.as_json(), "confidence": round(other.confidence, CONFIDENCE_DIGITS)}
                for other in self.alternatives
            ]
        return record

    def _repr_html_(self) -> str:
        return marked_name(self.surface, _mark(self))


def _mark(link: Link) -> Mark:
    answer = link.entity._repr_html_() if link.entity else "NIL"
    return Mark(link.start, link.end, link.type, link.confidence, answer)


@dataclass(frozen=True, slots=True)
class LinkedDocument:
    """A document's links, in the order of its mentions."""

    id: str
    text: str
    links: Sequence[Link]
    markup: str | None = None  # "html" if the text is such a source

    def as_html(self, id_prefix: str = "") -> str:
        """The text with its links in place. With `id_prefix`, a mark's id is that and its start."""
        return marked_text(self.text, map(_mark, self.links), id_prefix)

    _repr_html_ = as_html


@dataclass(frozen=True, slots=True)
class TacAnswer:
    """A row of a TAC run: `label` is a KB id or a NIL cluster's."""

    query: str
    label: str
    confidence: float
