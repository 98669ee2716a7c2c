"""The HTML-like layer of wikitext: comments, tags and character references."""

import html
import re
from collections.abc import Callable
from functools import cache, lru_cache

# A markup character that is meant as text is moved to LITERAL + its code, and moved back later.
LITERAL = 0x10FF00
# Replaces a tag. It is invisible, but stops later letters from joining a link's anchor.
SEAM = "\x00"
# No bracket reaches across it.
BARRIER = "\x01"
_APART = f"{BARRIER}{{{BARRIER}"  # nothing that is expanded holds a lone brace

_ESCAPED_PIPE = "{{!}}"  # built into MediaWiki, unlike other templates
_MARKUP = "[]{}|'<>=*#:;_"
_TO_LITERAL = {ord(character): LITERAL + ord(character) for character in _MARKUP}
_LITERALS = re.compile(f"[{_MARKUP.translate(_TO_LITERAL)}]")

_UNPARSED = re.compile(
    r"<(?:!--|(?i:(nowiki|pre|math|chem|ce|source|syntaxhighlight|score|timeline|hiero|graph"
    r"|mapframe|maplink|templatedata|includeonly|inputbox|categorytree))(?=[\s/>])[^<>]*+>)"
)
_ASIDE = re.compile(r"<(?i:(ref|gallery|imagemap))(?=[\s/>])[^<>]*+>")
_TAG = re.compile(
    r"</?(?i:(br|hr|p|div|center|blockquote|poem|[uod]l|li|d[dt]|h[1-6]|table|t[rdh]|caption)"
    r"|[bisuq]|su[bp]|small|big|span|font|em|strong|strike|del|ins|code|tt|var|kbd|samp|cite|abbr"
    r"|dfn|mark|time|bd[io]|wbr|ruby|r[bpt]|ref|references|nowiki|noinclude|onlyinclude|section"
    r"|gallery|templatestyles|indicator)(?=[\s/>])[^<>]*+>"
)
_REFERENCE = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")


def strip_html(wikitext: str, expand: Callable[[str], str] = str) -> tuple[str, int]:
    """Wikitext with only bracket and line markup left, and where its body ends.

    Footnotes and galleries that hold links are moved behind the body. `expand` rewrites templates.
    """
    asides: list[str] = []

    def set_aside(_: str, content: str) -> str:
        asides.append(content)
        return SEAM

    body = _replace_elements(wikitext, _UNPARSED, _unparsed_text).replace(_ESCAPED_PIPE, "|")
    body = _strip_tags(expand(_replace_elements(body, _ASIDE, set_aside)))
    linking = [aside for aside in expand(_APART.join(asides)).split(_APART) if "[[" in aside]
    return body + BARRIER + _strip_tags(BARRIER.join(linking)), len(body)


def without_literals(text: str) -> str:
    if text.isascii():
        return text
    return _LITERALS.sub(lambda literal: chr(ord(literal[0]) - LITERAL), text)


def _unparsed_text(name: str, content: str) -> str:
    if name == "nowiki":
        # References are decoded even here, so they go first, while they are still whole.
        return SEAM + _REFERENCE.sub(_character, content).translate(_TO_LITERAL)
    return SEAM


@cache
def _end_tag(name: str) -> re.Pattern[str]:
    return re.compile(rf"</(?i:{name})\s*>")


def _replace_elements(text: str, start: re.Pattern[str], replace: Callable[[str, str], str]) -> str:
    """Drop comments, and put `replace(name, content)` for each element that `start` finds."""
    parts = []
    position = 0
    never_closed = set()  # searching again for each would take quadratic time
    while tag := start.search(text, position):
        parts.append(text[position : tag.start()])
        position = tag.end()
        if tag[1] is None:
            end = text.find("-->", position)
            position = len(text) if end < 0 else end + 3
        elif text[position - 2] == "/" or (name := tag[1].lower()) in never_closed:
            parts.append(SEAM)
        elif closing := _end_tag(name).search(text, position):
            parts.append(replace(name, text[position : closing.start()]))
            position = closing.end()
        else:
            never_closed.add(name)
    parts.append(text[position:])
    return "".join(parts)


def _strip_tags(text: str) -> str:
    return _REFERENCE.sub(_character, _TAG.sub(lambda tag: " " if tag[1] else SEAM, text))


def _character(reference: re.Match[str]) -> str:
    return _decode(reference[0])


@lru_cache(maxsize=4096)
def _decode(reference: str) -> str:
    return html.unescape(reference).translate(_TO_LITERAL)
