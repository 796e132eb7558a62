"""A simulated run on the 2 mm MNI grid, averaged into 400 parcels, beside nilearn's masker."""

import tempfile
from contextlib import chdir

import nibabel
import numpy as np
from nilearn.maskers import NiftiLabelsMasker

from lexicortex.datasets.recordings import open_recording
from timing import fastest, report

SHAPE, N_TRS, N_PARCELS = (91, 109, 91), 300, 400


def simulate():
    rng, places = np.random.default_rng(0), np.indices(SHAPE).T / np.array(SHAPE) - 0.5
    radius = np.linalg.norm(places, axis=-1).T
    labels = np.zeros(SHAPE, np.int16)
    cortex = (radius > 0.31) & (radius < 0.4)
    labels[cortex] = 1 + np.arange(cortex.sum()) * N_PARCELS // cortex.sum()
    run = np.zeros((*SHAPE, N_TRS), np.float32, order="F")
    run[radius < 0.4] = rng.normal(900, 9, ((radius < 0.4).sum(), N_TRS))
    for name, values in {"atlas.nii.gz": labels, "run.nii.gz": run, "run.nii": run}.items():
        nibabel.save(nibabel.Nifti1Image(values, np.diag([2.0, 2, 2, 1])), name)


def race(name):
    def ours():
        with open_recording(name, atlas=["atlas.nii.gz"]) as recording:
            return recording.read(slice(None))[0]

    masker = NiftiLabelsMasker("atlas.nii.gz", standardize=None, reports=False)
    our_time, means = fastest(ours, 2)
    peer_time, expected = fastest(lambda: masker.fit_transform(name), 2)
    note = f"They differ by at most {np.abs(means / expected - 1).max():.0e} of each value."
    report(f"{N_PARCELS} parcels from {name}", our_time, peer_time, 5, note)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        simulate()
        race("run.nii")
        race("run.nii.gz")
