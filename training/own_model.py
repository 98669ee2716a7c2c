"""Gives a KB the model that it links with by default."""

from pathlib import Path

from ukplink.features.registry import Features
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.kb.storage import OWN_MODEL
from ukplink.linking.ranking import name_columns
from ukplink.models.configuration import Configuration
from ukplink.models.model import Model, ready_model
from ukplink.training import trainer
from ukplink.training.examples import prepare
from ukplink.training.self_labelled import self_labelled
from ukplink.util.progress import Notice, Report, silent

# Trees learnt from fewer examples than this do worse than fixed weights.
MIN_MENTIONS = 200
_ENOUGH_PAGES = 200  # to hold that many mentions

# Training needs about 3.8 times the memory of the first pass's feature matrix, and each thread
# adds 0.9 times that.
_COPIES, _THREAD_COPIES = 3.8, 0.9
_PROCESS_BYTES = 850_000_000
_PROBED_PAGES = 64
_USUAL_THREADS = 2


def _within(kb: KnowledgeBase, memory: int) -> tuple[int, int]:
    """How many pages of the sample fit, and with how many threads. The cores play no part."""
    configuration = Configuration()
    columns = name_columns(Features(kb.dictionaries), *configuration.columns(kb.dictionaries))
    probe = prepare(self_labelled(kb, pages=_PROBED_PAGES), configuration, columns)
    page_bytes = max(1, sum(part.name_features.nbytes for part in probe)) / _PROBED_PAGES
    mapped = sum(file["bytes"] for file in kb.manifest["files"].values())
    matrices = (memory - _PROCESS_BYTES - min(mapped, memory // 4)) / page_bytes
    fitting = int(matrices / (_COPIES + _USUAL_THREADS * _THREAD_COPIES))
    pages = max(1, min(fitting, kb.counts["sample_pages"]))
    return pages, max(_USUAL_THREADS, int((matrices / pages - _COPIES) / _THREAD_COPIES))


def _self_trained(kb: KnowledgeBase, jobs: int, memory: int, report: Report) -> Model:
    sampled = kb.counts["sample_pages"]
    pages, threads = _within(kb, memory) if sampled > _PROBED_PAGES else (sampled, jobs)
    jobs = min(jobs, threads)
    if pages == sampled:
        return trainer.train(kb, jobs=jobs, report=report).model
    notice = f"Learning from {pages:,} of {sampled:,} pages; a larger --memory takes more."
    report(Notice(notice), 0, 0)
    datasets = [self_labelled(kb, pages=pages)]
    return trainer.train(kb, datasets, Configuration(own_pages=0), jobs=jobs, report=report).model


def add_own_model(path: Path, *, jobs: int, memory: int, report: Report = silent) -> str:
    """Trains on the KB's own links if they suffice. Returns the configuration's name."""
    kb = KnowledgeBase.open(path)
    examples = self_labelled(kb, pages=_ENOUGH_PAGES).examples
    if sum(len(example.gold) for example in examples) >= MIN_MENTIONS:
        model = _self_trained(kb, jobs, memory, report)
    else:
        model = ready_model(kb)
    model.save(path / OWN_MODEL)
    return model.configuration.name
