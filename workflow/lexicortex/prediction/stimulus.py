"""New stimulus for a saved model, and the features that the model's recipe takes from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from lexicortex.arrays import FloatArray
from lexicortex.datasets.run import Run
from lexicortex.errors import InputError
from lexicortex.errors.presence import check_fetched
from lexicortex.evaluation.running import load_bands
from lexicortex.features.cache import CACHE, extract_features
from lexicortex.features.checkpoints import pinned_checkpoint
from lexicortex.features.feature_set import FeatureLabels, FeatureSet
from lexicortex.features.measure import Measured, write_measures
from lexicortex.features.own import read_array
from lexicortex.settings.feature_sets import FeatureSets
from lexicortex.settings.parsing import parse_as
from lexicortex.stimulus.word_file import WordFile
from lexicortex.stimulus.words import Reading

if TYPE_CHECKING:
    import pandas as pd

SLACK = 30
"""The rows by which a user's array may differ from the TRs that are predicted."""


@dataclass(frozen=True, kw_only=True)
class WordsAtHand(WordFile):
    """Words that have been read already, for the feature sets that take a file."""

    table: pd.DataFrame

    def reading(self) -> Reading:
        return Reading(self.table[["word", "onset", "offset"]].reset_index(drop=True), 0, 0, [])


@dataclass(frozen=True)
class Stimulus:
    """What a listener would hear.

    Attributes
    ----------
    words : a table of ``word``, ``onset`` and ``offset``
    features : a file for each of a user's own feature sets that the model has
    source : the file that the words are from, which may hold their phones
    """

    words: pd.DataFrame | None = None
    audio: Path | None = None
    features: Mapping[str, Path] = field(default_factory=dict)
    source: WordFile | None = None

    @classmethod
    def of(
        cls,
        text: str | None = None,
        words: str | Path | WordFile | pd.DataFrame | None = None,
        audio: str | Path | None = None,
        features: Mapping[str, str | Path] | None = None,
    ) -> Stimulus:
        """Plain ``text`` gets simulated times, at a storyteller's pace."""
        from lexicortex.datasets.simulation import pace_words

        given = {name: Path(path) for name, path in (features or {}).items()}
        words = WordFile(Path(words)) if isinstance(words, str | Path) else words
        for path in filter(None, [getattr(words, "path", None), audio, *given.values()]):
            check_fetched(Path(path))
        if text is not None and (words is not None or audio):
            raise InputError("Give text alone, or words with their times, or audio, or those two.")
        if text is not None:
            words = pace_words(text.replace("\u2019", "'"))
        timed: pd.DataFrame | None = words.read() if isinstance(words, WordFile) else words
        if (timed is None and not audio) or (timed is not None and not len(timed)):
            raise InputError("There is nothing to hear. Give text, words or audio.")
        return cls(
            timed,
            Path(audio) if audio else None,
            given,
            words if isinstance(words, WordFile) else None,
        )

    def absolute(self) -> Stimulus:
        """With paths that hold in any folder."""
        features = {name: path.absolute() for name, path in self.features.items()}
        source = self.source and replace(self.source, path=self.source.path.absolute())
        return Stimulus(self.words, self.audio and self.audio.absolute(), features, source)

    def word_file(self) -> WordFile:
        source = self.source or WordFile(Path("the stimulus"))
        return WordsAtHand(source.path, unit=source.unit, table=self.words)

    @property
    def seconds(self) -> float:
        from lexicortex.stimulus.audio import audio_seconds

        spoken = 0 if self.words is None else self.words.offset.max()
        return max(spoken, audio_seconds(self.audio) if self.audio else 0)


@dataclass(frozen=True)
class FeatureRecipe:
    """How the bands of a saved mapping are made.

    Attributes
    ----------
    bands : each one's labels, and the part of a config that makes it
    origins : each one's `FeatureSet.origin`
    """

    bands: Sequence[Mapping[str, Any]]
    origins: Sequence[Sequence[str]]
    language: str
    mirror: str | None = None

    @property
    def needs_words(self) -> bool:
        return any(not parse_as(FeatureSets, own["config"]).needs_audio for own in self.bands)

    def values(self, stimulus: Stimulus, run: Run, n_trs: int, layer: int | None) -> FloatArray:
        """The bands side by side. ``layer`` is that which the first band chose, if any."""
        with TemporaryDirectory() as folder:
            first, *others = (
                self._band(number, stimulus, run, n_trs, Path(folder, f"{number}.h5"))
                for number in range(len(self.bands))
            )
            bands = [first.layers()[layer], *others]
            return load_bands(bands, [run], {run.story: n_trs})[0][run.story]

    def _band(self, number: int, heard: Stimulus, run: Run, n_trs: int, file: Path) -> FeatureSet:
        labels, origin = FeatureLabels(*self.bands[number]["labels"]), self.origins[number]
        sets, name = parse_as(FeatureSets, self.bands[number]["config"]), labels.model
        if sets.needs_audio and not heard.audio:
            raise InputError(f"{name} is taken from sound. Give audio.")
        if name in sets.features and name not in heard.features:
            raise InputError(f"{name} is a feature set of your own. Give its file as features.")
        words = {} if heard.words is None else {run.story: heard.word_file()}
        audio = {run.story: heard.audio} if heard.audio else {}
        files = {name: {run.story: path} for name, path in heard.features.items()}
        if measure := sets.measures(words, audio, files, self.language).get(name):
            write_measures(file, measure)
            if Measured(file).origin() != tuple(origin):
                raise InputError(
                    f"{name} is not as it was fitted: as {origin[0]}, with the columns "
                    f"{', '.join(origin[2:][:20])}. Give a table of that form, or the same vectors."
                )
        elif network := sets.network_of(labels):
            recipe = sets.recipe(network, labels.representation)
            stimuli = audio if sets.needs_audio else words
            stories = recipe.read_stories(stimuli, {run.story: run.timing})
            found = pinned_checkpoint(*origin, mirror=self.mirror)
            extract_features(file, found, recipe, stories, CACHE if CACHE.is_dir() else file.parent)
        elif name in sets.features and abs(len(read_array(heard.features[name])) - n_trs) > SLACK:
            raise InputError(f"{heard.features[name]} should have a row for each of {n_trs} TRs.")
        return sets.feature_set(labels, words, file, files.get(name, {}))


def transcribed(stimulus: Stimulus, whisper: Mapping[str, Any], mirror: str | None) -> Stimulus:
    """With the words that the study's Whisper hears in its audio."""
    from lexicortex.features.checkpoints import fetch_checkpoint
    from lexicortex.speech.transcription import transcribe

    folder = fetch_checkpoint(whisper["model"], whisper["revision"], mirror=mirror).folder
    words = transcribe(Path(str(stimulus.audio)), folder, language=whisper["language"])
    return replace(stimulus, words=words[["word", "onset", "offset"]])
