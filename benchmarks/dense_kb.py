"""The sample KB at a full Wikipedia's density: generated pages add links drawn from its own."""

import lzma
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import orjson

from benchmarks.harness import Argument, Context

LINKS, LINKS_PER_PAGE = 40_000_000, 100
MISNAMED, RETURNED = 0.01, 0.1


def _sample_links(files: Sequence[Path]) -> Iterator[tuple[str, str]]:
    for file in files:
        with lzma.open(file) as lines:
            for page in map(orjson.loads, lines):
                yield from ((page["text"][a:b], title) for a, b, title in page.get("links", ()))
                yield from map(tuple, page.get("other_links", ()))


def write_pages(data: Path, out: Path, links: int = LINKS) -> None:
    """Pages bear the sample's titles, so that their links run among the sample's entities."""
    files = [data / "wikipedia" / f"pages-{number}.jsonl.xz" for number in (1, 2)]
    numbers: dict[str, int] = {}
    pool = np.array(
        [
            [numbers.setdefault(text, len(numbers)) for text in link]
            for link in _sample_links(files)
        ],
        np.int32,
    )
    quoted = [orjson.dumps(text) for text in numbers]
    chance, drawn = np.random.default_rng(0), round(links / (1 + RETURNED))
    titles = chance.permutation(np.unique(pool[:, 1]))[: drawn // LINKS_PER_PAGE]
    sizes = chance.lognormal(0, 1, len(titles))
    sources = np.repeat(titles, chance.multinomial(drawn, sizes / sizes.sum()))
    anchors, targets = pool[chance.integers(len(pool), size=drawn)].T
    misnamed, returned = (chance.random(drawn) < share for share in (MISNAMED, RETURNED))
    anchors[misnamed] = pool[chance.integers(len(pool), size=misnamed.sum()), 0]
    sources, anchors, targets = (
        np.append(forth, back[returned])
        for forth, back in ((sources, targets), (anchors, sources), (targets, sources))
    )
    order = np.argsort(sources, kind="stable")
    bounds = np.flatnonzero(np.diff(sources[order], prepend=-1, append=-1))
    with out.open("wb") as stream:
        for first, stop in pairwise(bounds.tolist()):
            rows = order[first:stop]
            pairs = zip(anchors[rows].tolist(), targets[rows].tolist(), strict=True)
            listed = b",".join(b"[%b,%b]" % (quoted[a], quoted[t]) for a, t in pairs)
            stream.write(b'{"title":%b,"other_links":[%b]}\n' % (quoted[sources[rows[0]]], listed))


def dense_sources(context: Context) -> list[Argument]:
    """The arguments of `ukplink build` that give the dense KB."""
    pages = context.work / "dense-pages.jsonl"
    if not pages.exists():
        write_pages(context.data, draft := pages.with_suffix(".part"))
        draft.rename(pages)
    return [*context.sample_sources, "--pages", pages, "--no-train"]
