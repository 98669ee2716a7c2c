"""Computes the starter's pack and its model: python -m scripts.make_starter"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import ukplink
from scripts.starter_descriptions import composed_descriptions
from ukplink.build.strings import ragged_strings
from ukplink.errors import UkplinkError
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.kb.storage import write_manifest
from ukplink.kb.tables.sample import renumbered_pages, save_pages
from ukplink.models.configuration import Configuration
from ukplink.packs.reading import index_pack
from ukplink.packs.writing import pack
from ukplink.starter.prepared import MODEL, PACK, PACKAGE, compress_model
from ukplink.training import trainer
from ukplink.training.detector_training import fit_detector
from ukplink.training.examples import Dataset
from ukplink.training.taught_pages import Teacher
from ukplink.util.console import progress_bars, stderr
from ukplink.util.progress import Report, silent

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
MAX_BYTES, PACK_BYTES = 40_000_000, 36_000_000  # of the whole starter, and of its pack
SENTENCES = 10  # of each held-out page, since the starter is mostly tried on short texts
SEED = 3  # the best of four on the development sets and the tests of everyday text


def _record_changes(kb: KnowledgeBase, counts: dict[str, int]) -> None:
    facts = {key: value for key, value in kb.manifest.items() if key != "digest"}
    write_manifest(kb.path, "KB", {**facts, "counts": kb.counts | counts})


def build_whole(data: Path, out: Path, jobs: int | None) -> None:
    """The sample KB without the TAC KB, which may not be passed on."""
    folder = data / "wikipedia"
    ukplink.build_kb(
        out,
        dumps=[folder / "enwiki-sample-multistream.xml.bz2"],
        pages=[folder / f"pages-{number}.jsonl.xz" for number in (1, 2, 3, 4)],
        crosswikis=[folder / "dictionary.bz2"],
        keep_red_links=True,
        train=False,
        jobs=jobs,
    )


def make_pack(whole: Path, out: Path, size: int, report: Report = silent) -> None:
    """The pack holds no sentence of the sources: our own descriptions, and no held-out pages."""
    with tempfile.TemporaryDirectory(dir=whole.parent) as name:
        kb = KnowledgeBase.open(shutil.copytree(whole, Path(name, "kb")))
        lines = composed_descriptions(KnowledgeBase.open(whole), np.arange(len(kb)))
        kb.base.save_ragged("entity.description", ragged_strings(lines))
        kb.base.save("entity.page_id", np.full(len(kb), -1, np.int64))  # the dump's are made up
        _record_changes(kb, save_pages(kb.base, []))
        pack(kb.path, out / PACK, max_size=size, force=True, report=report)


def ner_teacher(python: str, labels: Path) -> Teacher:
    """Runs scripts/teacher.py on the texts that the file `labels` does not have yet."""

    def mark(texts: Sequence[str]) -> list[list[list[int]]]:
        known = json.loads(labels.read_bytes()) if labels.exists() else {}
        if new := [text for text in texts if text not in known]:
            script = Path(__file__).with_name("teacher.py")
            marked = subprocess.check_output([python, script], input=json.dumps(new).encode())
            known.update(zip(new, json.loads(marked), strict=True))
            labels.write_text(json.dumps(known))
        return [known[text] for text in texts]

    return mark


def stored_bytes(folder: Path) -> int:
    files = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return sum(path.stat().st_size for path in files if path.is_file())


def make_model(
    whole: Path,
    out: Path,
    gold: Sequence[Path],
    teacher: Teacher | None,
    jobs: int | None,
    report: Report = silent,
) -> None:
    """Trains on the very KB that users get, plus the held-out pages, whose text it lacks."""
    source = KnowledgeBase.open(whole)
    with tempfile.TemporaryDirectory(dir=whole.parent) as name:
        folder = Path(name)
        index_pack(out / PACK, folder)
        kb = KnowledgeBase.open(folder)
        numbers = kb.find_titles(source.strings("title", np.arange(len(source))))
        _record_changes(kb, save_pages(kb.base, renumbered_pages(source.base, numbers)))
        kb = KnowledgeBase.open(folder)
        datasets, _ = trainer.read_datasets(kb, gold_files=gold)
        model = trainer.train(
            kb,
            datasets,
            Configuration(own_pages=kb.counts["sample_pages"], own_sentences=SENTENCES, seed=SEED),
            jobs=jobs,
            report=report,
        ).model
        pages = Dataset("held-out pages", kb.without_sample(), [])
        replace(model, detector=fit_detector(model, [*datasets, pages], teacher)).save(
            folder / MODEL
        )
        compress_model(folder / MODEL, out / MODEL)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.make_starter", description=__doc__)
    parser.add_argument("--only", choices=("pack", "model"), help="default: both")
    parser.add_argument("--data", type=Path, default=DATA, help="default: ../shared/data")
    parser.add_argument("--out", type=Path, default=PACKAGE, help="default: ukplink/starter")
    parser.add_argument("--kb", type=Path, help="the whole KB, which is built there if missing")
    parser.add_argument(
        "--teacher-python", default=sys.executable, help="one that has torch and transformers"
    )
    parser.add_argument("--jobs", type=int, help="default: all cores")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, progress_bars() as report:
        whole = options.kb or Path(scratch, "kb")
        if not whole.exists():
            build_whole(options.data, whole, options.jobs)
        if options.only != "model":
            make_pack(whole, options.out, PACK_BYTES, report)
        if options.only != "pack":
            gold = [options.data / "gold" / "gum-train.jsonl"]
            teacher = ner_teacher(options.teacher_python, whole.with_name("teacher-labels.json"))
            make_model(whole, options.out, gold, teacher, options.jobs, report)
    size = stored_bytes(options.out)
    stderr.print(f"{options.out} holds {size:,} bytes.")
    if size > MAX_BYTES:
        raise UkplinkError(f"that is more than {MAX_BYTES:,}")


if __name__ == "__main__":
    try:
        main()
    except UkplinkError as error:
        sys.exit(f"error: {error}")
