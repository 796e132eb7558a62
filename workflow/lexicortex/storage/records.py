"""What each output was made from, so that content alone says whether it is current.

The record of ``results/NAME/PATH`` is ``results/NAME/records/PATH.json``. It holds the digests of
the job's settings and code, of each input, and of the output itself.
"""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Self

from lexicortex.storage.atomic import write_text
from lexicortex.storage.digests import file_digest

RECORDS = "records"
VIEWS = ("tables", "figures", "volumes", "lags")
"""The folders of what takes moments to make again."""
EDITABLE = (*VIEWS, "transcripts", "report.html")
"""An edit to these is a user's work, and no reason to make them again."""
NO_RECORD, OTHER_CODE = "nothing records what it was made from", "it was made by other code"
OTHER_SETTINGS = "its settings differ"


@dataclass(frozen=True)
class Record:
    settings: str = ""
    code: str = ""
    inputs: dict[str, str] = field(default_factory=dict)
    content: str = ""

    @classmethod
    def of(cls, settings: str, code: str, inputs: Iterable[Path]) -> Self:
        return cls(settings, code, {str(path): file_digest(path) for path in inputs})

    @classmethod
    def read(cls, output: str | Path) -> Self | None:
        try:
            return cls(**json.loads(_place(output).read_bytes()))
        except FileNotFoundError, ValueError, TypeError:
            return None

    def write(self, outputs: Iterable[Path]) -> None:
        for output in outputs:
            own = replace(self, content=file_digest(output))
            write_text(_place(output), json.dumps(asdict(own), indent=1))


def forget(outputs: Iterable[str | Path]) -> None:
    for output in outputs:
        _place(output).unlink(missing_ok=True)


class Audit:
    """Compares outputs with their records, and looks at each file once."""

    def __init__(self) -> None:
        self._digest = cache(_digest_or_record)

    def why_stale(
        self, outputs: Iterable[Path], inputs: Iterable[Path], settings: str, code: str
    ) -> str | None:
        """Why a job must run again, if it must.

        A file that was deleted counts as its record says, so what was made from it can stay.
        """
        for output in outputs:
            if not (record := Record.read(output)):
                # A download was verified before it got its name.
                if output.exists() and output.parts[0] == "results":
                    return NO_RECORD
            elif changed := [p for p, own in record.inputs.items() if self._digest(p) != own]:
                return f"the input {min(changed)} differs"
            elif record.code != code:
                return OTHER_CODE
            elif record.settings != settings:
                return OTHER_SETTINGS
            elif differing := record.inputs.keys() ^ set(map(str, inputs)):
                return f"the input {min(differing)} differs"
            elif output.parts[2] not in EDITABLE and self._digest(str(output)) != record.content:
                return f"{output} is not the file that was written"
        return None


def remove_views(folder: Path, kept: Collection[Path] = ()) -> None:
    """Remove the views below a folder of the results, if they are as a job wrote them.

    ``kept`` has the files, and the folders, to leave alone.
    """
    for path, record in _views(folder):
        if any(own in kept for own in (path, *path.parents)):
            continue
        if path.is_file() and file_digest(path) == record.content:
            path.unlink()
        forget([path])
        for parent in path.parents[: len(path.parts) - 3]:
            with suppress(OSError):  # it is not empty
                parent.rmdir()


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
