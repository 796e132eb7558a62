import hashlib
import os
from pathlib import Path

import pytest

from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.storage import digests
from lexicortex.storage.atomic import write_text
from lexicortex.storage.records import Audit, Record, forget, remove_views

FIT, TABLE = "results/s/fits/a.h5", "results/s/tables/regions/a b.tsv"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scan").write_text("signal")
    make(FIT, "scan")
    make(TABLE, FIT)


def make(output, *inputs):
    write_text(output, f"made from {inputs}")
    Record.of("delay 2", "code", inputs).write([output])


def why(output, *inputs, delay=2, code="code"):
    return Audit().why_stale([Path(output)], inputs, f"delay {delay}", code)


def replace_unseen(path, content):
    """In place, with the same size and date."""
    before = Path(path).stat()
    Path(path).write_bytes(content.ljust(before.st_size))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_content_decides_and_dates_do_not():
    os.utime("scan", (4e9, 4e9))
    assert why(FIT, "scan") is None
    assert "settings" in why(FIT, "scan", delay=3)
    assert "other code" in why(FIT, "scan", code="mended")
    assert why(FIT, "scan", "mask") == "the input mask differs"
    replace_unseen("scan", b"noise")
    assert why(FIT, "scan") == "the input scan differs"


def test_a_fit_from_elsewhere_is_stale_and_an_edited_table_is_left_alone():
    Path(TABLE).write_text("edited")
    assert why(TABLE, FIT) is None
    replace_unseen(FIT, b"other")
    assert "not the file that was written" in why(FIT, "scan")
    Path("results/s/records/fits/a.h5.json").write_text("{")
    assert "nothing records" in why(FIT, "scan")


def test_a_deleted_fit_counts_as_it_was():
    Path(FIT).unlink()
    assert (why(TABLE, FIT), why(FIT, "scan")) == (None, None)
    Path("scan").write_text("noise")
    assert why(FIT, "scan")


def test_what_a_failed_job_left_missing_does_not_count_as_it_was():
    forget([FIT])
    Path(FIT).unlink()
    assert why(TABLE, FIT) == f"the input {FIT} differs"


def test_a_download_is_not_fetched_again_for_want_of_a_record():
    write_text(download := "resources/downloads/set/a.hf5", "large")
    assert why(download) is None


def test_a_large_file_is_read_again_only_when_it_changed(monkeypatch):
    Path(".snakemake").mkdir()
    Path("scan").write_bytes(content := b"a" * digests.LARGE_BYTES)
    reads, read = [], hashlib.file_digest
    monkeypatch.setattr(hashlib, "file_digest", lambda *given: reads.append(1) or read(*given))
    monkeypatch.setattr(digests, "SETTLED_NANOSECONDS", -(10**9))
    found = {digests.file_digest("scan") for _ in range(3)}
    assert (found, len(reads)) == ({f"sha256:{hashlib.sha256(content).hexdigest()}"}, 1)
    changed = Path("scan").stat().st_ctime_ns
    while Path("scan").stat().st_ctime_ns == changed:
        replace_unseen("scan", b"b")
    assert digests.file_digest("scan") not in found


def test_a_local_models_revision_is_its_content():
    for name in ("model", "copy"):
        write_text(f"{name}/config.json", "{}")
        write_text(f"{name}/model.safetensors", "weights")
    assert (before := fetch_checkpoint("model").revision) == fetch_checkpoint("copy").revision
    replace_unseen("model/model.safetensors", b"tuned")
    assert fetch_checkpoint("model").revision != before


def test_only_unedited_views_that_are_no_longer_made_are_removed():
    kept = ["tables/t.tsv", "tables/edited.tex", "figures/maps/m.1.png", "volumes/A/r.nii.gz"]
    for name in [*kept, "figures/maps/old.png", "volumes/B/r.nii.gz"]:
        make(f"results/s/{name}", "scan" if "old" in name else FIT)
    for path in ("scan", "results/s/tables/edited.tex", "results/s/tables/mine.tsv"):
        Path(path).write_text("a user's")
    made = {Path("results/s", name) for name in (kept[0], kept[2], "volumes/A")}
    for view in ("tables", "figures", "volumes"):
        remove_views(Path("results/s", view), made)
    left = [path.relative_to("results/s") for path in Path("results/s").rglob("*.*")]
    assert {str(path) for path in left if path.parts[0] != "records"} == {
        *kept,
        "tables/mine.tsv",
        "fits/a.h5",
    }
    assert not Path("results/s/tables/regions").exists()
