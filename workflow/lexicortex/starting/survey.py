"""What a study has, lacks and will download, without running it."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from lexicortex.anatomy.preparation import read_volumes
from lexicortex.datasets.sources import Sources
from lexicortex.errors import InputError
from lexicortex.evaluation.checks import Inspection
from lexicortex.features.checkpoints import download_size
from lexicortex.settings import Study


def survey(study: Study, resources: Path) -> tuple[list[str], list[str]]:
    """Lines that describe the study, and the problems of the files that are at hand."""
    sources = Sources(study, resources, strict=False)
    sizes, found = inspect_at_hand(sources)
    problems = [*sources.problems, *found]
    lines = [f"Study: {study.name}"]
    if len(sizes):
        shown = sizes[["subject", "story", "repeats", "trs", "voxels"]]
        lines += ["", shown.to_string(index=False)]
    lines += ["", "Words:", *_words(sources)]
    waiting = [file.size for path, file in sources.downloads.items() if not Path(path).exists()]
    downloads = {f"{len(waiting)} data files": sum(waiting)}
    models = [(model.id, model.revision) for model in study.models]
    models += [(study.whisper, study.transcription.revision)] if study.whisper else []
    for model, revision in models:
        try:
            downloads[model] = download_size(model, revision, study.mirror)
        except InputError as error:
            problems.append(str(error))
    sized = [f"  {name}: {size / 1e6:,.0f} MB" for name, size in downloads.items() if size]
    return [*lines, "", "To download, at most:", *(sized or ["  nothing"])], problems


def inspect_at_hand(sources: Sources) -> tuple[pd.DataFrame, list[str]]:
    """The sizes and the problems of the files that are there, other than those that jobs write."""
    given = (path for path in sources.paths if not path.startswith(f"{sources.simulated}/"))
    at_hand = {path for path in given if Path(path).is_file()} - sources.absent
    sizes, problems = Inspection(**sources.checks(at_hand)).run()
    for files in sources.anatomy.values():
        try:
            if at_hand >= set(files.paths):
                read_volumes(files)
        except InputError as error:
            problems.append(str(error))
    return sizes, problems


def _words(sources: Sources) -> Iterator[str]:
    for story, files in sources.stories.items():
        draft = f"Whisper, on {files.audio}" + f" and {files.transcript}" * bool(files.transcript)
        yield f"  {story}: {draft if files.used == files.heard else files.used}"
