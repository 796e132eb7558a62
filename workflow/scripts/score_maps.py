"""Draw one figure of encoding scores across the brain."""

from lexicortex.jobs import start_job
from lexicortex.reporting.maps import Mapper

job = start_job(globals())
mapper = Mapper(**job.params.mapper)
kinds = {"difference": mapper.differences, "partition": mapper.partitions}
draw = kinds.get(job.wildcards.figure.split("_")[0], mapper.scores)
draw(job.output[0].removesuffix(".png"), job.params.cells)
