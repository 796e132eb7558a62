"""Run one job of a study's plan, and show the cause if it fails. Its log has the traceback."""

import gc
import logging
import sys

from lexicortex.errors import InputError

logging.captureWarnings(True)
try:
    globals()["snakemake"].params.job.execute()
except InputError as error:
    sys.exit(f"\n{error}\n")
except Exception as error:
    sys.exit(f"\n{type(error).__name__}: {error}\n")
# Collecting torch's modules would add half a second to the end of each short job.
gc.freeze()
