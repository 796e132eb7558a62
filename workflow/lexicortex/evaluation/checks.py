"""Check that words and scans belong together, from the headers alone."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from lexicortex.datasets.recordings import open_recording
from lexicortex.errors import InputError, list_problems
from lexicortex.evaluation.protocols import PROTOCOLS, Design
from lexicortex.stimulus.timing import Timing
from lexicortex.stimulus.words import read_words

MAX_SECONDS_PAST_SCAN = 30
"""ds003020's stories run up to 10 s past their trimmed scans."""


def check_data(
    words: Mapping[str, str],
    responses: Mapping[str, Mapping[str, str]],
    checksums: Mapping[str, str],
    timing: Timing,
    designs: Sequence[tuple[str, Design]],
    masks: Mapping[str, tuple[str, int]] | None = None,
) -> pd.DataFrame:
    """List the size of every recording, or raise one error with every problem found.

    ``designs`` pairs each protocol with each design that a mapping runs it under. ``masks``
    gives the path and the number of voxels of each subject's mask.
    """
    problems, rows, word_rows = [], [], {}
    for story, path in words.items():
        try:
            word_rows[story] = timing.rows(read_words(path))
        except InputError as error:
            problems.append(str(error))
    for subject, files in responses.items():
        for story, path in files.items():
            try:
                with open_recording(path, checksums.get(path)) as recording:
                    (repeats, trs, voxels), simulated = recording.shape, recording.simulated
            except InputError as error:
                problems.append(str(error))
                continue
            if (at := word_rows.get(story)) is not None:
                if mismatch := _mismatch(at.max() + 1, trs, timing.tr):
                    problems.append(
                        f"{path} has {trs} TRs of {voxels} voxels, but the words in {words[story]} "
                        f"end in TR {at.max() + 1}, {mismatch}. Check dataset.tr and "
                        "dataset.start, that the array has TRs before voxels, and that both "
                        "files are of the same story."
                    )
                counts = (((at >= 0) & (at < trs)).sum(), (at < 0).sum(), (at >= trs).sum())
                rows.append((subject, story, repeats, trs, voxels, *counts, simulated))

    columns = "subject story repeats trs voxels words words_before words_after simulated"
    sizes = pd.DataFrame(rows, columns=columns.split())
    if not problems:
        for subject, own in sizes.groupby("subject"):
            problems += _check_subject(own.set_index("story"), designs)
            if (mask := (masks or {}).get(subject)) and mask[1] != own.voxels.iloc[0]:
                problems.append(
                    f"{mask[0]} has {mask[1]:,} voxels, but {subject}'s responses have "
                    f"{own.voxels.iloc[0]:,}. Set dataset.anatomy.mask to the mask that they were "
                    "cut with, or set dataset.anatomy.enabled to false to go without maps."
                )
    if problems:
        raise list_problems("The data cannot be used:", problems)
    return sizes


def _mismatch(story_trs: int, scan_trs: int, tr: float) -> str | None:
    if (story_trs - scan_trs) * tr > MAX_SECONDS_PAST_SCAN:
        return f"{(story_trs - scan_trs) * tr:g} s after the scan"
    if (scan_trs - story_trs) * tr > max(60, scan_trs * tr / 5):
        return f"{(scan_trs - story_trs) * tr:g} s before the scan does"
    return None


def _check_subject(sizes: pd.DataFrame, designs: Sequence[tuple[str, Design]]) -> Iterator[str]:
    subject = sizes.subject.iloc[0]
    if sizes.voxels.nunique() > 1:
        examples = sizes.voxels.drop_duplicates().to_dict()
        yield f"{subject}'s stories differ in voxels: {examples}. Use one mask for all of them."
    if (design := dict(designs).get("repeat_split")) and sizes.repeats[design.test_story] < 2:
        yield (
            f"repeat_split needs single repeats of {design.test_story}, and {subject} has one "
            "array only. ds003020 has them from release 2.1.0 on. Get the repeats, set "
            "dataset.test_story to a repeated story, or remove repeat_split from protocols."
        )
    for protocol, design in designs:
        try:
            PROTOCOLS[protocol](sizes.trs.to_dict(), design)
        except InputError as error:
            yield f"{protocol} for {subject}: {error}"
