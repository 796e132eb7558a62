# The size of each heavy job of a study of stories, read from its input once that is there.
# Imports wait until then too, so that a run with nothing to do starts quickly.

from functools import cache


def needs_network(wildcards):
    """Only a trained model's input embeddings can be had without building it."""
    return wildcards.representation != "ie" or STUDY.base_of(wildcards.model)[1] == "untrained"


@cache
def count_words(path):
    from lexicortex.stimulus import read_words

    try:
        return len(read_words(path))
    except InputError:  # the check of the data says why
        return 0


def extraction_needs(wildcards, input):
    needs.megabytes(input)
    own = STUDY.in_context.get(wildcards.representation)
    return needs.model(
        input.checkpoint,
        MODELS[wildcards.model].dtype,
        needs.TOKENS_PER_WORD * sum(map(count_words, input.words)),
        table_only=not needs_network(wildcards),
        window=(own.context or 64) / (own.future + 1) if own else 1,
    )


def transcription_needs(wildcards, input):
    from lexicortex.stimulus.audio import audio_seconds

    needs.megabytes(input)
    seconds = audio_seconds(input.audio)
    model = needs.model(input.checkpoint, "float32", 200 * seconds)
    return model._replace(mem_mb=model.mem_mb + 1000 + seconds / 2)


def fit_shape(wildcards, input):
    """The training rows, inputs and targets of a fit, and how many times it is made."""
    from lexicortex.evaluation.responses import Responses
    from lexicortex.features.loading import feature_width, layers_to_try

    needs.megabytes(input)  # Snakemake waits with a resource whose input is missing
    responses, recipes = Responses(input.responses), feature_recipes(wildcards)
    width = sum(map(feature_width, recipes))
    lengths = responses.lengths
    n_rows = sum(lengths.values()) if is_long(wildcards) else max(lengths.values())
    sides = (width, responses.series(next(iter(lengths))).shape[1])
    n_splits = {"heldout_story": 1, "repeat_split": 2}.get(wildcards.protocol, STUDY.heldout.blocks)
    n_fits = n_splits * len(layers_to_try(recipes))
    n_fits *= STUDY.banded.weightings if len(recipes) > 1 else 1
    return n_rows, *(sides if wildcards.direction == "encoding" else reversed(sides)), n_fits


def tested(fit, wildcards, n_targets):
    testing = STUDY.testing(wildcards.protocol, wildcards.direction)
    return needs.with_permutations(fit, testing.get("permutations", 0), n_targets)


def ridge_needs(wildcards, input):
    n_rows, n_inputs, n_targets, n_splits = fit_shape(wildcards, input)
    fit = needs.ridge(n_rows, n_inputs * len(STUDY.ridge.delays), n_targets, n_splits)
    return tested(fit, wildcards, n_targets)


def bilstm_needs(wildcards, input):
    *shape, n_splits = fit_shape(wildcards, input)
    network = STUDY.bilstm
    fit = needs.bilstm(*shape, n_splits * network.epochs, network.hidden_size)
    return tested(fit, wildcards, shape[-1])


def is_long(wildcards):
    """A fit on one story is too short to share out, or to submit by itself."""
    return wildcards.protocol == "heldout_story"


def is_large_ridge(wildcards):
    return is_long(wildcards) and DATASET.unit == "voxels"


def ridge_threads(wildcards):
    return max(min(workflow.cores // 2, 8), 1) if is_long(wildcards) else 1
