"""Small simulated inputs that several test modules share."""

from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from lexicortex.datasets.scan import Scan
from lexicortex.datasets.simulation import pace_words
from lexicortex.evaluation.fits import LABELS, read_fit
from lexicortex.evaluation.preparation import prepare_responses
from lexicortex.evaluation.responses import Responses
from lexicortex.evaluation.running import run_fit

ROOT = Path(__file__).parents[1]
RECORDING = ROOT / "resources/demo/the_night_ferry.ogg"
FAMILIES = {
    "openai-community/gpt2": "AutoModelForCausalLM",
    "google-bert/bert-base-uncased": "AutoModelForMaskedLM",
    "FacebookAI/roberta-base": "AutoModelForMaskedLM",
    "albert/albert-base-v2": "AutoModel",
    "HuggingFaceTB/SmolLM2-135M": "AutoModelForCausalLM",
    "google-t5/t5-small": "AutoModelForSeq2SeqLM",
}
TINY_SIZES = {
    "hidden_size": 24,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 12,
    "intermediate_size": 32,
    "embedding_size": 8,
}


def demo_words():
    words = pace_words((ROOT / "resources/demo/the_night_ferry.txt").read_text(encoding="utf-8"))
    return words.assign(word=words.word.str.lower())


def save_tiny_model(model_id, folder, auto_class="AutoModel", **saving):
    """A Hub model's architecture and real tokenizer, with small random weights."""
    import torch
    import transformers

    config = transformers.AutoConfig.from_pretrained(model_id)
    for name, size in TINY_SIZES.items():
        if hasattr(config, name):
            setattr(config, name, size)
    torch.manual_seed(0)
    model = getattr(transformers, auto_class).from_config(config, dtype=torch.float32)
    model.save_pretrained(folder, **saving)
    transformers.AutoTokenizer.from_pretrained(model_id).save_pretrained(folder)
    return folder


def prepared(folder, stories, **scan):
    """A responses file made from arrays of shape (repeats, TRs, voxels) or (TRs, voxels)."""
    folder.mkdir(parents=True, exist_ok=True)
    for story, array in stories.items():
        np.save(folder / f"{story}.npy", array)
    prepare_responses(
        folder / "subject.h5", {s: Scan([[str(folder / f"{s}.npy")]], **scan) for s in stories}
    )
    return Responses(folder / "subject.h5")


def smooth(rng, *shape, memory=0.5):
    """Noise of unit variance, with an autocorrelation of ``memory`` from one row to the next."""
    noise = rng.standard_normal(shape)
    noise[1:] *= np.sqrt(1 - memory**2)
    return lfilter([1], [1, -memory], noise, axis=0)


def lagged(X, delays):
    """The plain form of delays: shifted copies of one run, with zeros shifted in."""
    padded = np.pad(X, ((len(X), len(X)), (0, 0)))
    return np.hstack([padded[len(X) - delay : 2 * len(X) - delay] for delay in delays])


def fit_arrays(
    folder,
    bands,
    brain,
    make_mapping,
    protocol="heldout_story",
    permutations=1000,
    scan=(),
    gap=8,
    **labels,
):
    """Encode responses by story from bands of features by story, or from recipes."""
    prepared(folder, brain, **dict(scan))
    recipes = []
    for number, band in enumerate(bands):
        paths = {story: folder / f"band{number}-{story}.npy" for story in brain}
        for story in () if "file" in band else brain:
            np.save(paths[story], band[story])
        recipes.append(
            band if "file" in band else {"arrays": paths, "skip": dict.fromkeys(brain, 0)}
        )
    plain = {"mapping": "ridge", "direction": "encoding", "protocol": protocol}
    run_fit(
        folder / "fit.h5",
        folder / "subject.h5",
        dict.fromkeys(LABELS, "m") | plain | labels,
        make_mapping,
        features=recipes,
        design={"test_story": "test", "gap": gap},
        standardize=True,
        block=round(20 / dict(scan).get("tr", 2)),
        segment=round(20 / dict(scan).get("tr", 2)),
        permutations=permutations,
    )
    return read_fit(folder / "fit.h5")
