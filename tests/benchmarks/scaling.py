"""Each rule's time and peak memory as the story and the brain grow, on simulated subjects.

Nothing was tuned to features of 128 or 4,096 dimensions, to five repeats, or to 500 voxels.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from fakes import demo_words
from running import snakemake

SIZES = {
    "small": (291, 500),
    "tenth": (291, 8_113),
    "paper": (291, 81_126),
    "long": (2_910, 8_113),
}
# Python runs this at the start of each job.
METER = """
import atexit, os, resource, sys, time

def record(began=time.perf_counter()):
    if job := getattr(sys.modules["__main__"], "snakemake", None):
        if hasattr(job, "rule"):
            labels = map(job.wildcards.get, "mapping model representation direction voxels".split())
            name = " ".join([job.rule, *(own for own in labels if own not in (None, "own", "all"))])
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
            with open("meter.csv", "a") as file:
                print(name, time.perf_counter() - began, peak, sep=",", file=file)

atexit.register(record)
"""


def measure(folder, n_trs, n_voxels):
    rng, onsets = np.random.default_rng(0), np.arange(0, 10 + 2 * n_trs, 1 / 3)
    words = {"word": rng.choice(demo_words().word, len(onsets)), "onset": onsets}
    pd.DataFrame(words | {"offset": onsets + 0.4}).to_csv(folder / "story.csv")
    np.save(folder / "4096.npy", rng.standard_normal((n_trs, 4096), np.float32))
    (folder / "sitecustomize.py").write_text(METER)
    dataset = {"source": "simulated", "subjects": "SIM", "stories": "story", "words": "story.csv"}
    config = {
        "name": "size",
        "dataset": dataset | {"simulation": {"voxels": n_voxels, "repeats": 5}},
        "models": "albert/albert-base-v2",
        "features": {"wide": "4096.npy"},
        "representations": "ie",
        "controls": [],
        "mappings": ["ridge", "bilstm"],
        "bilstm": {"epochs": 2},
    }
    snakemake(folder, config, "--cores=1", PYTHONPATH=folder)
    jobs = pd.read_csv(folder / "meter.csv", names=["job", "seconds", "gb"]).groupby("job").max()
    return jobs.apply(lambda own: f"{own.seconds:.1f} s, {own.gb:.2f} GB", axis=1)


if __name__ == "__main__":
    columns = {}
    for size in sys.argv[1:] or SIZES:
        with tempfile.TemporaryDirectory() as name:
            columns["{:,} x {:,}".format(*SIZES[size])] = measure(Path(name), *SIZES[size])
    print(pd.DataFrame(columns).to_string())
