"""How ridge's predictions for unseen images differ from the true codes."""

import numpy as np

from lexicortex.arrays import FloatArray, IntArray, unit_rows

SHRINKAGE = 0.01
"""Added to each covariance, as a share of its mean variance: codes are nearly low in rank."""


class PredictionErrors:
    """Each left-out prediction, as a linear function of its image's code plus an error.

    Both arguments have the shape (n_images, n_dimensions).
    """

    def __init__(self, targets: FloatArray, left_out: FloatArray) -> None:
        mixing = np.linalg.solve(_shrunk_gram(targets), targets.T @ left_out)
        self.expected = targets @ mixing.astype(np.float32)
        self.errors = left_out - self.expected

    def draw(self, images: IntArray, rng: np.random.Generator) -> FloatArray:
        """A prediction that each image might have had: with the error of a random image."""
        return self.expected[images] + self.errors[rng.integers(len(self.errors), size=len(images))]

    def keys(self) -> FloatArray:
        """Rows whose products with a prediction rank the images by nearness to it.

        Nearness is the cosine with an image's expected prediction once the errors are whitened,
        so that the directions which fMRI predicts well count the most.
        """
        variances, axes = np.linalg.eigh(_shrunk_gram(self.errors))
        whitening = axes / np.sqrt(variances)
        return (unit_rows(self.expected @ whitening) @ whitening.T).astype(np.float32)


def _shrunk_gram(values: FloatArray) -> FloatArray:
    gram = values.T.astype(np.float64) @ values
    return gram + (SHRINKAGE * gram.diagonal().mean() or 1) * np.eye(len(gram))
