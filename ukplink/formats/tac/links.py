"""TAC gold links and runs: a row for each query, with its KB id or NIL id."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO

from ukplink.documents import CONFIDENCE_DIGITS, Answer
from ukplink.errors import InputError
from ukplink.formats.lines import Line, read_lines

TYPES = frozenset({"PER", "ORG", "GPE", "UKN", "LOC", "FAC", "MISC"})
GENRES = frozenset({"NW", "WB", "WL", "NG", "DF", "BN", "BC", "CTS"})

_KNOWN_WORDS = TYPES | GENRES | {"YES", "NO"}
_KB_ID = re.compile(r"[Ee][0-9]+")
# In lower case the prefix alone is not enough: "Nile" is no NIL.
_NIL = re.compile(r"NIL\S*|(?i:nil)(?:(?=\S*[0-9])\S+)?")
_SEPARATOR = re.compile(r"[^\s,;|]*+ *+([,;|])")
_ID_HEADING = re.compile(r"(query|q|mention)?id|query")
_LINK_HEADING = re.compile(r"(kb|entity|node|link|gold|nil)+(id)?|answer|label|target")


def answer_of(label: str, details: Sequence[str] = ()) -> Answer:
    """Each year orders its further columns differently, so they are recognised by value."""
    words = list(map(_word, details))
    numbers = (number for word in words if (number := _number(word)) is not None)
    is_nil = _NIL.fullmatch(label) is not None
    if _is_tac_label(label):
        label = label.upper()
    return Answer(
        target=None if is_nil else label,
        cluster=label if is_nil and label != "NIL" else None,
        type=next((word for word in words if word in TYPES), None),
        genre=next((word for word in words if word in GENRES), None),
        confidence=next(numbers, 1.0),
    )


def read_links(path: Path) -> dict[str, Answer]:
    """The answers of a gold file or a run, by query id, in file order."""
    return parse_links(path, read_lines(path))


def parse_links(path: Path, lines: Iterable[Line]) -> dict[str, Answer]:
    answers: dict[str, Answer] = {}
    first_lines: dict[str, int] = {}
    columns = (0, 1)
    confidences = _ConfidenceCheck(path)
    for line in lines:
        cells, separated = _cells(path, line)
        if not any(cells) or cells[0].startswith("#"):
            continue
        query_id, label = (cells[column] if column < len(cells) else "" for column in columns)
        if not _is_tac_label(label) and (header := _header_columns(cells)):
            columns = header
            continue
        # Ids of another KB are welcome, where the row cannot be a line of prose.
        foreign = separated and _may_be_id(label) and (answers or re.search("[0-9]", query_id))
        if len(query_id.split()) != 1 or not (_is_tac_label(label) or foreign):
            if not answers and not _looks_like_id(query_id, cells):
                continue  # a title above the table
            problem = "expected a query id without spaces, then a KB id or NIL"
            problem += f", not {line.text.strip()[:60]!r}"
            raise InputError(path, problem, line.place)
        if (first := first_lines.setdefault(query_id.upper(), line.number)) != line.number:
            problem = f"query {query_id} is answered twice, first on line {first}"
            raise InputError(path, problem, line.place)
        details = [cell for column, cell in enumerate(cells) if column not in columns]
        answers[query_id] = answer_of(label, details)
        confidences.check(details, line)
    if not answers:
        raise InputError(path, "holds no row of a query id and a KB id or NIL")
    return answers


def write_run(stream: IO[bytes], rows: Iterable[tuple[str, str, float]]) -> None:
    """Write (query id, KB id or NIL id, confidence) rows in the form of TAC 2012."""
    for query_id, label, confidence in rows:
        stream.write(f"{query_id}\t{label}\t{confidence:.{CONFIDENCE_DIGITS}f}\n".encode())


class _ConfidenceCheck:
    """Unknown columns are ignored, so "n/a" is an error only where other rows have a number."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._numeric_columns: set[int] = set()
        self._unknown: dict[int, tuple[str, Line]] = {}

    def check(self, details: Sequence[str], line: Line) -> None:
        for column, word in enumerate(map(_word, details)):
            number = _number(word)
            if number is not None and not math.isfinite(number):
                raise InputError(self._path, "the confidence is not a finite number", line.place)
            if number is not None:
                self._numeric_columns.add(column)
                break
            if word not in _KNOWN_WORDS:
                self._unknown.setdefault(column, (details[column], line))
        if clashes := self._numeric_columns & self._unknown.keys():
            cell, line = self._unknown[min(clashes)]
            raise InputError(self._path, f"the confidence {cell[:60]!r} is no number", line.place)


def _word(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).upper().rstrip(".")


def _is_tac_label(label: str) -> bool:
    return bool(_KB_ID.fullmatch(label) or _NIL.fullmatch(label))


def _may_be_id(cell: str) -> bool:
    """False for a type or the like, which moves into the link's column when that is empty."""
    return bool(cell) and _word(cell) not in _KNOWN_WORDS and _number(cell) is None


def _looks_like_id(cell: str, row: Sequence[str]) -> bool:
    return bool(re.fullmatch(r"(?i)EL[\w-]*[0-9]", cell)) or any(map(_KB_ID.fullmatch, row))


def _cells(path: Path, line: Line) -> tuple[list[str], bool]:
    """A row's cells, and whether anything but spaces separates them."""
    text = line.text.strip()
    match = _SEPARATOR.match(text)
    separator = "\t" if "\t" in text else match[1] if match else " "
    try:
        row = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(path, f"not a row of a table ({error})", line.place) from error
    return [cell for cell in map(str.strip, row) if cell], separator != " "


def _header_columns(cells: Sequence[str]) -> tuple[int, int] | None:
    """The columns of the query id and the link, if this row is a header."""
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    ids = [column for column, name in enumerate(names) if _ID_HEADING.fullmatch(name)]
    links = [column for column, name in enumerate(names) if _LINK_HEADING.fullmatch(name)]
    if links and len(ids) == 1:
        return ids[0], links[0]
    # In "query id kb id" each heading is two cells.
    return (0, 1) if 0 in ids else None


def _number(cell: str) -> float | None:
    try:
        return float(cell.removesuffix("%").replace(",", ".")) / (100 if "%" in cell else 1)
    except ValueError:
        return None
