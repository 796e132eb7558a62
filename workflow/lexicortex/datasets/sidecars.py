"""When a volume was sampled, by the JSON sidecars that BIDS applies to its file."""

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from lexicortex.datasets.scan import IMAGE
from lexicortex.errors import InputError
from lexicortex.errors.presence import check_fetched

SHORTEST_SILENCE = 0.1
"""Slice times are rounded, so they show a pause between volumes only if it is this many seconds."""


def sampling_delay(path: str, tr: float) -> float:
    """How many seconds after the middle of its TR a volume was sampled."""
    facts: dict[str, Any] = {}
    origin: dict[str, Path] = {}
    try:
        for sidecar in _sidecars(Path(path)) if IMAGE.search(path) else ():
            check_fetched(sidecar)
            own = json.loads(sidecar.read_bytes())
            facts.update(own)
            origin.update(dict.fromkeys(own, sidecar))
        steps = {
            "RepetitionTime": [float(facts.get("RepetitionTime", tr))],
            "VolumeTiming": [float(b - a) for a, b in pairwise(facts.get("VolumeTiming", []))],
        }
        moment = _moment(facts, tr)
    except InputError:
        raise
    except (ValueError, TypeError) as error:
        raise InputError(f"{sidecar} is not a BIDS sidecar: {error}") from error
    for key, stated in steps.items():
        if wrong := [step for step in stated if abs(step - tr) > 1e-3]:
            raise InputError(
                f"{origin[key]} gives a TR of {wrong[0]:g} s, not {tr:g}. Correct dataset.tr."
            )
    if not 0 <= moment <= tr:
        raise InputError(
            f"{sidecar} puts a volume {moment:g} s into a TR of {tr:g} s. Check that its "
            "StartTime and DelayTime are in seconds."
        )
    return moment - tr / 2


def _moment(facts: dict[str, Any], tr: float) -> float:
    """The moment that slice-timing correction moved all slices to, or else their middle."""
    if "StartTime" in facts:
        return float(facts["StartTime"])
    if facts.get("DelayTime"):
        return (tr - float(facts["DelayTime"])) / 2
    if duration := facts.get("FrameAcquisitionDuration", facts.get("AcquisitionDuration")):
        # Some converters put the length of the whole run under this name.
        return min(float(duration), tr) / 2
    if len(slices := sorted({float(time) for time in facts.get("SliceTiming", [])})) > 1:
        end = slices[-1] + (slices[-1] - slices[0]) / (len(slices) - 1)
        return end / 2 if end < tr - SHORTEST_SILENCE else tr / 2
    return tr / 2


def _sidecars(image: Path) -> Iterator[Path]:
    """The most general comes first: a sidecar applies if the image's name has all parts of its."""
    *entities, suffix = IMAGE.sub("", image.name).split("_")
    folders = list(image.absolute().parents)
    within = [depth for depth, folder in enumerate(folders[:3]) if folder.name.startswith("sub-")]
    is_bids = bool(entities) and all("-" in entity for entity in entities)
    if not is_bids:
        own = image.with_name(IMAGE.sub(".json", image.name))
        yield from [own] * own.exists(follow_symlinks=False)
        return
    for folder in reversed(folders[: max(within, default=-1) + 2]):
        found = {path: path.name.partition(".")[0].split("_") for path in folder.glob("*.json")}
        for path in sorted(found, key=lambda path: (len(found[path]), path)):
            if found[path][-1] == suffix and set(found[path][:-1]) <= set(entities):
                yield path
