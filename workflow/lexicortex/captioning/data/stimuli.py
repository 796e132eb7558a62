"""What a subject saw, from any source: the image of each trial, and each image's captions."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lexicortex.captioning.data import coco, nsd
from lexicortex.captioning.data.algonauts import read_row_images
from lexicortex.captioning.data.caption_tables import read_caption_table, read_trial_table
from lexicortex.datasets.recordings import open_recording
from lexicortex.errors import InputError, suggest
from lexicortex.storage.tsv import read_tsv

SPLITS = ("train", "validation", "test")
COLUMNS = ["image", "split", "category", "caption"]
FEWEST_IMAGES = {"train": 20, "validation": 5, "test": 5}


def describe_stimuli(
    files: Mapping[str, Any], shares: Mapping[str, float], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Read one subject's design, and put each image on one side of the split.

    Parameters
    ----------
    files : what `CaptionSources` found for the subject
    shares : of the images to hold out as ``test`` and ``validation``, if the source names none

    Returns
    -------
    trials : a row of ``image`` and ``session`` for each row of the responses
    captions : a row of ``image``, ``split``, ``category`` and ``caption`` for each caption
    """
    trials, captions = _own(files) if "captions" in files else _from_nsd(files)
    named = bool(captions.split.any())
    splits = dict(zip(captions.image, captions.split.replace("", "train"), strict=True))
    for side in ("validation",) if named else ("test", "validation"):
        if side not in splits.values():
            free = [image for image, split in splits.items() if split == "train"]
            splits |= dict.fromkeys(draw(free, round(shares[side] * len(free)), seed), side)
    for side, fewest in FEWEST_IMAGES.items():
        if (count := list(splits.values()).count(side)) < fewest:
            raise InputError(
                f"{files.get('captions') or files['info']} leaves {count} {side} images of "
                f"{len(splits)}, and at least {fewest} are needed. Add images, or change the "
                "split column, dataset.test or dataset.validation."
            )
    captions = captions.assign(split=captions.image.map(splits))
    return trials[["image", "session"]], captions.sort_values("image", kind="stable")[COLUMNS]


def draw(images: Iterable[str], count: int, seed: int) -> list[str]:
    """A random choice that depends on the names, and not on their order."""

    def rank(image: str) -> bytes:
        return hashlib.sha256(f"{seed} {image}".encode()).digest()

    return sorted(images, key=rank)[:count]


def read_stimuli(path: str | Path) -> pd.DataFrame:
    """Either table of `describe_stimuli`, from the file that it was written to."""
    return read_tsv(path, [*COLUMNS, "session"]).astype(object)


def references(captions: pd.DataFrame, split: str) -> dict[str, list[str]]:
    """The captions of each image on one side, in the order of the table."""
    return (
        captions[captions.split == split].groupby("image", sort=False).caption.agg(list).to_dict()
    )


def _own(files: Mapping[str, Any]) -> tuple[pd.DataFrame, pd.DataFrame]:
    captions = read_caption_table(Path(files["captions"]))
    trials = read_trial_table(Path(listing := files["trials"] or files["captions"]))
    with open_recording(files["responses"]) as recording:
        if (shape := recording.array.shape)[:-1] != (len(trials),):
            advice = "Transpose the array." if shape[-1] == len(trials) else "Check dataset.trials."
            raise InputError(
                f"{files['responses']} has the shape {shape}, but {listing} lists {len(trials)} "
                f"trials. Expected (trials, voxels), a row for each. {advice}"
            )
    for line, image in trials.image[~trials.image.isin(captions.image)].items():
        raise InputError(
            f"{listing}, line {line}: the image {image!r} has no caption in {files['captions']}. "
            + suggest(image, captions.image)
        )
    # When the rows are trials, each repeat of an image brings its caption again.
    shown = captions[captions.image.isin(trials.image)]
    return trials, shown if files["trials"] else shown.drop_duplicates(["image", "caption"])


def _from_nsd(files: Mapping[str, Any]) -> tuple[pd.DataFrame, pd.DataFrame]:
    if "design" in files:
        ids = nsd.read_trial_images(files["design"], files["row"], len(files["betas"]))
        sessions = [str(trial // nsd.TRIALS + 1) for trial in range(len(ids))]
    else:
        ids = read_row_images(files["images"])
        sessions = [""] * len(ids)
    info = nsd.read_stimulus_info(files["info"], ids)
    captions, categories = coco.read_captions(files["coco"]), coco.read_categories(files["coco"])
    if absent := [image for image in info.cocoId if image not in captions]:
        raise InputError(
            f"{len(absent)} of the {len(info)} images, such as COCO's {absent[0]}, have no caption "
            f"in {', '.join(files['coco'])}. NSD needs the captions of train2017 and val2017."
        )
    sides = np.where(info.shared1000, "test", "train")
    rows = [
        (f"nsd-{nsd_id:05}", str(side), categories.get(coco_id, ""), caption)
        for nsd_id, coco_id, side in zip(info.index, info.cocoId, sides, strict=True)
        for caption in captions[coco_id]
    ]
    trials = pd.DataFrame({"image": [f"nsd-{nsd_id:05}" for nsd_id in ids], "session": sessions})
    return trials, pd.DataFrame(rows, columns=COLUMNS)
