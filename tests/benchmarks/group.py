"""300 simulated subjects, from their files to the group's table, beside a loop over himalaya.

The loop cleans, fits the same splits and folds, and runs a t-test. It keeps nothing, and gives no
subject an interval or a p-value, no ISC, and no check of the data.
"""

import os
import sys
import tempfile
from contextlib import chdir
from itertools import product
from pathlib import Path

import numpy as np
from himalaya.backend import set_backend
from himalaya.kernel_ridge import KernelRidgeCV
from himalaya.ridge import RidgeCV
from scipy.stats import ttest_1samp

from fake_group import TR, write_group
from fakes import lagged, smooth
from lexicortex import Study
from lexicortex.datasets.cleaning import drift_terms
from lexicortex.protocols.heldout_time import HeldOutTime
from running import snakemake
from timing import fastest, report

N_TRS, N_PARCELS, WIDTHS = 300, 400, {"wide": 768, "middle": 128}
N_SUBJECTS = int(sys.argv[1]) if sys.argv[1:] else 300
ALPHAS, SPLITS = np.logspace(1, 7, 13), HeldOutTime(test_story="tale").split({"tale": N_TRS})


def simulate(folder, n_subjects):
    config = write_group(folder, 0, n_subjects, n_trs=N_TRS, n_parcels=N_PARCELS, effect=0.3)
    for name, width in WIDTHS.items():
        np.save(folder / f"{name}.npy", smooth(np.random.default_rng(width), N_TRS, width))
    return config | {"features": {"own": "tale.npy"} | {name: f"{name}.npy" for name in WIDTHS}}


def prepared(values, split):
    drift, test = drift_terms(N_TRS, TR, 128), split.test.index
    rest = np.delete(np.arange(N_TRS), test)
    cleaned = values - drift @ np.linalg.lstsq(drift, values)[0]
    cleaned[rest] = values[rest] - drift[rest] @ np.linalg.lstsq(drift[rest], values[rest])[0]
    train = cleaned[split.train.index]
    return ((cleaned - train.mean(0)) / train.std(0)).astype(np.float32)


def loop(n_subjects, backend, n_alphas):
    set_backend(backend)
    designs = {
        name: [lagged(prepared(np.load(f"{file}.npy"), split), [1, 2, 3, 4]) for split in SPLITS]
        for name, file in {"own": "tale", **{name: name for name in WIDTHS}}.items()
    }
    kernels = {name: [X @ X.T for X in own] for name, own in designs.items()}
    r = {name: np.zeros((n_subjects, N_PARCELS)) for name in designs}
    for subject, (number, split) in product(range(n_subjects), enumerate(SPLITS)):
        Y = prepared(np.load(f"s{subject + 1}-tale.npy"), split)
        train, test = split.train.index, split.test.index
        for name, own in designs.items():
            options = {
                "alphas": ALPHAS,
                "cv": split.folds,
                "solver_params": {"n_alphas_batch": n_alphas},
            }
            X, model = own[number], RidgeCV(**options)
            if X.shape[1] > len(train):
                X, model = (
                    kernels[name][number][:, train],
                    KernelRidgeCV(kernel="precomputed", **options),
                )
            p, y = (
                own - own.mean(0)
                for own in (np.asarray(model.fit(X[train], Y[train]).predict(X[test])), Y[test])
            )
            r[name][subject] += (
                (p * y).sum(0) / np.sqrt((p * p).sum(0) * (y * y).sum(0)) / len(SPLITS)
            )
    return {name: (own.mean(), ttest_1samp(own, 0).pvalue) for name, own in r.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, chdir(name):
        for n_subjects in (N_SUBJECTS // 4, N_SUBJECTS):
            config = simulate(folder := Path(name, str(n_subjects)), n_subjects)
            with chdir(folder):
                planning, _ = fastest(lambda: Study(config).plan().due())  # noqa: B023
            cores = f"--cores={os.process_cpu_count()}"
            ours, _ = fastest(lambda: snakemake(folder, config, "group_scores", cores))  # noqa: B023
            print(
                f"{n_subjects} subjects: {planning:.1f} s to plan, {ours:.1f} s in all", flush=True
            )
            if n_subjects < N_SUBJECTS:
                again = Study(config | {"name": "library"}, folder)
                library, _ = fastest(lambda: again.run("group_scores"))  # noqa: B023
                print(f"  and {library:.1f} s by Study.run", flush=True)
        means = Study(config, folder).group().query("metric == 'r' and region == 'all'")
        with chdir(folder):
            settings = product(["numpy", "torch"], [1, 13])
            best = min(settings, key=lambda own: fastest(lambda: loop(2, *own), 2)[0])
            peer, expected = fastest(lambda: loop(N_SUBJECTS, *best))
    difference = max(abs(row.value - expected[row.model][0]) for row in means.itertuples())
    note = f"himalaya at {best}. r differs by {difference:.0e}."
    report(f"A group of {N_SUBJECTS}", ours, peer, 10, note)
