"""Turning wikitext whose brackets are paired into plain text and anchors."""

import numpy as np

from ukplink.build.sources.wiki_brackets import (
    BARRIER,
    END,
    HOLDS_LINK,
    NAME_END,
    NEWLINE,
    OPEN_CURLY,
    PIPE,
    SPACE,
    START,
)
from ukplink.build.sources.wiki_html import LITERAL
from ukplink.util.compiled import Array, kernel

# What a link is: to an article, shown as mere text, or not shown, as files and categories are.
ARTICLE, PLAIN, HIDDEN = range(3)

APOSTROPHE, EQUALS, STAR, HASH, COLON, SEMICOLON, HYPHEN, EXCLAMATION = b"'=*#:;-!"
_NO_BREAK_SPACE, _SOFT_HYPHEN = 0xA0, 0xAD
# By code: whether it is copied never (0), unless it follows a space (1), or always (2).
_PLAINNESS = (np.sign(np.arange(256) - SPACE) + 1).astype(np.uint8)
_PLAINNESS[[APOSTROPHE, EQUALS, _NO_BREAK_SPACE, _SOFT_HYPHEN]] = 0


@kernel
def _keep_arguments(
    codes: Array, ends: Array, skips: Array, start: int, pipe: int, wanted: int
) -> None:
    """Skip all of the template at `start` but the arguments whose bits are set in `wanted`."""
    closer = ends[start] - 2
    skip_from, number = start, 0
    while pipe < closer and codes[pipe] == PIPE and number < 30:
        value = position = pipe + 1
        is_named = False
        while position < closer and codes[position] != PIPE:
            is_named |= codes[position] == EQUALS
            position = max(ends[position], position + 1)
        position = min(position, closer)
        if codes[value + 1] == EQUALS and ord("1") <= codes[value] <= ord("9"):
            number, value, is_named = int(codes[value]) - ord("0"), value + 2, False
        elif not is_named:
            number += 1
        if not is_named and wanted >> number & 1:
            if skip_from != start:
                value -= 1
                codes[value] = SPACE
            skips[skip_from] = value
            skip_from = position
        pipe = position
    skips[skip_from] = closer + 2


@kernel
def _run_end(codes: Array, position: int, code: int) -> int:
    while codes[position] == code:
        position += 1
    return position


@kernel
def _write_text(
    codes: Array, skips: Array, start: int, end: int, is_body: bool, out: Array, length: int
) -> int:
    """Append what `codes[start:end]` shows to `out[:length]`, and return the new length.

    When a skip is taken, its entry becomes `~length`, which records where the output stood.
    """
    first = length
    gap = 0  # white space is written only once more text follows
    at_line_start = is_body
    in_heading = in_list = False
    position = start
    while position < end:
        skip = skips[position]
        if skip > 0:
            skips[position] = ~length
            if codes[position] == OPEN_CURLY and codes[position + 1] == PIPE:
                gap = NEWLINE
            # Marks after a link or a template are text, not markup.
            at_line_start = False
            position = skip
            continue
        code = int(codes[position])
        position += 1
        if code <= SPACE or code == _NO_BREAK_SPACE:
            if code == NEWLINE and is_body:
                if at_line_start or in_heading or in_list or codes[position] == NEWLINE:
                    gap = NEWLINE
                at_line_start, in_heading, in_list = True, False, False
            if code > BARRIER and not gap:
                gap = SPACE
            continue
        if at_line_start:
            if code in (STAR, HASH, COLON, SEMICOLON):
                gap, in_list = NEWLINE, True
                continue
            at_line_start = False
            # A row of a table that a template opens or closes.
            if code in (PIPE, EXCLAMATION) or (code == OPEN_CURLY and codes[position] == PIPE):
                while position < end and codes[position] != NEWLINE:
                    position = max(skips[position], position + 1)
                gap = NEWLINE
                continue
            is_rule = code == HYPHEN and _run_end(codes, position, HYPHEN) >= position + 3
            if code == EQUALS or is_rule:
                gap, in_heading = NEWLINE, True
                position = _run_end(codes, position, code)
                continue
        if code == APOSTROPHE and codes[position] == APOSTROPHE:
            run = _run_end(codes, position, APOSTROPHE) - position + 1
            position += run - 1
            if run in (2, 3, 5):  # italic, bold or both; of other runs an apostrophe remains
                continue
        elif code == EQUALS and in_heading:
            position = _run_end(codes, position, EQUALS)
            if codes[_run_end(codes, position, SPACE)] <= NEWLINE:
                continue
        elif code == _SOFT_HYPHEN:
            continue
        elif LITERAL + SPACE < code < LITERAL + 128:
            code -= LITERAL
        if gap and length > first:
            out[length] = gap
            length += 1
        gap = 0
        out[length] = code
        length += 1
        while position < end:  # most of a text stands as it is, and its spaces cost no branch
            last, code = code, int(codes[np.uint64(position)])
            if _PLAINNESS[min(code, 255)] <= (last == SPACE) or code >= LITERAL:
                break
            if skips[np.uint64(position)] > 0:
                break
            out[np.uint64(length)] = code
            position, length = position + 1, length + 1
        if out[length - 1] == SPACE:
            gap, length = SPACE, length - 1
    return length


