import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from building import Stop, at, build, contents, finished_shards, stop, write_pages
from wikis import write_dump, write_page_props

from ukplink import InputError, UkplinkError
from ukplink.build import partitions, workspace, writers
from ukplink.kb.tables import table

KILLED_BUILD = """
import os, signal, sys, psutil
from pathlib import Path
from building import at, build

def kill():
    print(*(child.pid for child in psutil.Process().children()), flush=True)
    os.kill(os.getpid(), signal.SIGKILL)

step, share, jobs, out, *pages = sys.argv[1:]
build(pages, Path(out), jobs=int(jobs), report=at(step, kill, float(share)))
"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    return write_pages(tmp_path_factory.mktemp("pages"))


@pytest.fixture(scope="module")
def expected(pages, tmp_path_factory):
    out = tmp_path_factory.mktemp("whole") / "kb"
    build(pages, out)
    return contents(out)


def killed_build(pages, out, step, share, jobs):
    """Returns the processes that the build had started."""
    command = [sys.executable, "-c", KILLED_BUILD, step, str(share), str(jobs), out, *pages]
    with subprocess.Popen(command, cwd=Path(__file__).parents[1], stdout=subprocess.PIPE) as child:
        started = [int(pid) for pid in child.stdout.readline().split()]
    assert child.returncode == -signal.SIGKILL
    return started


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_build_killed_twice_goes_on_to_the_same_kb(pages, expected, tmp_path):
    out = tmp_path / "kb"
    workers = killed_build(pages, out, "Reading", 0.3, jobs=2)
    first = finished_shards(out)
    assert 0 < len(first) < len(pages)
    assert len(workers) >= 2

    killed_build(pages, out, "Indexing", 0.6, jobs=1)
    assert not out.exists()
    assert len(finished_shards(out)) == len(pages)
    assert first.items() <= finished_shards(out).items()

    build(pages, out)
    assert contents(out) == expected
    assert list(tmp_path.iterdir()) == [out]
    deadline = time.monotonic() + 30
    while any(map(is_running, workers)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not any(map(is_running, workers))


@pytest.mark.parametrize(
    ("step", "share", "room"), [("Reading", 0.5, 5000), ("Indexing", 0, 5000), ("Indexing", 0.9, 0)]
)
def test_a_build_goes_on_after_writes_failed(pages, expected, tmp_path, step, share, room):
    """A limit on file sizes makes the same writes fail that a full disk does."""
    out, limits = tmp_path / "kb", resource.getrlimit(resource.RLIMIT_FSIZE)
    fill = at(step, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1])), share)
    try:
        with pytest.raises(UkplinkError, match="once there is room, the same command resumes"):
            build(pages, out, report=fill)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not out.exists()
    assert finished_shards(out)
    build(pages, out)
    assert contents(out) == expected


def test_cores_memory_and_batch_sizes_leave_the_kb_as_it_is(pages, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(workspace, "BATCH_ROWS", 500)
    monkeypatch.setattr(table, "_TITLE_BATCH", 300)
    monkeypatch.setattr(partitions, "BUFFER_BYTES", 20_000)
    monkeypatch.setattr(workspace, "_MOST_FILED", 50_000)
    monkeypatch.setattr(writers, "_BLOCK_BYTES", 800)
    build(pages, tmp_path / "kb", jobs=3, memory="2GB")
    assert contents(tmp_path / "kb") == expected


def test_an_edit_that_keeps_size_and_time_is_not_mixed_with_old_shards(tmp_path):
    pages, out = write_pages(tmp_path, files=2, pages=10), tmp_path / "kb"
    with pytest.raises(Stop):
        build(pages, out, report=at("Indexing", stop))
    before = pages[0].stat()
    pages[0].write_text(pages[0].read_text().replace('{"title": "', '{"title":"Z', 1))
    os.utime(pages[0], ns=(before.st_atime_ns, before.st_mtime_ns))
    assert pages[0].stat().st_size == before.st_size
    build(pages, out)
    assert b"Z" in (out / "entity.title.npy").read_bytes()


@pytest.mark.parametrize("change", [{"keep_red_links": True}, {"language": "de"}, {"order": -1}])
def test_a_changed_option_is_not_mixed_with_old_work(tmp_path, change):
    pages, out = write_pages(tmp_path, files=2, pages=10), tmp_path / "kb"

    def take_the_place():  # so that the build stops with its KB finished
        out.mkdir()
        (out / "notes.txt").write_text("mine")

    with pytest.raises(UkplinkError, match="is not a KB"):
        build(pages, out, report=at("Indexing", take_the_place))
    (out / "notes.txt").unlink()
    options = dict(change)
    pages = pages[:: options.pop("order", 1)]
    build(pages, out, **options)
    build(pages, tmp_path / "fresh", **options)
    assert contents(out) == contents(tmp_path / "fresh")


def test_a_source_that_changes_while_it_is_read_is_an_error(tmp_path):
    pages = write_pages(tmp_path, files=2, pages=10)
    with pytest.raises(UkplinkError, match="changed while it was being read"):
        build(pages, tmp_path / "kb", report=at("Reading", lambda: os.utime(pages[0], (1, 1)), 0.1))


def test_bad_input_leaves_the_old_kb_and_the_other_sources_shards(tmp_path):
    pages, out = write_pages(tmp_path, files=2, pages=10), tmp_path / "kb"
    build(pages, out)
    before, whole = contents(out), pages[1].read_text()
    pages[1].write_text(whole[:-40])
    with pytest.raises(InputError, match=r"pages-1\.jsonl, line 10"):
        build(pages, out)
    assert contents(out) == before
    kept, later = finished_shards(out), {}
    assert len(kept) == 1

    pages[1].write_text(whole)
    build(pages, out, report=at("Indexing", lambda: later.update(finished_shards(out))))
    assert kept.items() < later.items()
    assert contents(out) == before
    assert sorted(tmp_path.iterdir()) == [out, *pages]


def test_a_dump_is_read_again_when_its_page_props_changes(tmp_path):
    dump = write_dump(tmp_path / "w.xml", [(1, "Oslo", "A city."), (2, "Quay", "{{dab}}")])
    props, out = write_page_props(tmp_path / "p.sql", [(2, "disambiguation", "")]), tmp_path / "kb"
    with pytest.raises(Stop):
        build([], out, dumps=[dump], page_props=[props], report=at("Indexing", stop))
    write_page_props(props, [(3, "disambiguation", "")])
    assert build([], out, dumps=[dump], page_props=[props])["entities"] == 2


def test_a_second_build_of_one_kb_is_turned_away(pages, expected, tmp_path):
    refused = []

    def intrude():
        with pytest.raises(UkplinkError, match="another process is building") as error:
            build(pages[:1], tmp_path / "kb")
        refused.append(error)

    build(pages, tmp_path / "kb", report=at("Indexing", intrude))
    assert refused
    assert contents(tmp_path / "kb") == expected
