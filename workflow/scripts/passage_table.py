"""Write examples of the segments that a decoder identifies well and badly."""

from lexicortex.evaluation.fits import read_fit
from lexicortex.jobs import start_job
from lexicortex.reporting.passages import passage_table
from lexicortex.stimulus import Timing, read_words

job = start_job(globals())
bins = {
    subject: Timing(**timing).bin(read_words(words))
    for subject, (words, timing) in job.params.heard.items()
}
table = passage_table([read_fit(path) for path in job.params.order], bins, job.params.segment)
table.save(job.output[0].removesuffix(".tsv"))
