"""Say why a file is not there."""

from pathlib import Path

from lexicortex.errors import InputError, suggest

ANNEX_POINTERS = (b"/annex/objects/", b".git/annex/objects/", b"version https://git-lfs")


def check_fetched(path: Path) -> None:
    """Refuse a missing file, or one that DataLad has not fetched: a broken link, or a pointer."""
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(200)
    elif path.is_symlink():
        start = bytes(path.readlink())
    else:
        raise InputError(explain_missing(path))
    if any(pointer in start for pointer in ANNEX_POINTERS):
        raise InputError(
            f"{path} is a placeholder whose content has not been fetched. "
            f"Run: datalad get '{path}' (or, in a Git LFS clone, git lfs pull)"
        )
    if not path.is_file():
        raise InputError(f"{path} is a link to {path.readlink()}, which does not exist.")


def explain_missing(path: Path) -> str:
    """Name the first part of a path that is not there, and what is there instead."""
    if path.exists():
        return f"{path} is a {'folder, not a file' if path.is_dir() else 'file, not a folder'}."
    missing = next(part for part in (path, *path.parents) if part.parent.is_dir())
    present = [entry.name for entry in missing.parent.iterdir() if not entry.name.startswith(".")]
    return (
        f"{path} does not exist: there is no {missing.name!r} in {missing.parent.absolute()}. "
        + suggest(missing.name, present)
    )
