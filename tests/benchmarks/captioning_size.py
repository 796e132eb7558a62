"""Time and peak memory of each heavy captioning step at NSD's size: 30,000 trials, 15,724 voxels.

The betas and embeddings are random numbers, and the captions random words with COCO's lengths.
One session's file stands for all forty, and each network trains for one epoch. This needs 3 GB in
the temporary folder. Name steps as arguments to run those alone.
"""

import multiprocessing
import resource
import sys
import tempfile
from pathlib import Path

import nibabel
import numpy as np
import pandas as pd

from lexicortex.captioning.data.averaging import average_trials
from lexicortex.captioning.data.image_sets import ImageSet
from lexicortex.captioning.data.nsd import TRIALS, read_session
from lexicortex.captioning.data.simulation import AFFINE, write_session
from lexicortex.captioning.models.ridge_encoder import fit_ridge
from lexicortex.datasets.grid import read_mask
from lexicortex.settings.captioning import Captioning
from memory import BYTES_PER_UNIT
from timing import fastest, report

SHAPE, N_VOXELS, N_WORDS, N_DIMENSIONS = (81, 104, 83), 15_724, 3000, 384
SIZES = {"train": 8100, "validation": 900, "test": 1000}
rng = np.random.default_rng(0)


def write_files(folder):
    """The mask is scattered through the back third of the volume, as visual cortex is."""
    mask = np.zeros(SHAPE, np.int16)
    region = mask[10:70, 5:40, 15:60]
    region.flat[rng.choice(region.size, N_VOXELS, replace=False)] = 1
    nibabel.save(nibabel.Nifti1Image(mask, AFFINE), folder / "mask.nii.gz")
    write_session(folder / "betas.hdf5", rng.standard_normal((TRIALS, N_VOXELS)), mask > 0)


def random_side(name):
    n_images, chances = SIZES[name], 1 / np.arange(1, N_WORDS + 1)
    lengths = 7 + rng.geometric(0.28, 5 * n_images)
    words = rng.choice(N_WORDS, lengths.sum(), p=chances / chances.sum()).astype(str)
    texts = [" ".join(own) for own in np.split(words, lengths.cumsum()[:-1])]
    return ImageSet(
        list(map(str, range(n_images))),
        rng.standard_normal((n_images, N_VOXELS), np.float32),
        [texts[start : start + 5] for start in range(0, len(texts), 5)],
        rng.standard_normal((len(texts), N_DIMENSIONS), np.float32),
    )


def responses(folder):
    images = np.arange(10_000).astype(str)
    captions = pd.DataFrame(
        {"image": images, "split": np.repeat(list(SIZES), list(SIZES.values()))}
    )
    trials = pd.DataFrame({"image": rng.permutation(np.repeat(images, 3))})
    files = {"mask": str(folder / "mask.nii.gz"), "betas": [str(folder / "betas.hdf5")] * 40}
    output = folder / "responses.h5"
    seconds, _ = fastest(lambda: average_trials(output, files, trials, captions.assign(caption="")))
    print(f"Read, z-score and average 40 HDF5 sessions: {seconds:.1f} s")


def nifti(folder):
    """A brain fills a third of the volume, and its betas hardly compress."""
    path, grid = folder / "betas.nii.gz", read_mask(folder / "mask.nii.gz", "nilearn")

    def write():
        volume = np.zeros((*SHAPE, TRIALS), np.int16, order="F")
        volume[10:70, 5:85, 15:65] = rng.integers(-900, 900, (60, 80, 50, 1), np.int16)
        nibabel.save(nibabel.Nifti1Image(volume, AFFINE), path)

    in_new_process(write)
    print(f"Read one NIfTI session: {fastest(lambda: read_session(str(path), grid))[0]:.1f} s")


def ridge(_):
    side = random_side("train")
    print(
        f"Ridge encoder: {fastest(lambda: fit_ridge(side.responses, side.targets, rng))[0]:.1f} s"
    )


def networks(_):
    from lexicortex.captioning.models.systems import (
        Trainer,  # torch would add to the other steps' memory
    )

    settings = Captioning(encoder={"epochs": 1}, decoder={"epochs": 1})
    sides = random_side("train"), random_side("validation")
    paper, joint = (Trainer(system, *sides, settings, 0) for system in ("paper", "end_to_end"))
    print(f"Encoder network, an epoch: {fastest(paper.fit_encoder)[0]:.1f} s")
    seconds, _ = fastest(lambda: paper.fit_decoder(paper.exact_codes()))
    print(f"Decoder, an epoch: {seconds:.1f} s")
    print(f"Both end to end, an epoch: {fastest(joint.end_to_end)[0]:.1f} s")
    plain = plain_epoch(paper)
    report("Decoder against padded torch.nn.LSTM", seconds, plain, 3, "Plain: from 10 batches.")


def plain_epoch(trainer, n_batches=10):
    """The usual captioning loop, at the same sizes."""
    import torch
    from torch import nn

    side, (_, n_tokens, size) = trainer.training, trainer.model.decoder.sizes
    parts = nn.Linear(N_DIMENSIONS, size), nn.Embedding(n_tokens, size), nn.LSTM(size, size)
    start, words, lstm, head = layers = nn.ModuleList([*parts, nn.Linear(size, n_tokens)])
    optimizer, width = (
        torch.optim.AdamW(layers.parameters()),
        5 * trainer.settings.decoder.batch_size,
    )

    def run():
        for rows in (slice(n * width, (n + 1) * width) for n in range(n_batches)):
            tokens = torch.tensor(trainer.model.vocabulary.encode(side.captions[rows])).T
            state = start(torch.tensor(side.embeddings[rows]))[None]
            logits = head(lstm(words(tokens[:-1]), (state, torch.zeros_like(state)))[0])
            optimizer.zero_grad()
            nn.functional.cross_entropy(
                logits.flatten(0, 1), tokens[1:].flatten(), ignore_index=0
            ).backward()
            optimizer.step()

    return fastest(run)[0] * len(side.captions) / (n_batches * width)


def in_new_process(run, *arguments):
    process = multiprocessing.get_context("fork").Process(target=run, args=arguments)
    process.start()
    process.join()
    assert process.exitcode == 0


def measure(step, folder):
    step(folder)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * BYTES_PER_UNIT / 1e9
    print(f"  Peak memory: {peak:.2f} GB", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        in_new_process(write_files, Path(name))
        for step in (responses, nifti, ridge, networks):
            if step.__name__ in sys.argv[1:] or not sys.argv[1:]:
                in_new_process(measure, step, Path(name))
