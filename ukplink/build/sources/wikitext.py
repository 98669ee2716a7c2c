"""From an article's wikitext to its plain text, links, categories and infobox."""

import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import unquote

import numpy as np

from ukplink.build.sources.records import Page, Site, one_line
from ukplink.build.sources.wiki_brackets import (
    END,
    MAX_TITLE_LENGTH,
    NAME_END,
    START,
    pair_brackets,
    tidy_targets,
)
from ukplink.build.sources.wiki_html import BARRIER, SEAM, strip_html, without_literals
from ukplink.build.sources.wiki_render import ARTICLE, HIDDEN, PLAIN, render
from ukplink.build.sources.wiki_templates import templates_of
from ukplink.build.sources.wiki_variants import variant_names, without_conversions
from ukplink.build.sources.wiki_words import WORDS, any_of, is_disambiguation_title
from ukplink.text.names import split_qualifier
from ukplink.text.titles import capitalise, tidy_name, tidy_title
from ukplink.text.words import split_words
from ukplink.util.compiled import Array

_FILE_NAMESPACE, _CATEGORY_NAMESPACE = 6, 14
_MAX_RAW_NAME_LENGTH = 1000  # keeps the cache of template names small
_NAME_START = 2  # letters, which most spellings of a name share

_REDIRECT_WORD = re.compile(rf"\s*[#＃](?:{any_of(WORDS['redirects'])})\s*+:?\s*+(?=\[\[)", re.I)
_FIRST_TARGET = re.compile(r"\[\[([^\[\]|]*+)")
_MAGIC_WORD = re.compile(r"__([^\W\d_a-z]{3,30}(?:_[A-Z]{1,30}){0,3})__")
# By code point: whether it stays as it is in a title.
_IS_PLAIN = np.zeros(0x2020, np.bool_)
_IS_PLAIN[[*range(0x20, 0x7F), *range(0xC0, 0x250), *map(ord, "–—’")]] = True
_IS_PLAIN[list(b":%<>{}[]|_#")] = False
# Whatever makes a target more than a title to tidy.
_UNUSUAL_TARGET = re.compile("[:%<>{}\x00-\x1f\U0010ff00-\U0010ff7f]")
_FORBIDDEN_IN_TITLE = re.compile(r"[<>\[\]{}|\x00-\x08\n]")
# Quotation marks and italics may come before the entry that a list line leads with.
_LIST_LEAD = re.compile(r"^[*#][*#:]*+[ '\"“„«‘\x00]*+(?:[Tt]he ['\"]*+)?(?=\[\[)", re.M)
_FIRST_ARGUMENT = re.compile(r"\|(?:\s*+1\s*+=|(?![^|=]*+=))([^|]*+)")
_PIPED_LINK_TARGET = re.compile(r"\[\[[^\[\]|]*+\|")
_ONLY_A_SECTION = re.compile(r"\|\s*+section\s*+=\s*+[^|\s]")
_MARKUP = re.compile(rf"\[\[|\]\]|''+|[{SEAM}{BARRIER}]")


@lru_cache(maxsize=16)
def _trail_table(language: str) -> Array:
    letters = WORDS["trails"].get(language, WORDS["trails"]["default"])
    table = np.zeros(0x2000, np.bool_)
    if letters:
        found = re.findall(f"[{letters}]", "".join(map(chr, range(len(table)))))
        table[list(map(ord, found))] = True
    return table


