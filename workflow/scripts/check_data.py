"""Check that the words and the scans belong together, and list their sizes."""

from lexicortex.anatomy.stored import Anatomy
from lexicortex.evaluation.checks import check_data
from lexicortex.evaluation.protocols import Design
from lexicortex.jobs import start_job
from lexicortex.stimulus import Timing
from lexicortex.tsv import write_tsv

job = start_job(globals())
params = job.params
designs = [(protocol, Design(**design)) for protocol, design in params.designs]
timing = Timing(**params.timing)
masks = {
    s: (mask, len(Anatomy.read(path).grid.voxels)) for s, (mask, path) in params.anatomy.items()
}
sizes = check_data(params.words, params.responses, params.checksums, timing, designs, masks)
write_tsv(sizes, job.output[0])
