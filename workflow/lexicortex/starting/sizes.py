"""The room that a study's saved mappings will take, before any features are there."""

import math
from collections.abc import Mapping
from functools import cache
from itertools import product

import pandas as pd

from lexicortex.datasets.sources import Sources
from lexicortex.features.checkpoints import small_files
from lexicortex.features.feature_set import FeatureLabels
from lexicortex.features.registry import CONTROLS
from lexicortex.features.representation import choose_layers
from lexicortex.models.registry import JOINT
from lexicortex.settings import StudySettings
from lexicortex.settings.fields import with_fields

EXPECTED_VOXELS, USUAL_SECONDS = {"ds003020": 95_556, "lebel-pcs": 200, "alice": 6}, 750
SCALING_BYTES = 16
"""For each column of both sides."""


def saved_bytes(study: StudySettings, sizes: pd.DataFrame, widths: Mapping[str, int]) -> float:
    """About the most, for the subjects in ``sizes``. ``widths`` has those of some sets by name."""
    width = cache(lambda labels: widths.get(labels.model) or _width(study, labels))
    plain = product(study.feature_sets, study.mappings, study.directions, study.protocols)
    cells = [([features], *rest) for features, *rest in plain]
    cells += product(study.banded_sets.values(), [JOINT], ["encoding"], study.held_out)
    total = 0.0
    for (subject, own), (bands, mapping, direction, name) in product(
        sizes.groupby("subject"), cells
    ):
        protocol, each = study.protocol(name, subject), [*map(width, bands)]
        n_rows = own.trs.sum() if protocol.spans_stories else own.trs.max()
        sides = sum(each), own.voxels.max()
        n_inputs, n_targets = sides if direction == "encoding" else sides[::-1]
        # A decoder is fitted again on the high-EV voxels, if there are repeats.
        n_fits = protocol.n_splits * (1 + (direction == "decoding" and own.repeats.max() > 1))
        for training in study.trainings(mapping, name, direction):
            size = training.mapping.for_fit(each).saved_size(n_rows, n_inputs, n_targets)
            total += n_fits * (size + SCALING_BYTES * sum(sides))
    return total


def _width(study: StudySettings, labels: FeatureLabels) -> int:
    if not (name := study.network_of(labels)):
        return with_fields(CONTROLS[labels.control], words={}).width()
    from lexicortex.features.network import read_config  # takes seconds

    model, own = study.networks[name], study.layering(name, labels.representation)
    config = read_config(folder := small_files(model.id, model.revision, study.mirror))
    config = config if study.hears(name) else config.get_text_config()
    n_layers = 1
    if own and own.combine == "stack":
        n_layers = len(choose_layers(own.layers, config.num_hidden_layers, "models", folder))
    return (
        study.recipe(name, labels.representation).representation.width
        or n_layers * config.hidden_size
    )


def expected_sizes(study: StudySettings, sources: Sources) -> pd.DataFrame:
    """Of scans that are still to be downloaded or simulated."""
    dataset, rows = study.dataset, []
    n_voxels = EXPECTED_VOXELS.get(dataset.source, dataset.simulation.voxels)
    for subject, scans in sources.scans.items():
        for story, scan in scans.items():
            is_repeated = story == dataset.test_story_of(subject)
            file = None if is_repeated else sources.downloads.get(scan.name)
            n_trs = file.size / (8 * n_voxels) if file else USUAL_SECONDS / dataset.tr
            rows.append((subject, 1 + is_repeated, math.ceil(n_trs), n_voxels))
    return pd.DataFrame(rows, columns=["subject", "repeats", "trs", "voxels"])
