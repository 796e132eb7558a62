"""The paper's bidirectional LSTM. It is the only mapping that imports torch, when it is fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from lexicortex.arrays import Columns, FloatArray, Fold, Rows
from lexicortex.hardware import needs
from lexicortex.models.bilstm.windows import batches, sliding_windows
from lexicortex.models.mapping import BaseMapping, Training

if TYPE_CHECKING:
    from lexicortex.protocols.protocol import Protocol
    from lexicortex.settings import StudySettings

SIZES = ("hidden_size", "layers", "head_size", "window", "stride", "batch_size")
"""The settings that a prediction depends on."""


@dataclass(eq=False, kw_only=True)
class BiLSTM(BaseMapping):
    """Predict each TR from the windows that hold it. The defaults are the paper's.

    Both matrices should be z-scored. Of several folds, the last is the one that validates.
    config/README.md describes the settings under ``bilstm``. Besides those, ``keep`` chooses
    between the weights of the epoch with the least validation loss and those of the last one.
    """

    name = "bilstm"
    label, heading = "the BiLSTM", "BiLSTM"
    tables = {"encoding": 5, "decoding": 7}
    has_curves = always_on_gpu = True

    hidden_size: int = 256
    layers: int = 2
    head_size: int = 256
    dropout: float = 0.1
    window: int = 32
    stride: int = 8
    batch_size: int = 64
    learning_rate: float = 1e-3
    weight_decay: float = 1e-4
    epochs: int = 150
    patience: int = 15
    keep: Literal["best", "last"] = "best"
    seed: int = 0

    @classmethod
    def for_study(
        cls, study: StudySettings, protocol: type[Protocol], direction: str
    ) -> list[Training]:
        own = study.bilstm.model_dump(exclude={"seeds", "validation"})
        # The paper's scores arise only from a network that goes on to memorise the story.
        own["keep"] = "last" if protocol.as_published else "best"
        return [
            Training(cls(**own, seed=seed), seed, validation=study.bilstm.validation)
            for seed in study.bilstm.seeds
        ]

    def needs(self, n_rows: int, n_inputs: int, n_targets: int, n_fits: int) -> needs.Needs:
        return needs.bilstm(n_rows, n_inputs, n_targets, n_fits * self.epochs, self.hidden_size)

    def threads(self, cores: int, *, spans_stories: bool) -> int:
        """Small networks run side by side. Large ones take more cores, so fewer run at once."""
        return 8 if self.hidden_size > 64 else 1

    def learned(self) -> dict[str, NDArray[Any]]:
        """Each epoch's mean squared errors, and the epoch whose weights were kept, from 1."""
        training, validation = np.transpose(self._losses)
        return {
            "training_loss": training,
            "validation_loss": validation,
            "epoch_kept": np.array(self._kept),
            "validation_r2": 1 - validation.min(),
        }

    def state(self) -> dict[str, NDArray[Any]]:
        return {name: np.array(getattr(self, name)) for name in SIZES} | self._network.state()

    @classmethod
    def from_state(cls, state: Mapping[str, NDArray[Any]]) -> Self:
        from lexicortex.models.bilstm.training import new_network

        own = cls(**{name: state[name].item() for name in SIZES})
        own._network = new_network(own, state["entry"].shape[1], state["exit"].shape[1])
        own._network.load_state(state)
        own.n_features_in_, own._is_vector = state["entry"].shape[1], False
        return own

    def saved_size(self, n_rows: int, n_inputs: int, n_targets: int) -> int:
        hidden = self.hidden_size
        inner = 24 * hidden**2 * self.layers + 2 * hidden * self.head_size
        return 4 * (8 * hidden * n_inputs + inner + (self.head_size + 1) * n_targets)

    def _fit(self, X: Columns, Y: Columns, rows: Rows, folds: Sequence[Fold]) -> None:
        from lexicortex.models.bilstm.training import train

        self._network, self._losses, self._kept = train(self, X, Y, rows, folds[-1])

    def _predict(self, X: Columns, rows: Rows) -> FloatArray:
        """From the chosen rows alone."""
        windows = sliding_windows(rows, self.window, self.stride)
        inputs = self._network.entry.load(X, rows.index)
        return self._network.predict(inputs, batches(windows, self.batch_size))
