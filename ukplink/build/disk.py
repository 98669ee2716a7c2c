"""Says beforehand how much disk a build needs, and refuses one that cannot fit."""

from contextlib import suppress
from pathlib import Path
from shutil import disk_usage

from rich.filesize import decimal

from ukplink.build.extract import MAX_TEXT
from ukplink.build.plan import Plan, Source
from ukplink.build.sources.records import Page
from ukplink.errors import InputError, Interrupted
from ukplink.util.progress import Notice, Report

# Measured with benchmarks/build_disk.py.
_EXPANSION = {".bz2": 4.0, ".xz": 4.5, ".gz": 4.0, ".zst": 4.0}
_ANY_KB, _MODELS = 7_000_000, 19_000_000  # the topics and the type classifier soon stop growing
_PAGE, _ALIAS, _LINK = 540, 150, 18
_OPENING = 3000  # characters that fill a page's bag of terms
_RED_LINKS, _RED_GROWTH = 300, 0.7  # the more text there is, the more of its targets repeat
_SHARDS_SHARE = 0.5  # of a dump's disk. The rest is not needed until its parts are deleted
# These may hold names alone or whole articles, and their first chunk is quick to read.
_PROBED_TYPES, _MOST_PROBES = ("pages", "entity_table", "geonames", "tac"), 8


def _content_size(source: Source) -> float:
    return source.size * _EXPANSION.get(source.path.suffix.lower(), 1)


def _page_space(page: Page) -> float:
    text = len(page.text) + len(page.description or "") + sum(map(len, page.columns.values()))
    links = len(page.links) + len(page.other_links) + len(page.related) + len(page.categories)
    names = _PAGE + _ALIAS * len(page.aliases)
    return names + _LINK * links + min(text, MAX_TEXT) / 2 + min(text, _OPENING)


def _probed_space(source: Source) -> float | None:
    """If the whole file is like its first chunk."""
    if source.type.name in _PROBED_TYPES and not source.type.binary:
        with suppress(InputError):  # reading will report it
            if (chunk := next(source.chunks(), None)) and chunk.size:
                pages = (page for page in chunk.read() if isinstance(page, Page))
                return sum(map(_page_space, pages)) * source.size / chunk.size
    return None


def space_for(plan: Plan) -> int:
    """The most bytes that the work folder will hold, without any download."""
    space, rates = 0.0, dict[str, float]()
    for number, source in enumerate(sorted(plan.sources, key=lambda source: -source.size)):
        if number < _MOST_PROBES and (probed := _probed_space(source)):
            rates[source.type.label] = probed / _content_size(source)
        space += _content_size(source) * rates.get(source.type.label, source.type.disk_per_byte)
    models = min(_MODELS, 2 * space)
    if plan.keep_red_links:
        space += _RED_LINKS * sum(map(_content_size, plan.sources)) ** _RED_GROWTH
    return int(_ANY_KB + models + space)


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def check_space(folder: Path, plan: Plan, report: Report, kept: int = 0, passing: int = 0) -> None:
    """`kept` bytes are downloaded for good, and `passing` ones are there only during reading.

    What an earlier run left in the work `folder` is either reused or deleted, so it is free.
    """
    free, space = disk_usage(folder).free + bytes_in(folder), space_for(plan)
    space = max(space, int(space * _SHARDS_SHARE) + passing) + kept
    need = f"about {decimal(space)} of disk" + " with the download" * bool(kept or passing)
    if free < space:
        raise Interrupted(
            f"the build needs {need}, and {folder.parent} has {decimal(free)} free; "
            "make room or choose another --out"
        )
    report(Notice(f"Needs {need}; {decimal(free)} is free."), 0, 0)
