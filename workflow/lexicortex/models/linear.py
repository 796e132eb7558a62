"""What is kept of any fitted ridge: its weights, as the product of as few numbers as will do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count, pairwise, takewhile
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lexicortex.arrays import Columns, FloatArray, IntArray, Rows
from lexicortex.models.delays import delay


class Term(NamedTuple):
    """Some targets, and matrices whose product has the shape (n_delays × n_inputs, n_chosen)."""

    targets: IntArray
    factors: Sequence[FloatArray]

    @classmethod
    def smallest(cls, targets: IntArray, left: FloatArray, right: FloatArray) -> Self:
        left, right = (own.astype(np.float32, copy=False) for own in (left, right))
        is_low_rank = left.size + right.size < len(left) * right.shape[1]
        return cls(targets, [left, right] if is_low_rank else [left @ right])


def linear_size(n_rows: int, n_inputs: int, n_targets: int, n_terms: int = 1) -> int:
    """The most bytes of a `Linear`. ``n_inputs`` counts every delay."""
    return 4 * min(n_inputs * n_targets, min(n_rows, n_inputs) * (n_terms * n_inputs + n_targets))


@dataclass(frozen=True)
class Linear:
    """Each band of the inputs is projected on its ``axes``, if it has any; and all are delayed."""

    delays: Sequence[int]
    widths: Sequence[int]
    axes: Sequence[FloatArray | None]
    terms: Sequence[Term]

    @property
    def n_targets(self) -> int:
        return sum(len(term.targets) for term in self.terms)

    def predict(self, X: Columns, rows: Rows) -> FloatArray:
        bands = project_bands(split_bands(X, self.widths), self.axes)
        design = delay(np.hstack(bands), rows, self.delays)
        predicted = np.empty((len(design), self.n_targets), np.float32)
        for targets, factors in self.terms:
            predicted[:, targets] = reduce(np.matmul, factors, design)
        return predicted

    def weights(self, mix: FloatArray) -> FloatArray:
        """Those of a weighted sum of the targets, in the shape (n_delays, n_inputs)."""
        each = (reduce(lambda v, m: m @ v, own[::-1], mix[targets]) for targets, own in self.terms)
        reduced = np.sum([*each], axis=0).reshape(len(self.delays), -1)
        pairs = list(zip(self.widths, self.axes, strict=True))
        edges = np.cumsum([width if axes is None else axes.shape[1] for width, axes in pairs])
        bands = zip(np.split(reduced, edges[:-1], axis=1), self.axes, strict=True)
        return np.hstack([band if axes is None else band @ axes.T for band, axes in bands])

    def state(self) -> dict[str, NDArray[Any]]:
        state = {"delays": np.array(self.delays), "widths": np.array(self.widths)}
        state |= {f"axes{n}": own for n, own in enumerate(self.axes) if own is not None}
        for n, (targets, factors) in enumerate(self.terms):
            state |= {f"targets{n}": targets, **dict(zip((f"left{n}", f"right{n}"), factors))}  # noqa: B905
        return state

    @classmethod
    def from_state(cls, state: Mapping[str, NDArray[Any]]) -> Self:
        terms = [
            Term(state[f"targets{n}"], [state[k] for k in (f"left{n}", f"right{n}") if k in state])
            for n in takewhile(lambda n: f"targets{n}" in state, count())
        ]
        axes = [state.get(f"axes{n}") for n in range(len(state["widths"]))]
        return cls(state["delays"].tolist(), state["widths"].tolist(), axes, terms)


def split_bands(X: Columns, widths: Sequence[int]) -> list[FloatArray]:
    return [X[:, start:stop] for start, stop in pairwise(np.cumsum([0, *widths]))]


def project_bands(
    bands: Sequence[FloatArray], axes: Sequence[FloatArray | None]
) -> list[FloatArray]:
    return [band if own is None else band @ own for band, own in zip(bands, axes, strict=True)]
