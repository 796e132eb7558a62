"""Train a text decoder from a study's stored features and responses. It reads no other story."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from lexicortex.arrays import Fold
from lexicortex.datasets.run import Run
from lexicortex.evaluation.responses import Responses
from lexicortex.features.checkpoints import pinned_checkpoint
from lexicortex.features.context import CAUSAL_CONTEXT, Reader
from lexicortex.features.language_model import LanguageModel
from lexicortex.features.network import not_causal
from lexicortex.features.recipe import Recipe
from lexicortex.features.series import Events, read_series
from lexicortex.features.stored import stored_layers
from lexicortex.stimulus.word_file import WordFile
from lexicortex.storage.hdf5 import open_stored
from lexicortex.text.decoder import Source, TextDecoder
from lexicortex.text.fitting import Story, fit_evidence
from lexicortex.text.reading import check_branches
from lexicortex.text.vocabulary import learn_vocabulary


def train_decoder(
    features: Path,
    recipe: Recipe,
    responses: Responses,
    runs: Sequence[Run],
    words: Mapping[str, WordFile],
    folds: Sequence[Fold],
    *,
    delays: Sequence[int],
    n_voxels: int,
    mirror: str | None = None,
) -> TextDecoder:
    """``runs`` are the training stories, in the order whose rows ``folds`` count."""
    stories = []
    with open_stored(features, "features") as file:
        origin, layers = dict(file.attrs), stored_layers(file[runs[0].story])
        for run in runs:
            own = read_series(file[run.story])
            assert isinstance(own, Events)
            scan = responses.series(run.story)
            stories.append(Story(run.timing.in_trs(own.times), own.values, scan))
    found = pinned_checkpoint(origin["model"], origin["revision"], mirror=mirror)
    model = LanguageModel(found.folder, recipe.dtype)
    if not Reader(model.predictor, model.tokenizer).is_causal():
        raise not_causal(found.id)
    check_branches(model, layers)
    texts = [list(words[run.story].read(lowercase=recipe.lowercase).word) for run in runs]
    tr, context = runs[0].timing.tr, getattr(recipe.representation, "context", 0) or CAUSAL_CONTEXT
    shape = tr, stories[0].scan.shape[1], responses.simulated
    return TextDecoder(
        Source(found.id, found.revision, recipe.dtype, layers, context, own.resampling, *shape),
        fit_evidence(stories, folds, delays, tr=tr, n_voxels=n_voxels, resampling=own.resampling),
        learn_vocabulary(model, texts, [story.states for story in stories]),
        mirror,
    )
