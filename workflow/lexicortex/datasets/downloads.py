"""Files listed in a manifest: found in a mirror or downloaded, and always verified."""

import csv
import logging
from dataclasses import dataclass
from pathlib import Path

from lexicortex.errors import InputError, list_problems

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Download:
    """One file of a public dataset. The checksum has the form ``md5:...`` or ``sha256:...``."""

    source: str
    path: str
    size: int
    checksum: str
    urls: tuple[str, ...]


def read_manifest(manifest: Path) -> dict[str, Download]:
    """The files of the source that the manifest is named after, by path."""
    with manifest.open(encoding="utf-8", newline="") as file:
        return {
            row["path"]: Download(
                source=manifest.stem,
                path=row["path"],
                size=int(row["bytes"]),
                checksum=row["checksum"],
                urls=tuple(row[key] for key in ("pinned_url", "current_url") if row.get(key)),
            )
            for row in csv.DictReader(file, delimiter="\t")
        }


def find_in(root: Path, path: str) -> Path:
    """A file in a copy of a dataset. ds003020 renamed ``derivative/`` after version 3.1.0."""
    renamed = root / path.replace("derivative/", "derivatives/", 1)
    return root / path if (root / path).exists() or not renamed.parent.exists() else renamed


def fetch(download: Download, target: Path, mirror: Path | None = None) -> None:
    """Link ``target`` to the mirror's copy of a file, or else try each of its addresses."""
    import pooch  # slow to import, and every start of the workflow reads the manifests

    target.parent.mkdir(parents=True, exist_ok=True)
    if mirror and (copy := find_in(mirror / download.source, download.path)).is_file():
        algorithm, expected = download.checksum.split(":")
        if pooch.file_hash(str(copy), algorithm) != expected:
            raise InputError(
                f"{copy} ({copy.stat().st_size:,} bytes) is not the published file "
                f"({download.size:,} bytes, {download.checksum}). It is damaged, unfetched or from "
                "another release. Replace it, or move it out of the mirror to have it downloaded."
            )
        target.unlink(missing_ok=True)
        target.symlink_to(copy.absolute())
        log.info("Linked to %s", copy)
        return

    pooch.get_logger().setLevel(logging.WARNING)
    failures = []
    for url in download.urls:
        downloader = pooch.HTTPDownloader(progressbar=True, chunk_size=2**20, timeout=60)
        try:
            pooch.retrieve(
                url, download.checksum, target.name, target.parent, downloader=downloader
            )
        except (OSError, ValueError) as error:  # a failed request, or a wrong checksum
            failures.append(f"{url}: {error}")
        else:
            log.info("Downloaded %s", url)
            return
    raise list_problems(
        f"Could not download {download.path}. Run again, or put a copy at "
        f"MIRROR/{download.source}/{download.path} and set mirror to that folder.",
        failures,
    )
