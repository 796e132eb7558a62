"""Hidden states that have read the story so far."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lexicortex.features.representation import WordRepresentation, choose_layers
from lexicortex.features.stored import StoryFeatures

if TYPE_CHECKING:
    from lexicortex.features.language_model import LanguageModel


@dataclass(frozen=True)
class StatesInContext(WordRepresentation):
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
        return model.at_words(states, text, chosen)

    def check(self, model: LanguageModel) -> None:
        model.check_states(with_layers=True)
        self._layers(model)

    @property
    def passes(self) -> float:
        return (self.context or 64) / (self.future + 1)

    def _layers(self, model: LanguageModel) -> list[int]:
        return choose_layers(self.layers, model.depth, "in_context", model.folder)
