"""What goes into the linker. Offsets are code points, end exclusive."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

CONFIDENCE_DIGITS = 4  # in any file that is written


@dataclass(frozen=True, slots=True)
class Mention:
    """A name in a text. With `candidates`, only those titles are considered."""

    start: int
    end: int
    candidates: Sequence[str] | None = None


@dataclass(frozen=True, slots=True)
class Document:
    """A text and its marked names; `mentions` is None when nobody has marked them.

    With `markup`, the text is an HTML source, and offsets point into that.
    """

    text: str
    mentions: Sequence[Mention] | None = None
    id: str = ""
    markup: Literal["html"] | None = None


@dataclass(frozen=True, slots=True)
class Answer:
    """A mention's label in a gold set or a run.

    `target` is a Wikipedia title or a TAC id, and None for NIL. `cluster` is the NIL's id,
    where it has one. Gold may also name the entity by `entity_id` or `qid`, which go before the
    title. Where it gives no title, `target` repeats that id.
    """

    target: str | None
    cluster: str | None = None
    type: str | None = None
    genre: str | None = None
    confidence: float = 1.0
    entity_id: str | None = None
    qid: str | None = None
    also_right: tuple[str, ...] = ()  # the other entity ids of a composite mention

    @property
    def title(self) -> str | None:
        """The target, unless it only repeats an id."""
        return None if self.target in (self.entity_id, self.qid) else self.target


@dataclass(frozen=True, slots=True)
class LabelledDocument:
    """A document with one answer for each mention, kept apart so the linker never sees them."""

    document: Document
    answers: Sequence[Answer]
