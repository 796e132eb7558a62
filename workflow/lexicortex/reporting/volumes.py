"""Each voxel's scores as NIfTI volumes."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from lexicortex.datasets.grid import Grid
from lexicortex.evaluation.fits import read_fit
from lexicortex.evaluation.responses import Responses
from lexicortex.evaluation.scores import voxel_scores


def write_volumes(
    folder: Path, grid: Grid, cells: Iterable[Sequence[Path]], responses: Responses
) -> Iterator[Path]:
    """Write a subject's reliability, and each cell's metrics, and give each file's path.

    A cell has a fit file for each seed.
    """
    mark = "simulated " if responses.simulated else ""
    story = responses.test_story
    for name in ("ev", "ceiling") if responses.n_repeats[story] > 1 else ():
        grid.save(responses.statistic(story, name), path := folder / f"{name}.nii.gz", mark + name)
        yield path
    for cell in cells:
        fits = [read_fit(path) for path in cell]
        labels = fits[0].labels
        own = folder.joinpath(*(labels[key] for key in ("mapping", "protocol", "model")))
        for metric, values in voxel_scores(fits).items():
            if metric != "ev":
                path = own / f"{labels['representation']}-{metric}.nii.gz"
                grid.save(values, path, f"{mark}{metric}, {labels['protocol']}")
                yield path
