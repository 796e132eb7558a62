# What each job depends on, and nothing more, so that a change re-runs only what it touches.


def local_model_files(wildcards):
    folder = local_folder(MODELS[wildcards.model].id, STUDY.mirror)
    return model_files(folder) if folder else []


def stimulus(subject):
    """The words and the timing of the stories that a subject heard."""
    stories = DATASET.stories_of(subject)
    return {
        "words": {story: SOURCES.stories[story].used for story in stories},
        "timing": {story: SOURCES.timing[story] for story in stories},
    }


def feature_recipe(subject, model, kind):
    """See lexicortex.features.loading."""
    if kind == "control":
        more = {"random": {"seed": STUDY.seed}, "position": {}}.get(model, stimulus(subject))
        return {"control": model, **more}
    if kind == "own":
        stories = DATASET.stories_of(subject)
        return {
            "arrays": {story: SOURCES.arrays[model][story] for story in stories},
            "skip": {story: DATASET.trim_of(story)[0] for story in stories},
        }
    base, control = STUDY.base_of(model)
    return {
        "file": FEATURES.format(model=base if control == "shifted" else model, representation=kind),
        "combine": STUDY.in_context[kind].combine if kind in STUDY.in_context else None,
        "shifted": control == "shifted",
    }


def feature_recipes(wildcards):
    labels = (wildcards.model, wildcards.representation)
    bands = BANDED[labels] if wildcards.get("mapping") == "banded_ridge" else [labels]
    return [feature_recipe(wildcards.subject, *band) for band in bands]


def feature_files(wildcards):
    paths = [
        own.get("file") or list(own.get("words", own.get("arrays", {})).values())
        for own in feature_recipes(wildcards)
    ]
    return list(dict.fromkeys(flatten(paths)))


def fit_settings(wildcards, mapping):
    """What a fit depends on, whatever its mapping."""
    drift = STUDY.ridge.drift if mapping == "ridge" and is_refined(wildcards) else None
    return {
        "features": feature_recipes(wildcards),
        "design": STUDY.design(wildcards.subject, wildcards.protocol, mapping),
        "ev_threshold": STUDY.ev_threshold if wildcards.voxels == "high_ev" else None,
        "drift": (drift or 0) / DATASET.tr,
        **STUDY.testing(wildcards.protocol, wildcards.direction),
    }


def is_refined(wildcards):
    """Whether ridge.components, ridge.drift and ridge.shared apply."""
    return wildcards.direction == "encoding" and wildcards.protocol in STUDY.held_out


def band_settings(wildcards):
    """The settings of BandedRidge, or None where plain ridge will do."""
    settings = {"components": STUDY.ridge.components, "shared": STUDY.ridge.shared}
    if wildcards.mapping == "banded_ridge":
        return settings | {"n_weightings": STUDY.banded.weightings}
    return settings if is_refined(wildcards) and any(settings.values()) else None


def simulated_repeats(wildcards):
    tested = wildcards.story == DATASET.test_story_of(wildcards.subject)
    return DATASET.simulation.repeats if tested else 1


def ridge_alphas(wildcards):
    paper = wildcards.protocol == "repeat_split"
    return STUDY.ridge.repeat_split_alphas if paper else STUDY.ridge.alphas
