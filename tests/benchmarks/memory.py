"""Time and peak memory of the workflow's jobs on one full-size simulated subject.

With 25 training stories this needs 11 GB in the temporary folder.
"""

import multiprocessing
import resource
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np

from fakes import demo_words
from running import snakemake
from timing import fastest

BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


def peak_of_run(folder, config, target):
    snakemake(folder, config, target)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * BYTES_PER_UNIT / 1e9


def measure(folder, config, name):
    """Make one result file, from a new process so that the peak is this run's alone."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        arguments = (folder, config, f"results/full/{name}")
        seconds, peak = fastest(lambda: pool.apply(peak_of_run, arguments))
    print(f"  {name}: {seconds:.1f} s with Snakemake's start, {peak:.2f} GB", flush=True)


def full_size_study(folder, n_training, protocols):
    """A test story of 291 TRs with ten repeats, and training stories of 9,103 TRs in all."""
    rng, vocabulary = np.random.default_rng(0), demo_words().word
    lengths = {f"story{i}": 364 + (i < 3) for i in range(n_training)} | {"test": 291}
    for story, n_trs in lengths.items():
        onsets = np.arange(0, 10 + 2 * n_trs, 1 / 3)
        rows = [f"{rng.choice(vocabulary)},{t:.2f},{t + 0.4:.2f}\n" for t in onsets]
        (folder / f"{story}.csv").write_text("".join(["word,onset,offset\n", *rows]))
    dataset = {"source": "simulated", "subjects": ["SIM"], "stories": list(lengths)}
    dataset |= {"words": "{story}.csv", "simulation": {"voxels": 81_126}}
    return {"name": "full", "dataset": dataset, "models": [], "protocols": protocols}


def measure_fits(n_training, protocols, mappings):
    print(f"81,126 simulated voxels, 768 features, {n_training} training stories", flush=True)
    with tempfile.TemporaryDirectory() as name:
        config = full_size_study(folder := Path(name), n_training, protocols)
        config["mappings"] = mappings
        snakemake(folder, config, "results/full/data.tsv")
        measure(folder, config, "responses/SIM.h5")
        for mapping, protocol, direction in product(mappings, protocols, ("encoding", "decoding")):
            name = f"{direction}-{protocol}-all{'-seed0' * (mapping == 'bilstm')}.h5"
            measure(folder, config, f"fits/{mapping}/SIM/random/control/{name}")


if __name__ == "__main__":
    measure_fits(0, ["repeat_split"], ["ridge", "bilstm"])
    measure_fits(25, ["heldout_story"], ["ridge"])
