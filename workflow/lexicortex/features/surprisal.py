"""How unexpected each word is to a causal model, and how unsure the model was before it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lexicortex.features.representation import WordRepresentation
from lexicortex.features.stored import StoryFeatures

if TYPE_CHECKING:
    from lexicortex.features.language_model import LanguageModel


class Surprisal(WordRepresentation):
    """`lexicortex.features.context.Reader.word_surprisal` defines its two columns."""

    name = "surprisal"
    width = 2

    def check(self, model: LanguageModel) -> None:
        model.check_states()
        model.check_predicts()

    def extract(self, model: LanguageModel, text: Sequence[str]) -> StoryFeatures:
        from lexicortex.features.context import Reader  # brings torch

        return model.at_words(Reader(model.predictor, model.tokenizer).word_surprisal(text), text)
