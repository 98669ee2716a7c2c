"""Pairing the brackets of wikitext: links, templates, tables and external links."""

import numpy as np

from ukplink.build.sources import wiki_html
from ukplink.util.compiled import Array, kernel

BARRIER = ord(wiki_html.BARRIER)
NEWLINE, SPACE, PIPE, COLON, SLASH = b"\n |:/"
OPEN_SQUARE, CLOSE_SQUARE, OPEN_CURLY, CLOSE_CURLY = b"[]{}"

# The columns of a row of links or of templates. NAME_END is at the first pipe or the closer.
START, NAME_END, END, HOLDS_LINK = range(4)

_LINK, _TEMPLATE, _TABLE = range(3)
MAX_TITLE_LENGTH = 255
_IS_TEXT = ~np.isin(np.arange(128), [BARRIER, *b"\n[]{|}"])


@kernel
def _name_end(codes: Array, start: int) -> int:
    """Where the target or template name that begins at `start` stops."""
    for position in range(start, len(codes)):
        code = codes[position]
        if code in (PIPE, OPEN_SQUARE, CLOSE_SQUARE, OPEN_CURLY, CLOSE_CURLY, BARRIER):
            return position
    return len(codes) - 1


@kernel
def _starts_line(codes: Array, position: int) -> bool:
    position -= 1
    while position >= 0 and (codes[position] == COLON or NEWLINE != codes[position] <= SPACE):
        position -= 1
    return position < 0 or codes[position] == NEWLINE


@kernel
def _url_end(codes: Array, start: int) -> int:
    """The end of the URL at `start`, or 0 if there is none."""
    position = start
    while position < start + 5 and ord("a") <= codes[position] <= ord("z"):
        position += 1
    if position > start:
        if codes[position] != COLON:
            return 0
        position += 1
    if codes[position] != SLASH or codes[position + 1] != SLASH:
        return 0
    while codes[position] > SPACE and codes[position] not in (OPEN_SQUARE, CLOSE_SQUARE):
        position += 1
    return position


@kernel
def pair_brackets(codes: Array) -> tuple[Array, Array, Array]:
    """Three arrays: `ends`, a row for each link, and a row for each template.

    `ends[position]` is where the bracket that opens at that position closes, or 0.

    `codes` are code points that end in two barriers. Rows come in the order in which they close.
    """
    ends = np.zeros(len(codes), np.int32)
    most = len(codes) // 2
    rows = np.empty((2, most, 4), np.int32)
    row_count = np.zeros(2, np.int64)
    stack = np.empty((most, 2), np.int32)  # kind, start
    depth = open_templates = 0
    last_link = last_single = -1  # the last `]]` of a link, and an unclosed `[`
    position = 0
    while True:
        while _IS_TEXT[min(codes[np.uint64(position)], np.uint32(127))]:
            position += 1
        if position >= len(codes) - 2:
            break
        here, code, following = position, codes[position], codes[position + 1]
        position += 1
        opens = closes = -1
        if code == BARRIER:
            depth = open_templates = 0
            last_single = -1
        elif code == NEWLINE:
            last_single = -1
        elif code == OPEN_SQUARE:
            if following == OPEN_SQUARE and codes[here + 2] != OPEN_SQUARE:
                opens = _LINK
            else:
                last_single = here
        elif code == CLOSE_SQUARE:
            in_link = depth > 0 and stack[depth - 1, 0] == _LINK
            # Of three brackets, the first belongs to a single one opened inside the link.
            if (
                in_link
                and following == CLOSE_SQUARE
                and not (last_single > stack[depth - 1, 1] and codes[here + 2] == CLOSE_SQUARE)
            ):
                closes = _LINK
            elif last_single >= 0:
                url_end = _url_end(codes, last_single + 1)
                if url_end > 0:
                    ends[last_single] = url_end
                    ends[here] = position
                last_single = -1
        elif code == OPEN_CURLY:
            if following == OPEN_CURLY:
                opens = _TEMPLATE
                open_templates += 1
            elif following == PIPE and _starts_line(codes, here):
                opens = _TABLE
        elif code == CLOSE_CURLY:
            if following == CLOSE_CURLY and open_templates:
                closes = _TEMPLATE
                open_templates -= 1
                while stack[depth - 1, 0] != _TEMPLATE:
                    depth -= 1
        elif code == PIPE and following == CLOSE_CURLY and _starts_line(codes, here):
            while depth and stack[depth - 1, 0] == _LINK:
                depth -= 1
            if depth and stack[depth - 1, 0] == _TABLE:
                closes = _TABLE

        if opens >= 0:
            stack[depth, 0], stack[depth, 1] = opens, here
            depth += 1
            position += 1
        elif closes >= 0:
            depth -= 1
            start = stack[depth, 1]
            position += 1
            if closes == _TEMPLATE and codes[start + 2] == OPEN_CURLY != codes[start + 3]:
                position += codes[position] == CLOSE_CURLY  # a {{{parameter}}}
            ends[start] = position
            if closes != _TABLE:
                row = row_count[closes]
                row_count[closes] += 1
                rows[closes, row, START] = start
                rows[closes, row, NAME_END] = _name_end(codes, start + 2)
                rows[closes, row, END] = position
                rows[closes, row, HOLDS_LINK] = last_link > start
            if closes == _LINK:
                last_link = here
    return ends, rows[_LINK, : row_count[_LINK]], rows[_TEMPLATE, : row_count[_TEMPLATE]]


@kernel
def tidy_targets(codes: Array, links: Array, is_plain: Array, capitalise: bool) -> Array:
    """A line for each link: its target if that is a title as it stands, as most are."""
    lines = np.empty((links[:, NAME_END] - links[:, START]).sum(), np.uint32)
    length = 0
    for row in range(len(links)):
        start, end = links[row, START] + 2, links[row, NAME_END]
        is_tidy, last = 0 < end - start <= MAX_TITLE_LENGTH and codes[start] < 128, SPACE
        for place in range(end - start if is_tidy else 0):
            code = codes[start + place]
            is_tidy &= code < len(is_plain) and is_plain[code] and not code == last == SPACE
            lines[length + place] = last = code
        if is_tidy and last != SPACE:
            if capitalise and ord("a") <= lines[length] <= ord("z"):
                lines[length] -= ord("a") - ord("A")
            length += end - start
        lines[length] = NEWLINE
        length += 1
    return lines[:length]
