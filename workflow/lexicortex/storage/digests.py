"""The digest of a file's content, which for a large file is worked out once."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

from lexicortex.storage.atomic import atomic_write

REMEMBERED = Path(".snakemake/digests")
LARGE_BYTES = 2**20
SETTLED_NANOSECONDS = 2 * 10**9
"""A file system's clock may tick this slowly, and a second change within a tick leaves no sign."""


def file_digest(path: str | Path) -> str:
    """``sha256:`` and the digest. It is read again when the file's size, inode or times differ.

    The change time is among them, which no copy or archive can set back.
    """
    began, status = time.time_ns(), Path(path).stat()
    stamp = f"{status.st_size} {status.st_ino} {status.st_ctime_ns} {status.st_mtime_ns} "
    note = REMEMBERED / hashlib.sha256(os.fsencode(Path(path).absolute())).hexdigest()
    remembers = status.st_size >= LARGE_BYTES and REMEMBERED.parent.is_dir()
    if remembers and note.exists() and (known := note.read_text()).startswith(stamp):
        return known.removeprefix(stamp)
    with Path(path).open("rb") as file:
        digest = f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
    if remembers and began - status.st_ctime_ns > SETTLED_NANOSECONDS:
        with suppress(OSError), atomic_write(note, shared=True) as partial:
            partial.write_text(stamp + digest)
    return digest
