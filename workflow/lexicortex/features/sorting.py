"""Which of a study's models hear audio, where its config names representations of both kinds."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from lexicortex.errors import InputError
from lexicortex.features.audio_states import SPEECH_MODELS
from lexicortex.features.checkpoints import config_file
from lexicortex.features.registry import REPRESENTATIONS

if TYPE_CHECKING:
    from lexicortex.settings import StudySettings


def with_sorted_models(config: Mapping[str, Any], study: StudySettings) -> dict[str, Any]:
    """The config, in which each model has those of the study's representations that suit it."""
    models = []
    for model in study.models:
        own = model.model_dump()
        if model.representations is None:
            path = config_file(model.id, model.revision, study.mirror)
            try:
                hears = json.loads(path.read_bytes()).get("model_type") in SPEECH_MODELS
            except (OSError, ValueError) as error:
                raise InputError(f"models: {path} cannot be read. {error}") from error
            kinds = study.representations
            own["representations"] = [k for k in kinds if REPRESENTATIONS[k].needs_audio == hears]
        models.append(own)
    return {**config, "models": models}
