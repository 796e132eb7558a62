"""Draw one figure of encoding scores across the brain."""

from lexicortex.jobs import start_job
from lexicortex.reporting.maps import Mapper

job = start_job(globals())
mapper = Mapper(**job.params.mapper)
draw = mapper.differences if job.wildcards.figure.startswith("difference") else mapper.scores
draw(job.output[0].removesuffix(".png"), job.params.cells)
