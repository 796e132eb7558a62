"""Hidden states that have read the story so far. They lie at words, and not on a grid of TRs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.errors import InputError
from lexicortex.features.representation import Representation
from lexicortex.features.stored import StoryFeatures
from lexicortex.stimulus.timing import LANCZOS_LOBES, Timing, midpoints, resample

if TYPE_CHECKING:
    import h5py
    import pandas as pd

    from lexicortex.features.language_model import LanguageModel


@dataclass(frozen=True)
class StatesInContext(Representation):
    """Some layers side by side, or else that at two thirds of the depth.

    `lexicortex.features.context.Reader.word_states` describes the other settings.
    """

    name = "in_context"

    layers: Sequence[int | str] = ()
    context: int | None = None
    future: int = 0
    pooling: str = "last"
    resampling: str = "lanczos"

    def extract(self, model: LanguageModel, text: Sequence[str]) -> StoryFeatures:
        from lexicortex.features.context import Reader  # brings torch

        chosen = self._layers(model)
        states = Reader(model.network, model.tokenizer).word_states(
            text, chosen, context=self.context, future=self.future, pooling=self.pooling
        )
        with_silence = np.vstack([states, np.zeros_like(states[:1])])
        return model.features(with_silence, [[word] for word in text], chosen)

    def check(self, model: LanguageModel) -> None:
        model.check_states(with_layers=True)
        self._layers(model)

    def text(self, words: pd.DataFrame, timing: Timing) -> list[Any]:
        return list(words.word)

    def stimulus(self, words: pd.DataFrame, timing: Timing) -> list[Any]:
        return [[*pair] for pair in zip(words.word, timing.positions(words).tolist(), strict=True)]

    def write(
        self, group: h5py.Group, features: StoryFeatures, words: pd.DataFrame, timing: Timing
    ) -> None:
        self.resampled(features, timing.positions(words)).write(group)
        group.update(start=timing.start, word_values=features.values, word_times=midpoints(words))
        group["word_values"].attrs["resampling"] = self.resampling

    def resampled(self, features: StoryFeatures, positions: FloatArray) -> StoryFeatures:
        """From a row for each word to one for each TR, as far as the filter goes past the last."""
        n_trs = int(positions.max()) + LANCZOS_LOBES + 1
        values = resample(positions, features.values, n_trs, self.resampling).astype(np.float32)
        counts = resample(positions, 1.0 * features.n_tokens[:, None], n_trs, "sum")
        return replace(features, values=values, n_tokens=counts[:, 0].astype(int))

    @property
    def passes(self) -> float:
        return (self.context or 64) / (self.future + 1)

    def _layers(self, model: LanguageModel) -> list[int]:
        depth = model.depth
        if "all" in self.layers:
            return list(range(depth + 1))
        chosen = sorted(map(int, self.layers)) or [round(depth * 2 / 3)]
        if not 0 <= chosen[0] <= chosen[-1] <= depth:
            raise InputError(f"in_context: {model.folder} has layers 0 to {depth}, not {chosen}.")
        return chosen
