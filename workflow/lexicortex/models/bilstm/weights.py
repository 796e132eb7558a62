"""Weights that have a column for each voxel, and an optimiser that takes them a block at a time.

A whole-brain decoder has 166 million input weights. Held in blocks, each block's gradient is made,
used and dropped while it is in the processor's cache, and the whole gradient never exists.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.optim.adamw import adamw

from lexicortex.arrays import Columns, FloatArray, IntArray, column_blocks, refuse_nan
from lexicortex.hardware.tensors import linear

WEIGHTS_PER_BLOCK = 2**22
type Blocks = list[Tensor]
"""A matrix, cut into the same blocks of columns as the weights that it meets."""


def zeros(shapes: Sequence[Sequence[int]], device: torch.device) -> list[Tensor]:
    """Tensors in one allocation. Many middling ones would fragment the heap by over a gigabyte."""
    sizes = [math.prod(shape) for shape in shapes]
    parts = torch.zeros(sum(sizes), device=device).split(sizes)
    return [part.view(shape) for part, shape in zip(parts, shapes, strict=True)]


class BlockedWeights:
    """A matrix ``W`` that takes part in a loss only through small products.

    Each product is a leaf for autograd. After ``backward``, `gradients` takes the chain rule's
    last step: for ``P = A W'`` the gradient is ``dP' A``, and for ``G = W W'`` it is
    ``(dG + dG') W``.

    Parameters
    ----------
    bounds : array of shape (n_rows,)
        Each row starts uniform between minus and plus its bound.
    """

    def __init__(
        self, bounds: FloatArray, n_columns: int, rng: np.random.Generator, device: torch.device
    ) -> None:
        self.n_columns, self.device = n_columns, device
        self.columns = column_blocks(n_columns, WEIGHTS_PER_BLOCK // len(bounds))
        scale = torch.as_tensor(2 * bounds[:, None], dtype=torch.float32)
        self.blocks = zeros([(len(bounds), own.stop - own.start) for own in self.columns], device)
        for block in self.blocks:
            uniform = rng.random(tuple(block.shape), dtype=np.float32)
            block.copy_(torch.from_numpy(uniform).sub_(0.5).mul_(scale))
        self._terms: list[Callable[[int], Tensor]] = []
        self._gram: Tensor | None = None

    def __getstate__(self) -> dict[str, object]:
        """Pickle would save the blocks' one allocation again with each of them."""
        return vars(self) | {"blocks": [block.clone() for block in self.blocks], "_terms": []}

    def load(self, matrix: Columns, rows: IntArray | slice = slice(None)) -> Blocks:
        """Read some rows of a matrix with as many columns as ``W``, in matching blocks."""
        blocks = []
        for block in self.columns:
            values = np.array(matrix[:, block][rows], dtype=np.float32, order="C")
            refuse_nan(values, block)
            blocks.append(torch.from_numpy(values).to(self.device))
        return blocks

    def project(self, A: Blocks, rows: Tensor) -> Tensor:
        """``A[rows] @ W.T``."""
        product = sum(linear(a[rows], w) for a, w in zip(A, self.blocks, strict=True))
        return self._leaf(product, lambda outer, i: linear(outer.T, A[i][rows].T))

    def gram(self) -> Tensor:
        """``W @ W.T``, which is kept until the next step."""
        if self._gram is None:
            self._gram = sum(linear(w, w) for w in self.blocks)
        return self._leaf(self._gram, lambda outer, i: linear(outer + outer.T, self.blocks[i].T))

    def matrix(self) -> Tensor:
        """``W`` itself."""
        return self._leaf(torch.hstack(self.blocks), lambda outer, i: outer[:, self.columns[i]])

    def gradients(self) -> Iterator[Tensor]:
        """Each block's gradient in turn. A block may be changed once its own is out."""
        (first, *others), self._terms, self._gram = self._terms, [], None
        for i in range(len(self.blocks)):
            yield sum((term(i) for term in others), first(i)).contiguous()

    def _leaf(self, value: Tensor, gradient: Callable[[Tensor, int], Tensor]) -> Tensor:
        leaf = value.detach()
        if torch.is_grad_enabled():
            leaf.requires_grad_()
            self._terms.append(lambda i: gradient(leaf.grad, i))
        return leaf


class AdamW:
    """torch's fused AdamW, which here gets its gradients one after another."""

    def __init__(self, weights: Sequence[Tensor], weight_decay: float) -> None:
        self._settings = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": weight_decay}
        self._settings |= {"fused": True, "amsgrad": False, "maximize": False}
        means, squares = (zeros([w.shape for w in weights], weights[0].device) for _ in range(2))
        counts = [w.new_zeros(()) for w in weights]
        self._states = list(zip(weights, means, squares, counts, strict=True))

    def step(self, gradients: Iterable[Tensor], rate: float) -> None:
        with torch.no_grad():
            for gradient, (w, mean, square, count) in zip(gradients, self._states, strict=True):
                adamw([w], [gradient], [mean], [square], [], [count], lr=rate, **self._settings)
