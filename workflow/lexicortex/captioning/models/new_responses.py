"""Captions for responses that were not part of the study."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lexicortex.captioning.captioner import Captioner
from lexicortex.captioning.data.averaging import standardize
from lexicortex.datasets.recordings import open_recording
from lexicortex.errors import InputError

Z_SCORED = (0.1, 3.0)
"""The root mean square that z-scores can have, as single trials or as means of many."""


def caption_new_responses(
    path: str, models: Mapping[str, Captioner], *, as_session: bool
) -> pd.DataFrame:
    """A row for each response, counted from 1, and a column for each system."""
    with open_recording(path) as recording:
        values, simulated = np.array(recording.array, np.float32), recording.simulated
    if as_session and values.ndim == 2:
        values = standardize(values, np.ones(len(values), bool), path)
    elif not Z_SCORED[0] <= (size := np.sqrt(np.mean(values**2))) <= Z_SCORED[1]:
        raise InputError(
            f"{path} has a root mean square of {size:.3g}. Expected z-scores, with one from "
            f"{Z_SCORED[0]} to {Z_SCORED[1]}. Scale it, or set captioning.new.standardize: true."
        )
    try:
        captions = {system: model.caption(values) for system, model in models.items()}
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return pd.DataFrame({"row": np.arange(len(values)) + 1, **captions, "simulated": simulated})
