"""What each output was made from, so that content alone says whether it is current.

The record of ``results/NAME/PATH`` is ``results/NAME/records/PATH.json``. It holds the digests of
the job's settings and code, of each input, and of the output itself.
"""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Self

from lexicortex.digests import file_digest
from lexicortex.files import write_text

RECORDS = "records"
VIEWS = ("tables", "figures", "volumes", "lags")
"""The folders of what takes moments to make again."""
EDITABLE = (*VIEWS, "transcripts", "report.html")
"""An edit to these is a user's work, and no reason to make them again."""


@dataclass(frozen=True)
class Record:
    settings: str = ""
    inputs: dict[str, str] = field(default_factory=dict)
    content: str = ""

    @classmethod
    def of_job(cls, settings: Iterable[object], inputs: Iterable[str]) -> Self:
        return cls(settings_digest(settings), {str(path): file_digest(path) for path in inputs})

    @classmethod
    def read(cls, output: str | Path) -> Self | None:
        try:
            return cls(**json.loads(_place(output).read_bytes()))
        except FileNotFoundError, ValueError, TypeError:
            return None

    def write(self, outputs: Iterable[str | Path]) -> None:
        for output in filter(Path.is_file, map(Path, outputs)):
            own = replace(self, content=file_digest(output))
            write_text(_place(output), json.dumps(asdict(own), indent=1))


def settings_digest(settings: Iterable[object]) -> str:
    return hashlib.sha256(json.dumps(list(settings), default=str).encode()).hexdigest()


def forget(outputs: Iterable[str | Path]) -> None:
    for output in outputs:
        _place(output).unlink(missing_ok=True)


class Audit:
    """Compares outputs with their records, and looks at each file once."""

    def __init__(self) -> None:
        self._digest = cache(_digest_or_record)

    def why_stale(
        self, outputs: Iterable[str], inputs: Collection[str], settings: Callable[[], list[object]]
    ) -> str | None:
        """Why a job must run again, if it must.

        A file that was deleted counts as it was, so what was made from it can stay current.
        """
        digest = cache(lambda: settings_digest(settings()))
        for output in outputs:
            if not (record := Record.read(output)):
                # A download was verified before it got its name.
                if Path(output).exists() and Path(output).parts[0] == "results":
                    return f"nothing records what {output} was made from"
            elif record.settings != digest():
                return "its settings or its code differ"
            elif differing := record.inputs.keys() ^ set(inputs) or self.changed(record):
                return f"the input {min(differing)} differs"
            elif Path(output).parts[2] not in EDITABLE and self._digest(output) != record.content:
                return f"{output} is not the file that was written"
        return None

    def changed(self, record: Record) -> set[str]:
        return {p for p, own in record.inputs.items() if self._digest(p) not in (own, None)}


def remove_views(
    folder: str | Path, keep: Callable[[str, Record], bool] = lambda *_: False
) -> None:
    """Remove the views at or below a folder of the results, if they are as a job wrote them."""
    for path, record in _views(Path(folder)):
        if keep(str(path), record):
            continue
        if path.is_file() and file_digest(path) == record.content:
            path.unlink()
        forget([path])
        for parent in path.parents[: len(path.parts) - 3]:
            with suppress(OSError):  # it is not empty
                parent.rmdir()


def remove_leftovers(results: str, made: Collection[str], on_request: Collection[str]) -> None:
    """Remove the views that a study no longer makes.

    ``made`` has files, and folders to leave alone. ``on_request`` has paths without their suffix,
    which stay for as long as their inputs do.
    """
    audit, wanted = Audit(), set(map(Path, made))

    def keep(path: str, record: Record) -> bool:
        if path.rpartition(".")[0] in on_request:
            return not audit.changed(record)
        return not wanted.isdisjoint([Path(path), *Path(path).parents])

    for view in VIEWS:
        remove_views(Path(results, view), keep)


def _views(folder: Path) -> Iterator[tuple[Path, Record]]:
    records = _place(folder).with_suffix("")
    for place in sorted(records.rglob("[!.]*.json")):
        if record := Record.read(path := folder / place.relative_to(records).with_suffix("")):
            yield path, record


def _place(output: str | Path) -> Path:
    """Every output lies in ``results/NAME`` or in ``resources/downloads``."""
    first, second, *rest = Path(output).parts
    return Path(f"{Path(first, second, RECORDS, *rest)}.json")


def _digest_or_record(path: str) -> str | None:
    if Path(path).is_file():
        return file_digest(path)
    return record.content if (record := Record.read(path)) else None
