# The size of each heavy job of a captioning study. docs/captioning.md has the measurements.

# In the captions of one subject's 10,000 images.
NSD_TOKENS = 10**6


def stimuli_needs(wildcards, input):
    """COCO's files are parsed whole."""
    return needs.Needs(1000 + min(12 * needs.megabytes(input), 5000), 15)


def text_model_needs(wildcards, input):
    return needs.model(input.model, "float32", NSD_TOKENS)


def scoring_needs(wildcards, input):
    """METEOR's Java process may take 2 GB."""
    model = text_model_needs(wildcards, input)
    return needs.Needs(model.mem_mb + 2000, model.minutes + 5 * len(SUBJECTS))


def training_needs(wildcards, input):
    size = needs.megabytes([input.responses])
    return needs.Needs(2500 + 7 * size, 15 + size * SETTINGS.decoder.epochs / 100)
