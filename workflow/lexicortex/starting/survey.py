"""What a study has, lacks and will download, without running it."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd

from lexicortex.anatomy.preparation import read_volumes
from lexicortex.anatomy.standard import standard_anatomy
from lexicortex.datasets.screening import screen_subject
from lexicortex.datasets.sources import Sources
from lexicortex.errors import InputError, noting
from lexicortex.evaluation.checks import Inspection
from lexicortex.features.checkpoints import download_size, small_files
from lexicortex.features.importing import check_features
from lexicortex.features.own import read_array
from lexicortex.settings import StudySettings
from lexicortex.starting.sizes import expected_sizes, saved_bytes

MOST_LISTED = 100


def survey(
    study: StudySettings, sources: Sources, unread: Collection[str], unextracted: Collection[str]
) -> tuple[list[str], list[str]]:
    """Lines that describe the study, and the problems of the files that are at hand.

    Only the scans of ``unread`` subjects are sampled, and only ``unextracted`` models are tried,
    since the others have passed already.
    """
    sizes, found, measured = inspect_at_hand(study, sources)
    problems = [*sources.problems, *found]
    for subject, own in sizes.groupby("subject", sort=False):
        scans = {story: sources.scans[subject][story] for story in own.story}
        if study.dataset.is_raw and own.voxels.nunique() == 1 and subject in unread:
            with noting(problems):
                problems += screen_subject(scans)
    lines = [f"Study: {study.name}"]
    if len(sizes):
        shown = sizes[["subject", "story", "repeats", "trs", "voxels"]]
        lines += ["", shown.to_string(index=False, max_rows=MOST_LISTED)]
    dataset = study.dataset
    missed = [
        f"{s} ({', '.join(x for x in dataset.stories if x not in dataset.stories_of(s))})"
        for s in dataset.subjects
        if len(dataset.stories_of(s)) < len(dataset.stories)
    ]
    if len(dataset.subjects) > 1:
        lines += [
            f"{len(dataset.subjects):,} subjects."
            + f" Without a story: {', '.join(missed)}." * bool(missed)
        ]
    lines += ["", "Words:", *_words(sources)]
    lines += ["", "Baselines and your own features:", *measured] if measured else []
    waiting = [file.size for path, file in sources.downloads.items() if not Path(path).exists()]
    downloads = {f"{len(waiting)} data files": sum(waiting)}
    for name, model in study.networks.items():
        if name not in sources.imported:
            with noting(problems):
                downloads[model.id] = _check_model(study, sources, name, name in unextracted)
    with noting(problems):
        if study.whisper:
            source = study.whisper, study.transcription.revision, study.mirror
            downloads[study.whisper] = download_size(*source)
    with noting(problems):
        if study.text:
            downloads[study.text.scorer] = download_size(study.text.scorer, None, study.mirror)
    sized = [f"  {name}: {size / 1e6:,.0f} MB" for name, size in downloads.items() if size]
    lines += ["", "To download, at most:", *(sized or ["  nothing"])]
    if study.save_models and not problems:
        lines += ["", _saved_size(study, sources, sizes)]
    return lines, problems


def _saved_size(study: StudySettings, sources: Sources, sizes: pd.DataFrame) -> str:
    at_hand = {path for path in sources.paths if Path(path).is_file()}
    widths = {name: own.width() for name, own in sources.measures(at_hand).items()}
    widths |= {name: read_array(min(own.values())).shape[1] for name, own in sources.arrays.items()}
    if len(sizes) < sum(map(len, sources.scans.values())):
        sizes = expected_sizes(study, sources)
    size, free = saved_bytes(study, sizes, widths), shutil.disk_usage(".").free
    return (
        f"Saved models will take at most about {size / 1e6:,.1f} MB. {free / 1e6:,.0f} MB are free."
    )


def inspect_at_hand(
    study: StudySettings, sources: Sources
) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The sizes and the problems of the files that are there, other than those that jobs write;
    and a line for what each `Measure` finds in each story.
    """
    given = (path for path in sources.paths if not path.startswith(f"{sources.simulated}/"))
    at_hand = {path for path in given if Path(path).is_file()} - sources.absent
    sizes, problems = Inspection(**sources.checks(at_hand)).run()
    for files in sources.anatomy.values():
        with noting(problems):
            if at_hand >= set(files.paths):
                read_volumes(files)
    for own in {(*f.atlas, *f.regions): f for f in sources.surfaces.values()}.values():
        with noting(problems):
            if at_hand >= {*own.paths, *own.run.paths} and not problems:
                standard_anatomy(own, drawn=False)
    measured: list[str] = []
    for name, measure in sources.measures(at_hand).items() if not problems else ():
        with noting(problems, f"{name}: "):
            measured += (f"  {name}, {own.story}: {own}" for own in measure.check())
    for name, paths in sources.imported.items():
        for kind, path in ((kind, path) for kind, path in paths.items() if path in at_hand):
            model, recipe = study.networks[name], study.recipe(name, kind)
            with noting(problems):
                stories = recipe.read_stories(sources.stimuli(name, at_hand), sources.timing)
                check_features(path, recipe, stories, id=model.id, revision=model.revision)
    return sizes, problems, measured


def _check_model(study: StudySettings, sources: Sources, name: str, is_tried: bool) -> int:
    """Give the bytes that are still to fetch."""
    model = study.networks[name]
    recipes = [study.recipe(name, kind) for kind in study.kinds_of(name)]
    table_only = not any(recipe.representation.needs_network for recipe in recipes)
    size = download_size(model.id, model.revision, study.mirror, table_only)
    if is_tried:
        folder, words = small_files(model.id, model.revision, study.mirror), ["one"]
        own = recipes[0].representation.open(folder, model.dtype, None)
        if not study.hears(name):
            for file in sources.words.values():
                with suppress(
                    InputError, OSError
                ):  # it is among the problems, or is yet to be made
                    words += set(file.read(lowercase=study.lowercase).word)
            own.check_words(words)
        if study.text and name == study.text_features.model:
            own.check_predicts()
        for recipe in recipes:
            recipe.representation.check(own)
    return size


def _words(sources: Sources) -> Iterator[str]:
    for story, files in sources.stories.items():
        draft = f"Whisper, on {files.audio}" + f" and {files.transcript}" * bool(files.transcript)
        yield f"  {story}: {draft if files.used == files.heard else files.used}"
        if files.used not in sources.absent and Path(files.used).is_file():
            with suppress(InputError):  # it is among the problems
                yield f"    {files.file(files.used).reading()}"
