"""Lay the simulated voxels over a real cortex."""

from lexicortex.anatomy.simulation import simulate_grid
from lexicortex.datasets.anatomy import AnatomyFiles
from lexicortex.jobs import start_job

job = start_job(globals())
simulate_grid(AnatomyFiles(**job.params.files), job.params.voxels)
