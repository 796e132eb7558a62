"""Whisper's drafts: how many words are flagged, and how far they are from the reference."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from lexicortex.datasets.word_files import WordFiles
from lexicortex.reporting.table import MISSING, Table, number
from lexicortex.stimulus.comparison import compare_words
from lexicortex.stimulus.timing import Timing
from lexicortex.stimulus.whisper_json import read_whisper_json

ERRORS = {
    "word_error_rate": ("Word errors", ".1%"),
    "median_onset_error": ("Onset error (s)", ".3f"),
    "onset_error_90": ("90th percentile", ".3f"),
    "same_tr": ("Same TR", ".1%"),
}


def transcript_table(
    stories: Mapping[str, WordFiles], timings: Mapping[str, Timing], *, synthesised: bool
) -> Table:
    records = []
    for story, files in stories.items():
        heard = read_whisper_json(Path(str(files.heard)))
        draft = "aligned transcript" if files.transcript else "Whisper, uncorrected"
        used = draft if files.used == files.heard else files.used
        record: dict[str, object] = {"story": story, "used": used}
        record |= {"words": len(heard), "flagged": (heard["flags"] != "").sum()}
        if files.reference:
            record |= compare_words(heard, files.file(files.reference).read(), timings[story])
        records.append(record)
    data = pd.DataFrame(records, columns=["story", "used", "words", "flagged", *ERRORS])
    rows = [
        [
            row["story"],
            Path(row["used"]).name,
            *(f"{row[count]:,}" for count in ("words", "flagged")),
            *(number(row[name], spec) for name, (_, spec) in ERRORS.items()),
        ]
        for row in data.to_dict("records")
    ]
    caption = (
        "Whisper's draft of each story, against its corrected or given words. The onset error is "
        "the median over the words that match."
    )
    return Table(
        f"Simulated speech. {caption}" if synthesised else caption,
        ["Story", "Features come from", "Words", "Flagged", *(name for name, _ in ERRORS.values())],
        [rows],
        data.assign(simulated=synthesised),
        n_labels=2,
        notes=["A dash means that there is nothing to compare with."]
        * any(MISSING in r for r in rows),
    )
