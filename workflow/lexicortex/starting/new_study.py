"""A commented config for a new study, and simulated data to try it on."""

from pathlib import Path

import nibabel
import numpy as np
import soundfile

from lexicortex.datasets.simulation import language_sources
from lexicortex.errors import InputError
from lexicortex.stimulus import Timing, read_words
from lexicortex.stimulus.audio import RATE, load_audio
from lexicortex.storage.atomic import write_text

TEMPLATE = Path(__file__).with_name("study.yaml")
SLURM_PROFILE = "profiles/slurm/config.yaml"
EXAMPLE_STORIES = ("first", "second")
EXAMPLE_SECONDS = 130
EXAMPLE_TIMING = Timing(tr=2.0, start=-6.0)


def write_study(config_file: Path, workflow: Path, *, example: bool) -> None:
    """Write the config and its folders. Nothing that is there already is overwritten."""
    folder = config_file.parent
    taken = [config_file, *(folder / name for name in ("audio", "bold") if example)]
    for path in filter(Path.exists, taken):
        raise InputError(f"{path} exists already. Choose another folder, or move it away.")
    text = TEMPLATE.read_text(encoding="utf-8")
    try:
        (folder / "corrected").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder} cannot be the study's folder: {error}") from error
    if example:
        _write_example(folder, workflow / "resources/demo/the_night_ferry")
        text = "# The audio is synthesised, and the scans are simulated.\n" + text
        text = text.replace("openai/whisper-small", "openai/whisper-tiny")
        text = text.replace("openai-community/gpt2", "distilbert/distilgpt2")
    if not (profile := folder / SLURM_PROFILE).exists():
        write_text(profile, (workflow / SLURM_PROFILE).read_text(encoding="utf-8"))
    config_file.write_text(text, encoding="utf-8")


def _write_example(folder: Path, story: Path) -> None:
    """Two parts of the demo's recording, and a scan of each whose left side follows the words."""
    audio, words = load_audio(story.with_suffix(".ogg")), read_words(story.with_suffix(".tsv"))
    rng, affine = np.random.default_rng(0), np.diag([8.0, 8, 8, 1])
    x, y, z = np.mgrid[-1:1:12j, -1:1:14j, -1:1:8j]
    mask = x**2 + y**2 + z**2 < 1.1
    weights = 1.5 * (x < -0.3) * rng.normal([[[[1]]], [[[0]]]], 0.4, (2, *mask.shape))
    (folder / "audio").mkdir()
    (scans := folder / "bold/sub-01").mkdir(parents=True)
    nibabel.save(nibabel.Nifti1Image(mask.astype(np.uint8), affine), scans / "mask.nii.gz")
    for number, name in enumerate(EXAMPLE_STORIES):
        own = words[words.onset // EXAMPLE_SECONDS == number]
        begin, end = own.onset.min(), own.offset.max()
        soundfile.write(
            folder / f"audio/{name}.wav", audio[int(begin * RATE) : int(end * RATE)], RATE
        )
        own = own.assign(onset=own.onset - begin, offset=own.offset - begin)
        n_trs = int((end - begin + 16) / EXAMPLE_TIMING.tr)
        signal = np.tensordot(weights, language_sources(own, EXAMPLE_TIMING, n_trs)[:, :2], (0, 1))
        bold = 1000 + 0.05 * np.arange(n_trs) + signal + rng.standard_normal(signal.shape)
        image = nibabel.Nifti1Image((bold * mask[..., None]).astype(np.float32), affine)
        image.header["descrip"] = "simulated"
        nibabel.save(image, scans / f"{name}.nii.gz")
