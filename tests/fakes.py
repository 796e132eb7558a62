"""Small simulated inputs that several test modules share."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from lexicortex.datasets.run import Run
from lexicortex.datasets.scan import Scan
from lexicortex.datasets.simulation import pace_words
from lexicortex.evaluation.fits import FitLabels, read_fit
from lexicortex.evaluation.preparation import prepare_responses
from lexicortex.evaluation.responses import Responses
from lexicortex.features.feature_set import FeatureLabels, FeatureSet
from lexicortex.jobs.fits import FitJob
from lexicortex.models.delayed_ridge import DelayedRidge
from lexicortex.models.mapping import Training
from lexicortex.protocols.registry import PROTOCOLS
from lexicortex.stimulus import Timing
from lexicortex.storage import code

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


def save_tiny_speech_model(kind, folder, **changes):
    """An architecture with small random weights, three layers, and its usual preparation."""
    import torch
    import transformers

    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
    sizes |= {"intermediate_size": 32, "conv_dim": [8] * 7, "num_conv_pos_embeddings": 16}
    extractor = transformers.Wav2Vec2FeatureExtractor()
    if kind == "whisper":
        sizes = {"d_model": 16, "encoder_layers": 3, "encoder_attention_heads": 2}
        sizes |= {"encoder_ffn_dim": 32, "decoder_layers": 1, "decoder_attention_heads": 2}
        extractor = transformers.WhisperFeatureExtractor()
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **sizes | changes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    extractor.save_pretrained(folder)
    return folder


def forget_code():
    """A process reads the code once, since what it has imported stays as it was."""
    for own in vars(code).values():
        if hasattr(own, "cache_clear"):
            own.cache_clear()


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


@dataclass(frozen=True)
class Given(FeatureSet):
    """Arrays by story."""

    values: dict

    def at(self, run, n_trs):
        return np.float32(self.values[run.story])


def shows_weights(mapping):
    """The same mapping, with its weights among what it learned."""

    class Showing(type(mapping)):
        def learned(self):
            if isinstance(self, DelayedRidge):
                return super().learned() | {"weights": self._ridge.weights()}
            weights = [own.detach().cpu().numpy() for own in self._network.weights]
            return super().learned() | {"weights": np.concatenate(weights, axis=None)}

    return Showing(**mapping.get_params())


def run_job(job):
    job.run()
    return read_fit(job.output)


def fit_prepared(folder, bands, mapping, protocol, direction="encoding", labels=(), **fields):
    """Fit `prepared` responses from feature sets, or from arrays by story."""
    own = {"subject": "s", "model": "m", "representation": "hs", "control": ""} | dict(labels)
    features = FeatureLabels(own["model"], own["representation"], own["control"])
    stories = Responses(folder / "subject.h5").lengths
    job = FitJob(
        folder,
        FitLabels(own["subject"], features, mapping.name, protocol.name, direction),
        folder / "subject.h5",
        [Run(own["subject"], story, Timing(2, 0)) for story in stories],
        [band if isinstance(band, FeatureSet) else Given(band) for band in bands],
        Training(mapping, standardize=protocol.held_out or not isinstance(mapping, DelayedRidge)),
        protocol,
        **fields,
    )
    return run_job(job)


def fit_arrays(
    folder,
    bands,
    brain,
    mapping,
    protocol="heldout_story",
    permutations=1000,
    scan=(),
    gap=8,
    direction="encoding",
    **labels,
):
    """Fit responses by story, with statistics, and test on the story `test`."""
    prepared(folder, brain, **dict(scan))
    protocol, trs = PROTOCOLS[protocol](test_story="test", gap=gap), 20 / dict(scan).get("tr", 2)
    tests = {"block": round(trs), "segment": round(trs), "permutations": permutations}
    return fit_prepared(folder, bands, mapping, protocol, direction, labels, **tests)


def labelled(**labels):
    """The labels of a fit that is made up."""
    own = FitLabels("s", FeatureLabels("m", "hs"), "ridge", "heldout_story")
    return own.columns | labels
