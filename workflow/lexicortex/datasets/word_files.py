"""Choose each story's words: a correction, the times that came with it, or Whisper's."""

import re
from dataclasses import dataclass
from pathlib import Path

from lexicortex.datasets.drafts import edited_drafts
from lexicortex.datasets.finder import Finder
from lexicortex.errors.presence import explain_missing
from lexicortex.stimulus.word_file import WordFile
from lexicortex.storage.bundle import RESOURCES

TEXTGRID = "derivative/TextGrids/{story}.TextGrid"
HEARD = "transcripts/whisper/{story}.json"
DRAFT_RECORD = "transcripts/whisper/{story}.digests"
WORD_SUFFIXES = (".tsv", ".csv", ".textgrid", ".json")


@dataclass(frozen=True)
class WordFiles:
    """The files of one story.

    Attributes
    ----------
    used : the words that features are made from
    reference : words that do not come from Whisper, or that a person has corrected
    audio, transcript : what Whisper is given. Features may be taken from the audio too.
    heard : what Whisper gives
    text : plain text that the simulator gives times to
    given : the file of ``dataset.words``, with how it is to be read
    """

    used: str
    reference: str | None = None
    audio: str | None = None
    transcript: str | None = None
    heard: str | None = None
    text: str | None = None
    given: WordFile | None = None

    def file(self, path: str) -> WordFile:
        """One of its files of words. Drafts and their corrections leave no choice open."""
        return self.given if self.given and self.given.path == Path(path) else WordFile(Path(path))


def find_words(finder: Finder, story: str) -> WordFiles:
    dataset, settings = finder.dataset, finder.study.transcription
    reference, text = _given_words(finder, story)
    given = WordFile(Path(reference), **dataset.word_format_of(story)) if reference else None
    if corrected := _corrected(finder, story):
        reference, given = corrected, None
    if not finder.study.whisper:
        audio = _audio(finder, story) if finder.study.needs_audio else None
        return WordFiles(str(reference), reference, audio, text=text, given=given)
    heard = f"{finder.results}/{HEARD.format(story=story)}"
    _refuse_edited_drafts(finder, story)
    transcript = dataset.transcripts and dataset.transcripts.format(story=story)
    return WordFiles(
        reference if reference and settings.use == "corrected" else heard,
        reference,
        _audio(finder, story),
        transcript and finder.existing("dataset.transcripts", transcript),
        heard,
        text,
        given,
    )


def _given_words(finder: Finder, story: str) -> tuple[str | None, str | None]:
    dataset, path = finder.dataset, TEXTGRID.format(story=story)
    if dataset.words:
        return finder.existing("dataset.words", dataset.words.format(story=story)), None
    if dataset.source == "alice":
        return finder.published(finder.in_alice(".TextGrid")), None
    if dataset.source == "simulated" and dataset.simulation.text:
        text = dataset.simulation.text.format(story=story)
        return f"{finder.simulated}/{path}", finder.existing("dataset.simulation.text", text)
    if dataset.source == "simulated" and not dataset.audio:
        return finder.existing("dataset.stories", RESOURCES / f"demo/{story}.tsv"), None
    return (None if dataset.source in ("local", "simulated") else finder.in_ds003020(path)), None


def _audio(finder: Finder, story: str) -> str:
    dataset = finder.dataset
    if dataset.audio:
        return finder.existing("dataset.audio", dataset.audio.format(story=story))
    if dataset.source == "simulated":
        return finder.existing("dataset.stories", RESOURCES / f"demo/{story}.ogg")
    return finder.in_ds003020(f"stimuli/{story}.wav", instead="dataset.audio")


def _corrected(finder: Finder, story: str) -> str | None:
    """A file that only looks like the story's is an error, or a correction would go unused."""
    if not finder.dataset.corrected:
        return None
    if not (folder := Path(finder.dataset.corrected)).is_dir():
        finder.problems.append(f"dataset.corrected: {explain_missing(folder)}")
        return None
    others = {other.casefold() for other in finder.dataset.stories} - {story.casefold()}
    alike = re.compile(rf"{re.escape(story)}([\W_].*)?", re.IGNORECASE)
    files = sorted(
        file
        for file in folder.iterdir()
        if alike.fullmatch(file.stem) and file.stem.casefold() not in others
    )
    usable = [f for f in files if f.stem.casefold() == story.casefold() and _holds_words(f)]
    if len(usable) > 1 or (files and not usable):
        finder.problems.append(
            f"dataset.corrected: found {', '.join(map(str, usable or files))}. Expected one file, "
            f"named {story}.tsv, {story}.csv or {story}.TextGrid. Rename or remove the others."
        )
    return finder.existing("dataset.corrected", usable[0]) if usable else None


def _holds_words(file: Path) -> bool:
    return file.suffix.lower() in WORD_SUFFIXES


def _refuse_edited_drafts(finder: Finder, story: str) -> None:
    record = Path(finder.results, DRAFT_RECORD.format(story=story))
    for draft in edited_drafts(record.parents[1], record):
        folder = finder.dataset.corrected or "a folder, and set dataset.corrected to it"
        finder.problems.append(
            f"{draft} is a draft that has been edited. It is not read there, and a re-run could "
            f"overwrite it. Move it to {folder}."
        )
