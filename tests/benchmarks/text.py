"""The text decoder, beside a plain one with the same beam that reads each candidate again.

Both use distilgpt2, and the settings of config/lebel-pcs-text.yaml. The responses to the demo's
story are simulated. The plain one is given the same likelihood and the same choice of candidates.
"""

from functools import partial

import numpy as np
import yaml
from scipy.stats import zscore

from fakes import ROOT, demo_words, lagged
from lexicortex.features.checkpoints import fetch_checkpoint
from lexicortex.features.in_context import StatesInContext
from lexicortex.features.language_model import LanguageModel
from lexicortex.protocols.protocol import time_blocks
from lexicortex.stimulus import Timing
from lexicortex.text.decoder import Source, TextDecoder
from lexicortex.text.fitting import Story, fit_evidence
from lexicortex.text.vocabulary import learn_vocabulary
from plain_reading import PlainReading
from timing import fastest, report

N_TRS, TIMING = 20, Timing(2, 0)


def simulated_decoder(layers, context):
    found, words, rng = (
        fetch_checkpoint("distilbert/distilgpt2"),
        demo_words(),
        np.random.default_rng(0),
    )
    model = LanguageModel(found.folder)
    states = StatesInContext([layers], context).extract(model, list(words.word)).values
    rows = TIMING.resample(words, zscore(states), 300) @ rng.standard_normal((768, 200))
    scan = zscore(lagged(rows, [2])) + rng.standard_normal(rows.shape)
    story = Story(TIMING.positions(words), states, scan)
    evidence = fit_evidence([story], time_blocks(np.arange(300), 5, 8), [1, 2, 3, 4])
    source = Source(found.id, found.revision, "float32", [layers], context, "lanczos", 2, 200, True)
    return TextDecoder(
        source, evidence, learn_vocabulary(model, [list(words.word)], [states])
    ), scan


if __name__ == "__main__":
    config = yaml.safe_load((ROOT / "config/lebel-pcs-text.yaml").read_text())
    decoder, scan = simulated_decoder(**config["in_context"]["context"])
    sides = (
        partial(decoder.decode, scan[:N_TRS], reading=own)
        for own in (decoder.reading(), PlainReading(decoder))
    )
    (ours, text), (peer, plain) = map(fastest, sides)
    note = f"The texts are {'the same' if text.equals(plain) else 'DIFFERENT'}."
    report(f"Decoding {len(text)} words of {N_TRS * TIMING.tr} s", ours, peer, 10, note)
