"""A mirror with the multi-part dump of an invented Wikipedia, of any size.

Its articles are sections of real wikitext, whose links lead to invented titles. As in a real wiki,
a few pages are huge, a few titles get most links, and redirects outnumber articles.
"""

import bz2
import gzip
import hashlib
import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
from joblib import cpu_count

from benchmarks.generated_shards import SKEW
from ukplink.build.sources.multistream import stream_runs
from ukplink.util.compiled import Array
from ukplink.util.workers import in_order

WIKI, DATE, PARTS = "enwiki", "20260101", 12
PAGES_PER_ARTICLE = 3  # the others are redirects
_STREAM_PAGES = 100
_HUGE_EVERY, _HUGE_SECTIONS = 10_000, 900  # about 2 MB, which is Wikipedia's limit
_NEAR_SHARE, _NEAR = 0.4, 300  # so many links go to articles of like subject
# The shares of links with a title, a redirect, a last word, a rare name, and no article.
_FORMS = (0.52, 0.15, 0.17, 0.08, 0.08)
_KINDS = (b"footballer", b"village", b"company", b"album", b"river", b"politician", b"film")
_SYLLABLES = ["".join(s) for s in product("bdfghklmnprstvz", "aeiou", ("", "n", "r"))]

_TEXT = re.compile(rb"<text[^>]*>([^<]{200,})")
_LINK = re.compile(rb"\[\[[^\[\]|:\n]+(?:\|[^\[\]\n]*)?\]\]")
_PAGE = (
    b"<page><title>%b</title><ns>0</ns><id>%d</id>%b<revision><id>%d</id>"
    b"<timestamp>2026-01-01T00:00:00Z</timestamp><contributor><username>%b</username></contributor>"
    b"<model>wikitext</model><format>text/x-wiki</format>"
    b'<text xml:space="preserve">%b</text><sha1>%b</sha1></revision></page>\n'
)
_PROPS_HEAD = b"CREATE TABLE `page_props` (`pp_page` int, `pp_propname` blob, `pp_value` blob);\n"