def _names(source: str, rows: Array) -> list[str]:
    starts = rows[:, START] + 2
    ends = np.minimum(rows[:, NAME_END], starts + _MAX_RAW_NAME_LENGTH)
    return [source[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def _short_description(arguments: str) -> str | None:
    """The first argument of `{{Short description}}`, where "none" means that the title suffices."""
    found = _FIRST_ARGUMENT.search(_PIPED_LINK_TARGET.sub("", arguments))
    if not found or "{{" in found[1]:  # we do not expand templates
        return None
    description = one_line(without_literals(_MARKUP.sub("", found[1])))
    return None if description and description.lower() == "none" else description


def _bearers(title: str, listed: list[str]) -> list[str]:
    """The titles with a word that starts as the name does. Its page also lists languages."""
    words = split_words([split_qualifier(title)[0], *listed])
    each = np.arange(len(words.hashes))
    starts = np.array([word[:_NAME_START] for word in words.spellings(each, each + 1)])
    alike = words.text_of_word()[np.isin(starts, starts[: words.offsets[1]])]
    return [listed[number - 1] for number in np.unique(alike).tolist() if number]


class WikitextParser:
    """Reads the pages of one wiki, whose `namespaces` map local names to numbers."""

    def __init__(self, site: Site, namespaces: Mapping[str, int]) -> None:
        self._case_sensitive = site.case_sensitive
        language = (site.language or "en").partition("-")[0]
        self._is_trail = _trail_table(language)
        self._templates = templates_of(language)
        local = {name.lower(): number for name, number in namespaces.items()}
        self._categories = set(WORDS["categories"])
        self._categories |= {name for name in local if local[name] == _CATEGORY_NAMESPACE}
        files = {*WORDS["files"], *(name for name in local if local[name] == _FILE_NAMESPACE)}
        self._namespaces = {*local, *files, *self._categories, *WORDS["namespaces"]}
        self._hidden = {*files, *self._categories, *WORDS["languages"].split()}
        self._prefixes = {*self._namespaces, *self._hidden, *WORDS["other_wikis"]}

    def is_article(self, title: str) -> bool:
        """Whether the title lies outside all namespaces, for dumps that do not say."""
        prefix, colon, _ = title.partition(":")
        return not colon or prefix.lower() not in self._namespaces

    def is_redirect(self, wikitext: str) -> bool:
        return _REDIRECT_WORD.match(wikitext) is not None

    def redirect_target(self, wikitext: str) -> str | None:
        """The article that a redirect's first link leads to, if it leads to one."""
        link = _FIRST_TARGET.search(strip_html(wikitext)[0])
        return self.article_title(link[1]) if link else None

    def article_title(self, target: str) -> str | None:
        """The title of the article that a link target names, if it names one."""
        kind, title = self._classify(target)
        return title if kind == ARTICLE else None

    def parse(self, title: str, wikitext: str, disambiguation: bool | None = None) -> Page:
        """`disambiguation` is what `page_props` says of the page, which overrules its wikitext."""
        page = Page(title, disambiguation=is_disambiguation_title(title.lower()))
        source, body_end = strip_html(wikitext, self._expand)
        for name, target in variant_names(title, wikitext):
            if named := self.article_title(target):
                page.variants.append((name, named))
        if magic_words := _MAGIC_WORD.findall(source):
            marks = WORDS["disambiguation"]["magic_words"]
            page.disambiguation |= any(word.lower() in marks for word in magic_words)
            source = _MAGIC_WORD.sub(lambda word: SEAM * len(word[0]), source)
        codes = np.frombuffer(bytearray(source + 2 * BARRIER, "utf-32-le"), np.uint32)
        ends, link_rows, template_rows = pair_brackets(codes)
        kinds, targets = self._targets(source, codes, link_rows)
        templates = list(map(self._templates.meaning, _names(source, template_rows)))
        out, text_length, spans = render(
            codes,
            body_end,
            ends,
            link_rows,
            kinds,
            template_rows,
            np.array([template.action for template in templates], np.int32),
            self._is_trail,
        )
        shown = str(out.data, "utf-32-le")
        page.text = shown[:text_length]
        inside = spans[:, 1] < text_length
        rows, starts, stops = spans[inside].T.tolist()
        page.links = list(zip(starts, stops, map(targets.__getitem__, rows), strict=True))
        outside = zip(*spans[~inside].T.tolist(), strict=True)
        page.other_links = [(shown[start:end], targets[row]) for row, start, end in outside]
        hidden = np.flatnonzero(kinds == HIDDEN).tolist()
        page.categories = list(dict.fromkeys(targets[row] for row in hidden if targets[row]))

        def titles_of(selected: Array) -> list[str]:
            rows = spans[selected, 0].tolist()
            return list(dict.fromkeys(targets[row] for row in rows))

        link_starts = link_rows[spans[:, 0], START]
        infoboxes = [row for row, template in enumerate(templates) if template.infobox is not None]
        if infoboxes:
            first = min(infoboxes, key=lambda row: template_rows[row, START])
            page.infobox = templates[first].infobox or None
            start, end = template_rows[first, [START, END]]
            page.facts = titles_of((start < link_starts) & (link_starts < end))
        marks = set()
        for row, template in enumerate(templates):
            if template.short_description or template.marks:
                start, end = template_rows[row, [NAME_END, END]]
                arguments = source[start : min(end - 2, start + 1000)]
                if template.short_description:
                    page.description = page.description or _short_description(arguments)
                elif not _ONLY_A_SECTION.search(arguments):
                    marks.add(template.marks)
        if disambiguation is None:
            disambiguation = page.disambiguation or "disambiguation" in marks
        # `page_props` does not mark set indexes, though some have the qualifier in their title.
        is_index = bool(marks - {"disambiguation"}) or is_disambiguation_title(title)
        page.disambiguation = disambiguation or is_index
        if page.disambiguation:
            leads = [lead.end() for lead in _LIST_LEAD.finditer(source, 0, body_end)]
            page.related = titles_of(np.isin(link_starts, leads))
            if "name_list" in marks and not disambiguation:
                page.related = _bearers(title, page.related)
        return page

    def _targets(self, source: str, codes: Array, links: Array) -> tuple[Array, list[str]]:
        """By link: what `_classify` says of it."""
        lines = tidy_targets(codes, links, _IS_PLAIN, not self._case_sensitive)
        titles = str(lines.data, "utf-32-le").split("\n")
        kinds = np.full(len(links), ARTICLE, np.int8)
        others = [row for row in range(len(links)) if not titles[row]]
        for row, target in zip(others, _names(source, links[others]), strict=True):
            kinds[row], titles[row] = self._classify(target)
        return kinds, titles

    def _expand(self, wikitext: str) -> str:
        return self._templates.with_links(without_conversions(wikitext))

    def _classify(self, target: str) -> tuple[int, str]:
        """A link's kind, and the title of its article or category, if it has one."""
        if _UNUSUAL_TARGET.search(target):
            target = without_literals(unquote(target)).strip(" _")
            is_escaped = target.startswith(":")
            target = target.removeprefix(":")
            prefix, colon, rest = target.partition(":")
            if colon and (prefix := tidy_name(prefix).lower()) in self._prefixes:
                if is_escaped or prefix not in self._hidden:
                    return PLAIN, ""
                return HIDDEN, self._title(rest) if prefix in self._categories else ""
            if _FORBIDDEN_IN_TITLE.search(target.partition("#")[0]):
                return PLAIN, ""
        title = self._title(target)
        return ARTICLE if title else PLAIN, title

    def _title(self, raw: str) -> str:
        title = tidy_title(raw)
        if len(title) > MAX_TITLE_LENGTH:
            return ""
        return title if self._case_sensitive else capitalise(title)
