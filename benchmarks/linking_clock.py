"""Times a linker on news, web text and tweets: `python linking_clock.py GOLD [KB MODEL]`.

It does each job that is named on standard input, and prints the seconds that it took. It uses
only what every release documents, so that two releases can take turns.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

from ukplink import Document, Linker, Mention

SETS = ("aida-testa", "msnbc", "gum-dev", "tweeki")
TWEETS = 200


def mixed_documents(gold: Path) -> list[Document]:
    """With their mentions, and the tweets last."""
    lines = [line for name in SETS for line in (gold / f"{name}.jsonl").read_bytes().splitlines()]
    return [
        Document(record["text"], [Mention(m["start"], m["end"]) for m in record["mentions"]])
        for record in map(json.loads, lines)
    ]


def jobs_of(linker: Linker, documents: list[Document]) -> dict[str, Callable[[], object]]:
    texts = [document.text for document in documents]
    return {
        "given": lambda: list(linker.link_many(documents)),
        "raw": lambda: list(linker.link_many(texts)),
        "short": lambda: [linker.link(text) for text in texts[-TWEETS:]],
    }


if __name__ == "__main__":
    jobs = jobs_of(Linker.load(*sys.argv[2:]), mixed_documents(Path(sys.argv[1])))
    for line in sys.stdin:
        started = time.perf_counter()
        jobs[line.strip()]()
        print(time.perf_counter() - started, flush=True)