class InventedDump:
    """Page `n` is an article if PAGES_PER_ARTICLE divides `n`."""

    def __init__(self, sample: Path, articles: int) -> None:
        self.articles, self.random = articles, np.random.default_rng(0)
        self.head, *streams, self.tail = (
            content for run in stream_runs(sample) for _, content, _ in run.decompress()
        )
        self.sections = [
            _LINK.subn(b"[[%b]]", b"\n==" + section.replace(b"%", b"%%"))
            for stream in streams
            for text in _TEXT.findall(stream)
            for section in text.split(b"\n==")[1:-1]  # without the lead and the categories
        ]
        syllables = self.random.choice(_SYLLABLES, (max(articles, 20_000), 3))
        self.words = [word.title().encode() for word in map("".join, syllables)]
        self.titles = self._titles(articles * PAGES_PER_ARTICLE)
        self.by_fame = self.random.permutation(articles)
        self.redirected = self._famous(len(self.titles), 2)
        self.xml_bytes = 0

    def _skewed(self, count: int, size: int, skew: float) -> Array:
        return (count * self.random.random(size) ** skew).astype(np.int64)

    def _famous(self, size: int, skew: float = SKEW) -> Array:
        return self.by_fame[self._skewed(self.articles, size, skew)]

    def _titles(self, count: int) -> list[bytes]:
        titles: dict[bytes, None] = {}
        while missing := count - len(titles):
            firsts, lasts = (self._skewed(n, missing, 2).tolist() for n in (9000, len(self.words)))
            pairs = zip(firsts, lasts, strict=True)
            titles |= {b"%b %b" % (self.words[f], self.words[s]): None for f, s in pairs}
        return list(titles)

    def links(self, article: int, count: int) -> list[bytes]:
        """What stands between the brackets of each."""
        near = (article + self.random.integers(-_NEAR, _NEAR, count)) % self.articles
        targets = np.where(self.random.random(count) < _NEAR_SHARE, near, self._famous(count))
        forms = np.searchsorted(np.cumsum(_FORMS), self.random.random(count))
        others = self._skewed(len(self.words), count, SKEW)
        pages = (targets * PAGES_PER_ARTICLE).tolist()
        return list(map(self._link, pages, forms.tolist(), others.tolist()))

    def _link(self, page: int, form: int, word: int) -> bytes:
        title = self.titles[page + (form == 1)]
        if form < 2:
            return title
        last = title.partition(b" ")[2]
        if form == 2:
            return b"%b|%b" % (title, last)
        rare = b"%b of %b" % (last, self.words[word])
        return b"%b|%b" % (title, rare) if form == 3 else rare

    def _article(self, article: int, title: bytes) -> bytes:
        is_huge = article % _HUGE_EVERY == _HUGE_EVERY - 1
        count = _HUGE_SECTIONS if is_huge else int(self.random.lognormal(1.15, 1))
        first = self.random.integers(len(self.sections))
        sections = self.sections[first : first + count]
        body = b"".join(text for text, _ in sections)
        home, *links = self.links(article, 1 + sum(slots for _, slots in sections))
        kind = _KINDS[article // _NEAR % len(_KINDS)]
        lead = b"{{Infobox %b|place=[[%b]]}}\n'''%b''' is a %b." % (kind, home, title, kind)
        category = b"\n[[Category:%bs of %b]]" % (kind, self.words[article // _NEAR])
        return lead + body % tuple(links) + category

    def _page(self, page: int) -> bytes:
        (article, place), title = divmod(page, PAGES_PER_ARTICLE), self.titles[page]
        if place:
            leads_to = article if place == 1 else self.redirected[page]
            target = self.titles[leads_to * PAGES_PER_ARTICLE]
            tag, text = b'<redirect title="%b" />' % target, b"#REDIRECT [[%b]]" % target
        else:
            tag, text = b"", self._article(article, title)
        digest = hashlib.sha1(title).hexdigest().encode()
        return _PAGE % (title, page + 1, tag, page + 1, self.words[article], text, digest)

    def _streams(self, pages: Array) -> Iterator[bytes]:
        yield self.head
        for first in range(0, len(pages), _STREAM_PAGES):
            stream = b"".join(map(self._page, pages[first : first + _STREAM_PAGES].tolist()))
            self.xml_bytes += len(stream)
            yield stream
        yield self.tail

    def _write_page_props(self, path: Path) -> None:
        with gzip.open(path, "wb", 1) as file:
            file.write(_PROPS_HEAD)
            for first in range(0, self.articles, 1000):
                rows = (
                    b"(%d,'wikibase_item','Q%d'),(%d,'wikibase-shortdesc','Place near %b')"
                    % (page + 1, page + 1, page + 1, self.titles[page + 1])
                    for article in range(first, min(first + 1000, self.articles))
                    for page in [article * PAGES_PER_ARTICLE]
                )
                file.write(b"INSERT INTO `page_props` VALUES %b;\n" % b",".join(rows))

    def write_mirror(self, root: Path) -> None:
        """In the classic layout. The status file also says how much XML there is."""
        folder, parts = root / WIKI / DATE, []
        folder.mkdir(parents=True)
        with ThreadPoolExecutor() as pool:
            for number, pages in enumerate(np.array_split(np.arange(len(self.titles)), PARTS), 1):
                name = f"pages-articles-multistream{number}.xml-p{pages[0] + 1}p{pages[-1] + 1}.bz2"
                parts.append(folder / f"{WIKI}-{DATE}-{name}")
                tasks = ((bz2.compress, (stream,), {}) for stream in self._streams(pages))
                with parts[-1].open("wb") as file:
                    file.writelines(in_order(pool.submit, cpu_count, tasks))
        props = folder / f"{WIKI}-{DATE}-page_props.sql.gz"
        self._write_page_props(props)
        jobs = {"articlesmultistreamdump": _job(root, parts), "pagepropstable": _job(root, [props])}
        status = {"jobs": jobs, "xml_bytes": self.xml_bytes}
        (folder / "dumpstatus.json").write_text(json.dumps(status))


def _job(root: Path, paths: list[Path]) -> dict[str, object]:
    files = {
        path.name: {
            "size": path.stat().st_size,
            "url": f"/{path.relative_to(root).as_posix()}",
            "sha1": hashlib.sha1(path.read_bytes()).hexdigest(),
        }
        for path in paths
    }
    return {"status": "done", "files": files}
