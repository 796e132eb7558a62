"""Files listed in a manifest: found in a mirror or downloaded, and verified."""

import csv
import hashlib
import logging
import time
from dataclasses import dataclass
from pathlib import Path

from lexicortex.errors import InputError, list_problems

log = logging.getLogger(__name__)

RETRY_SECONDS = (1, 4, 15)
CHUNK_BYTES = 2**16


@dataclass(frozen=True)
class Download:
    """One file of a public dataset.

    The checksum has the form ``md5:...`` or ``sha256:...``. Where the publisher gives none it is
    empty, and only the length that the server states is checked.
    """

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
    """Link ``target`` to the mirror's copy of a file, or else try each of its addresses.

    What has arrived stays in a hidden file, so that the next try, or the next run, goes on from it.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    if mirror and (copy := find_in(mirror / download.source, download.path)).is_file():
        if not _is_published(copy, download):
            raise InputError(
                f"{copy} ({copy.stat().st_size:,} bytes) is not the published file "
                f"({download.size:,} bytes, {download.checksum}). It is damaged, unfetched or from "
                "another release. Replace it, or move it out of the mirror to have it downloaded."
            )
        target.unlink(missing_ok=True)
        target.symlink_to(copy.absolute())
        log.info("Linked to %s", copy)
        return

    partial, failures = target.with_name(f".{target.name}.part"), []
    for url in download.urls:
        if (failure := _try_address(url, partial, download)) is None:
            partial.replace(target)
            log.info("Downloaded %s", url)
            return
        failures.append(f"{url}: {failure}")
    raise list_problems(
        f"Could not download {download.path}. Run again, or put a copy at "
        f"MIRROR/{download.source}/{download.path} and set mirror to that folder.",
        failures,
    )


def _try_address(url: str, partial: Path, download: Download) -> str | None:
    """Say why the address failed, if it did. A try that got further does not count as one."""
    import requests  # slow to import, and every start of the workflow reads the manifests

    waits, furthest = list(RETRY_SECONDS), 0
    while True:
        # Only a checksum could show that two parts are of the same file.
        start = partial.stat().st_size if partial.exists() and download.checksum else 0
        try:
            if not 0 < download.size <= start:
                _receive(url, partial, start)
        except requests.RequestException as error:
            failure, status = str(error), getattr(error.response, "status_code", 500)
            if status < 500 and status not in (408, 429):
                return failure
        else:
            if _is_published(partial, download):
                return None
            partial.unlink()
            failure = f"its content does not match {download.checksum}"
            if not start:
                return failure
        log.info("%s: %s", url, failure)
        if partial.exists() and (size := partial.stat().st_size) > max(start, furthest):
            furthest = size
        elif waits:
            time.sleep(waits.pop(0))
        else:
            return failure


def _receive(url: str, partial: Path, start: int) -> None:
    import requests
    from tqdm import tqdm

    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    with requests.get(url, headers=headers, stream=True, timeout=60) as response:
        response.raise_for_status()
        start = start if response.status_code == 206 else 0
        total = start + int(response.headers.get("Content-Length", 0))
        bar = tqdm(
            desc=url.split("?")[0][-40:], total=total, initial=start, unit="B", unit_scale=True
        )
        with bar, partial.open("ab" if start else "wb") as file:
            for chunk in response.iter_content(CHUNK_BYTES):
                bar.update(file.write(chunk))


def _is_published(path: Path, download: Download) -> bool:
    if not download.checksum:
        return True
    algorithm, expected = download.checksum.split(":")
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest() == expected
