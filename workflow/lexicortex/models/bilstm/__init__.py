"""The paper's bidirectional LSTM. It is the only mapping that imports torch, when it is fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from lexicortex.arrays import BLOCK_VALUES, Columns, FloatArray, Fold, Rows, column_blocks
from lexicortex.arrays.sharing import unshared
from lexicortex.hardware import needs
from lexicortex.models.bilstm.windows import batches, sliding_windows
from lexicortex.models.components import principal_axes
from lexicortex.models.linear import Linear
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
    With a ridge as ``start``, the network starts from its prediction, and learns what that leaves.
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
    components: int | None = None
    start: BaseMapping | None = None

    @classmethod
    def for_study(
        cls, study: StudySettings, protocol: type[Protocol], direction: str
    ) -> list[Training]:
        own = study.bilstm.model_dump(exclude={"seeds", "validation", "preset"})
        # The paper's scores arise only from a network that goes on to memorise the story.
        own["keep"] = "last" if protocol.as_published else "best"
        ridge = study.trainings("ridge", protocol.name, direction)[0].mapping
        own["start"] = ridge if own["start"] == "ridge" else None
        return [
            Training(cls(**own, seed=seed), seed, validation=study.bilstm.validation)
            for seed in study.bilstm.seeds
        ]

    def needs(self, n_rows: int, n_inputs: int, n_targets: int, n_fits: int) -> needs.Needs:
        own = needs.bilstm(n_rows, n_inputs, n_targets, n_fits * self.epochs, self.hidden_size)
        if not (self.start or self.components):
            return own
        linear = self.start.needs if self.start else super().needs
        more = linear(n_rows, n_inputs, n_targets, 2 * n_fits)
        return needs.Needs(own.mem_mb + more.mem_mb, own.minutes + more.minutes)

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
        state = {name: np.array(getattr(self, name)) for name in SIZES} | self._network.state()
        state |= {} if self._axes is None else {"axes": self._axes}
        start = self._start.state() if self._start else {}
        return state | {f"ridge_{name}": own for name, own in start.items()}

    @classmethod
    def from_state(cls, state: Mapping[str, NDArray[Any]]) -> Self:
        from lexicortex.models.bilstm.training import new_network

        own = cls(**{name: state[name].item() for name in SIZES})
        own._network = new_network(own, state["entry"].shape[1], state["exit"].shape[1])
        own._network.load_state(state)
        start = {k.removeprefix("ridge_"): v for k, v in state.items() if k.startswith("ridge_")}
        own._axes, own._start = state.get("axes"), Linear.from_state(start) if start else None
        own.n_features_in_, own._is_vector = len(state.get("axes", state["entry"].T)), False
        return own

    def saved_size(self, n_rows: int, n_inputs: int, n_targets: int) -> int:
        hidden = self.hidden_size
        inner = 24 * hidden**2 * self.layers + 2 * hidden * self.head_size
        n_read = min(self.components or n_inputs, n_inputs)
        entry = 8 * hidden * n_read + n_inputs * n_read * (n_read < n_inputs)
        start = self.start.saved_size(n_rows, n_inputs, n_targets) if self.start else 0
        return start + 4 * (entry + inner + (self.head_size + 1) * n_targets)

    def _fit(self, X: Columns, Y: Columns, rows: Rows, folds: Sequence[Fold]) -> None:
        from lexicortex.models.bilstm.training import train

        self._start: Linear | None = None
        if self.start:
            # The rows that choose the epoch must be as new to ridge as the test side will be.
            part = Rows(rows.index[trained := folds[-1][0]], rows.runs)
            X, left = unshared(X), np.array(Y[:, :], np.float32)
            self._start = Linear.from_state(replace(self.start).fit(X, left, rows).state())
            left -= replace(self.start).fit(X, left[trained], part).predict(X, rows)
            Y = left
        self._axes = principal_axes(X, rows.index, self.components)
        if self._axes is not None:  # the components get a mean variance of 1
            components = _project(X, self._axes)
            spread = components[rows.index].std() or 1
            X, self._axes = components / spread, self._axes / spread
        self._network, self._losses, self._kept = train(self, X, Y, rows, folds[-1])

    def _predict(self, X: Columns, rows: Rows) -> FloatArray:
        """The network reads the chosen rows alone."""
        windows = sliding_windows(rows, self.window, self.stride)
        read = X if self._axes is None else _project(X, self._axes)
        inputs = self._network.entry.load(read, rows.index)
        predicted = self._network.predict(inputs, batches(windows, self.batch_size))
        return predicted + self._start.predict(X, rows) if self._start else predicted


def _project(X: Columns, axes: FloatArray) -> FloatArray:
    blocks = column_blocks(X.shape[1], BLOCK_VALUES // X.shape[0])
    return reduce(np.add, (X[:, own] @ axes[own] for own in blocks))
