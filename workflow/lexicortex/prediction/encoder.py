"""A saved encoding model: what it predicts for new stimulus, and what drives each voxel."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lexicortex.arrays import FloatArray, IntArray
from lexicortex.arrays.resampling import LANCZOS_LOBES
from lexicortex.datasets.cleaning import drift_terms, without_drift
from lexicortex.datasets.run import Run
from lexicortex.errors import InputError, suggest
from lexicortex.evaluation.running import without_running_mean
from lexicortex.evaluation.saved import SavedMapping
from lexicortex.evaluation.targets import TargetFiles
from lexicortex.models.linear import Linear
from lexicortex.prediction.stimulus import FeatureRecipe, Stimulus, transcribed
from lexicortex.stimulus.timing import Timing, midpoints

type Target = int | str | Sequence[int]
"""A column of the responses, the name of a parcel or a region, or columns to average."""
MOST_VALUES, SHORTEST_STORY = 2**30, 128


class Encoder:
    """The mean of the encoding mappings in some files: one for each split and seed.

    Parameters
    ----------
    paths : a file under ``results/NAME/mappings``, or one for each seed
    columns : what names its parcels or regions, and places its voxels
    folder : what the paths of a local model, a mirror and word vectors count from
    """

    def __init__(
        self,
        paths: str | Path | Sequence[Path],
        columns: TargetFiles = TargetFiles(),  # noqa: B008
        folder: str | Path = ".",
    ) -> None:
        files = [Path(paths)] if isinstance(paths, str | Path) else paths
        self.mappings = [own for path in files for own in SavedMapping.all_in(path.absolute())]
        self.columns, self.regions, self._folder = (
            columns,
            columns.regions(),
            Path(folder).absolute(),
        )
        self.facts = facts = self.mappings[0].facts
        if facts["direction"] != "encoding":
            raise InputError(f"{files[0]} holds a decoder. Expected a file of encoding.")
        self._settings, self.tr = (own := facts["recipe"]), float(facts["tr"])
        self._recipe = FeatureRecipe(own["bands"], facts["origins"], own["language"], own["mirror"])

    def predict(
        self,
        text: str | Stimulus | None = None,
        *,
        start: float = 0,
        n_trs: int | None = None,
        **heard: Any,
    ) -> FloatArray:
        """An array of shape (n_trs, n_voxels), in the units of the cleaned responses.

        Parameters
        ----------
        text, heard : a `Stimulus`, or the arguments of `Stimulus.of`.
            Audio without words is transcribed if need be.
        start : the second of the stimulus at which row 0 begins
        n_trs : by default, until the response to its end is over
        """
        stimulus = text if isinstance(text, Stimulus) else Stimulus.of(text, **heard)
        stimulus, timing = self._heard(stimulus), Timing(self.tr, start)
        lasting = math.ceil((stimulus.seconds - start) / self.tr) + self._settings["longest_delay"]
        if not 0 < (n_trs := n_trs or lasting + 1) * self._n_targets <= MOST_VALUES:
            raise InputError(
                f"That is {n_trs:,} TRs of {self._n_targets:,} columns, and at most "
                f"{MOST_VALUES:,} values are predicted. Check start, or give a shorter stimulus."
            )
        inputs = self._inputs(self.mappings, stimulus, timing, n_trs)
        each = (own.predict(values) for own, values in zip(self.mappings, inputs, strict=True))
        return sum(each, np.zeros((), np.float32)) / len(self.mappings)

    def test_side(self, split: int = 0, **heard: Any) -> FloatArray:
        """What one of `mappings` predicted for its test rows, given its test story."""
        facts = (own := self.mappings[split]).facts
        timing, rows = Timing(self.tr, facts["start"]), facts["test"]
        stimulus = self._heard(Stimulus.of(**heard))
        (inputs,) = self._inputs([own], stimulus, timing, int(facts["n_trs"]), rows)
        return own.predict(inputs, rows)

    def response(self, target: Target) -> pd.Series:
        """By the delay in seconds, the response to one unit of the features that drive it most.

        That is the first singular vector of the weights. With one feature, it is the weights.
        """
        weights = np.mean([self._weights(own, target) for own in self._of_one_layer()], axis=0)
        courses, sizes, patterns = np.linalg.svd(weights, full_matrices=False)
        course = courses[:, 0] * sizes[0]
        sign = patterns[0, 0] if weights.shape[1] == 1 else course[np.abs(course).argmax()]
        seconds = pd.Index(self.tr * np.array(self._linear(self.mappings[0]).delays), name="delay")
        return pd.Series(np.sign(sign) * course, seconds, name="response")

    def phrases(self, target: Target, corpus: str | Mapping[str, Stimulus]) -> pd.DataFrame:
        """The words of each TR of a text or of some stories, from those that drive a target most.

        ``drive`` is their predicted response, summed over the delays, in standard deviations.
        """
        weights, tables = [self._weights(own, target).sum(axis=0) for own in self.mappings], []
        stories = {"text": Stimulus.of(corpus)} if isinstance(corpus, str) else corpus
        timing = Timing(self.tr, 0)
        for story, stimulus in stories.items():
            words = (stimulus := self._heard(stimulus, with_words=True)).words
            assert words is not None
            # From its TR's centre, the Lanczos filter gives a word no share in any other TR.
            moved = self.tr * (timing.rows(words) + 0.5) - midpoints(words)
            words = words.assign(onset=words.onset + moved, offset=words.offset + moved)
            bins, stimulus = timing.bin(words), replace(stimulus, words=words, source=None)
            inputs = self._inputs(self.mappings, stimulus, timing, len(bins))
            each = [
                own.scaling("inputs").apply(values, own.facts["standardize"], None) @ summed
                for own, values, summed in zip(self.mappings, inputs, weights, strict=True)
            ]
            table = {"phrase": [*map(" ".join, bins)], "drive": np.mean(each, axis=0)}
            table |= {"story": story, "onset": self.tr * np.arange(len(bins))}
            tables.append(pd.DataFrame(table).query("phrase != ''"))
        return pd.concat(tables).sort_values("drive", ascending=False, ignore_index=True)

    @property
    def shortest(self) -> float:
        """The seconds from which a stimulus is cleaned as a story is."""
        return max(self._settings["cutoff"] or SHORTEST_STORY, 4 * self.facts["drift"] * self.tr)

    @property
    def _n_targets(self) -> int:
        return len(self.mappings[0].scaling("targets").mean)

    def _heard(self, stimulus: Stimulus, *, with_words: bool = False) -> Stimulus:
        if stimulus.words is not None or not (with_words or self._recipe.needs_words):
            return stimulus
        stimulus = stimulus.absolute()
        with chdir(self._folder):
            return transcribed(stimulus, self._settings["whisper"], self._settings["mirror"])

    def _inputs(
        self,
        mappings: Sequence[SavedMapping],
        stimulus: Stimulus,
        timing: Timing,
        n_trs: int,
        tested: IntArray | None = None,
    ) -> Iterable[FloatArray]:
        """For each mapping, the features without the slow parts that its training lacked.

        A short stimulus has no such parts, and is set against silence.
        """
        cutoff, smoothing = self._settings["cutoff"], self.facts["drift"]
        is_short = tested is None and stimulus.seconds < self.shortest
        heard = math.ceil((stimulus.seconds - timing.start) / self.tr)
        n_rows = max(n_trs, heard + LANCZOS_LOBES + 2) if is_short else n_trs
        # The control random draws its numbers by the story's name.
        run = Run("", "the stimulus" if tested is None else mappings[0].facts["story"], timing)
        stimulus, layers = stimulus.absolute(), {own.facts.get("layer") for own in mappings}
        with chdir(self._folder):
            raw = {layer: self._recipe.values(stimulus, run, n_rows, layer) for layer in layers}
        for own in mappings:
            values = raw[own.facts.get("layer")]
            if is_short:
                yield values[:n_trs] - values[-1] + own.scaling("inputs").mean
                continue
            values = without_running_mean(values, smoothing)
            if cutoff:
                terms = drift_terms(n_trs, self.tr, cutoff, self._settings["polynomial"])
                is_block = tested is not None and own.facts["trains_on_test_run"]
                values = without_drift(values, terms, tested if is_block else None)
            yield values.copy()

    def _of_one_layer(self) -> list[SavedMapping]:
        """Weights of different layers cannot be averaged, so these have the commonest."""
        layers = [own.facts.get("layer") for own in self.mappings]
        return [
            own for own in self.mappings if own.facts.get("layer") == max(layers, key=layers.count)
        ]

    def _linear(self, mapping: SavedMapping) -> Linear:
        if not isinstance(own := mapping.predictor(), Linear):
            raise InputError("Only ridge has weights to read. Choose that mapping.")
        return own

    def _weights(self, mapping: SavedMapping, target: Target) -> FloatArray:
        if isinstance(target, str) and target not in self.regions:
            named = suggest(target, self.regions) or "It has no names, so give a column's number."
            raise InputError(f"The study has no parcel or region {target!r}. {named}")
        columns = np.atleast_1d(self.regions[target] if isinstance(target, str) else target)
        mix = np.zeros(n_targets := self._n_targets, np.float32)
        if not (columns.size and 0 <= columns.min() <= columns.max() < n_targets):
            raise InputError(f"The columns are 0 to {n_targets - 1:,}, and not {target}.")
        mix[columns] = mapping.scaling("targets").spread[columns] > 0
        if not mix.any():
            raise InputError(
                f"{target!r} was left out of the fit, since it is constant or has NaN."
            )
        return self._linear(mapping).weights(mix / mix.sum())
