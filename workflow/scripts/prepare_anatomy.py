"""Find where one subject's voxels lie: in the volume, in regions, and on a flatmap or slices."""

from lexicortex.anatomy.preparation import prepare_anatomy
from lexicortex.datasets.anatomy import AnatomyFiles
from lexicortex.jobs import start_job

job = start_job(globals())
prepare_anatomy(AnatomyFiles(**job.params.files)).write(job.output[0])
