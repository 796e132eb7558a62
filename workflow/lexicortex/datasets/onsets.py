"""When the audio began in each run: by a table of runs, or by BIDS events."""

import re
from math import isfinite
from pathlib import Path

from lexicortex.datasets.run import Cut
from lexicortex.errors import InputError, suggest
from lexicortex.storage.delimited import read_records
from lexicortex.storage.numbers import as_number

RUN_COLUMNS = {
    "subject": ("subject", "participant", "participant_id", "subject_id", "sub"),
    "story": ("story", "task"),
    "repeat": ("repeat", "run"),
    "start": ("start",),
    "onset": ("onset",),
    "trim_start": ("trim_start",),
    "trim_end": ("trim_end",),
    "trim": ("trim",),
}
EVENT_COLUMNS = {name: (name,) for name in ("onset", "trial_type", "stim_file")}


class RunTable:
    """``dataset.runs``. A row without a story or a repeat holds for all of them."""

    def __init__(self, path: Path) -> None:
        self.path, self._rows = path, dict[tuple[str, ...], tuple[int, dict[str, str]]]()
        for line, row in read_records(path, RUN_COLUMNS, ["subject"]):
            if "start" in row and "onset" in row:
                raise InputError(
                    f"{path} has both start and onset. Keep one: each is minus the other."
                )
            if "trim" in row:
                raise InputError(f"{path} has a column trim. Call it trim_start or trim_end.")
            if not {"start", "onset", "trim_start", "trim_end"} & {*row}:
                raise InputError(f"{path} has no column start, onset, trim_start or trim_end.")
            key = tuple(_plain(row.get(name, "")) for name in ("subject", "story", "repeat"))
            if key[0] and self._rows.setdefault(key, (line, row))[1] != row:
                raise InputError(
                    f"{path}: lines {self._rows[key][0]} and {line} are of the same run. Add a "
                    "column story or repeat, or remove one."
                )

    def cut(self, subject: str, story: str, repeat: str, usual: Cut, *, needs_start: bool) -> Cut:
        """With ``usual`` for what the table leaves out."""
        who, what, when = map(_plain, (subject, story, repeat))
        keys = [(who, a, b) for a in (what, "") for b in (when, "")]
        if not (found := next((self._rows[key] for key in keys if key in self._rows), None)):
            advice = suggest(who, {key[0] for key in self._rows} - {who})
            raise InputError(
                f"{self.path} has no row for {subject}, {story}, repeat {repeat}. Give it a "
                f"row for every run. {advice * all(key[0] != who for key in self._rows)}"
            )
        line, row = found
        numbers: dict[str, float] = {}
        for name in ("start", "onset", "trim_start", "trim_end"):
            is_time, cell = name in ("start", "onset"), row.get(name, "")
            if name in row and (cell or is_time):
                numbers[name] = value = _number(cell, f"{self.path}, line {line}: the {name}")
                if not is_time and (value < 0 or value % 1):
                    raise InputError(
                        f"{self.path}, line {line}: {name} is {cell}. Expected volumes."
                    )
        if needs_start and not {"start", "onset"} & {*numbers}:
            raise InputError(
                f"{self.path} has no column start or onset. Add one, or dataset.start."
            )
        trim = zip(("trim_start", "trim_end"), usual.trim, strict=True)
        start = -numbers["onset"] if "onset" in numbers else numbers.get("start", usual.start)
        return Cut(start, [int(numbers.get(name, own)) for name, own in trim])


def event_onset(path: Path, story: str, trial_type: str | None) -> float:
    """Of the one event of that type, or else the first to play a file named after the story."""
    rows = [row for row in read_records(path, EVENT_COLUMNS, ["onset"]) if any(row[1].values())]
    types = {row.get("trial_type", "") for _, row in rows} - {""}
    if trial_type:
        chosen = [r for r in rows if r[1].get("trial_type", "").lower() == trial_type.lower()]
        if not chosen:
            raise InputError(f"{path} has no event {trial_type!r}. {suggest(trial_type, types)}")
    else:
        named = re.compile(rf"(?<![^\W_]){re.escape(story)}(?![^\W_])", re.IGNORECASE)
        playing = [row for row in rows if named.search(Path(row[1].get("stim_file", "")).stem)]
        chosen = playing[:1] if len({row["stim_file"] for _, row in playing}) == 1 else rows
    if len(chosen) != 1:
        raise InputError(
            f"{path} has {len(chosen)} events that could begin {story}'s audio. Name the right "
            f"one's type in dataset.events.trial_type, or use dataset.runs. {suggest('', types)}"
        )
    line, row = chosen[0]
    return _number(row["onset"], f"{path}, line {line}: the onset")


def _number(cell: str, what: str) -> float:
    if (value := as_number(cell)) is None or not isfinite(value):
        raise InputError(f"{what} is {cell!r}. Expected a number.")
    return value


def _plain(name: str) -> str:
    """A spreadsheet turns 01 into 1, and BIDS says sub-01."""
    return re.sub(r"^(sub-)?0*(?=.)|(?<=\d)\.0$", "", name.lower())