@kernel
def render(
    codes: Array,
    body_end: int,
    ends: Array,
    links: Array,
    link_kinds: Array,
    templates: Array,
    template_actions: Array,
    is_trail: Array,
) -> tuple[Array, int, Array]:
    """The plain text followed by the anchors of links outside it, its length, and anchor spans.

    A template's action is a bit set of the arguments to keep or, if negative, the negated code
    of a character to show in its place. Each span is a row: a link's number, start and end.
    """
    skips = ends.copy()
    for row in range(len(templates)):
        start, action = templates[row, START], template_actions[row]
        if action > 0:
            _keep_arguments(codes, ends, skips, start, templates[row, NAME_END], action)
        elif action < 0:
            skips[start] = templates[row, END] - 1
            codes[skips[start]] = -action if action == -SPACE or -action > 127 else LITERAL - action

    for row in range(len(links)):
        if link_kinds[row] != HIDDEN:
            start, name_end, closer = links[row, START], links[row, NAME_END], links[row, END] - 2
            if codes[name_end] == PIPE and name_end + 1 < closer:
                skips[start] = name_end + 1
            else:
                skips[start] = start + 2 + (codes[start + 2] == COLON)
                if codes[name_end] == PIPE:
                    codes[name_end] = BARRIER
            skips[closer] = closer + 2

    out = np.empty(len(codes), np.uint32)
    text_length = length = _write_text(codes, skips, 0, body_end, True, out, 0)

    spans = np.empty((len(links), 3), np.int32)
    span_count = 0
    for row in range(len(links)):
        start, end = links[row, START], links[row, END]
        # As in MediaWiki, brackets around a link, or around a broken target, are no link.
        is_whole = codes[links[row, NAME_END]] in (PIPE, BARRIER) or links[row, NAME_END] == end - 2
        if link_kinds[row] != ARTICLE or links[row, HOLDS_LINK] or not is_whole:
            continue
        trail_end = end
        while codes[trail_end] < len(is_trail) and is_trail[codes[trail_end]]:
            trail_end += 1
        if skips[start] < 0:
            if skips[end - 2] >= 0:
                continue
            first, last = ~skips[start], ~skips[end - 2]
            if first < last < text_length and out[last] > SPACE:
                last += trail_end - end
        else:
            first = length
            last = length = _write_text(codes, skips, start, trail_end, False, out, length)
        if first < last and out[first] <= SPACE:
            first += 1
        if first < last:
            spans[span_count, 0], spans[span_count, 1], spans[span_count, 2] = row, first, last
            span_count += 1
    return out[:length], text_length, spans[:span_count]
