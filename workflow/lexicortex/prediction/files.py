"""What ``lexicortex predict`` writes: responses as arrays and maps, and what drives a target."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from lexicortex.anatomy.stored import Anatomy
from lexicortex.arrays import FloatArray
from lexicortex.evaluation.targets import read_target_names
from lexicortex.prediction.encoder import Encoder
from lexicortex.reporting.brains import Scale, draw_brain
from lexicortex.reporting.figures import BLUE, figure
from lexicortex.storage.atomic import atomic_write
from lexicortex.storage.tsv import write_tsv


def write_prediction(folder: Path, encoder: Encoder, predicted: FloatArray) -> Iterator[Path]:
    """Give each file's path. The maps have each column's mean, and its value furthest from zero."""
    (table_of_names, placed), simulated = encoder.columns, bool(encoder.facts["simulated"])
    names = read_target_names(table_of_names) if table_of_names else []
    anatomy, tr = placed and Anatomy.read(placed), encoder.tr
    with atomic_write(path := folder / "predicted.npy") as partial, partial.open("wb") as file:
        np.save(file, predicted)
    yield path
    if names:
        table = pd.DataFrame(
            predicted.T, columns=[f"{tr * row:g}" for row in range(len(predicted))]
        )
        table.insert(0, "name", names)
        write_tsv(table, path := folder / "predicted.tsv")
        yield path
    if not anatomy:
        return
    peaks = np.take_along_axis(predicted, np.abs(predicted).argmax(axis=0)[None], axis=0)[0]
    maps = {"mean": predicted.mean(axis=0), "peak": peaks}
    for name, values in maps.items():
        yield from anatomy.save(
            values, folder / name, "simulated " * simulated + f"predicted {name}"
        )
    if anatomy.canvas:
        with figure(folder / "maps", 7.4, simulated=simulated) as page:
            for axes, (name, values) in zip(page.subplots(2), maps.items(), strict=True):
                scale = Scale.spanning([values], f"Predicted {name}", "RdBu_r", signed=True)
                draw_brain(axes, anatomy.canvas, values, scale, named=True)
                scale.add_bar(page, [axes])
        yield folder / "maps.png"


def write_target(
    folder: Path, target: str, response: pd.Series, phrases: pd.DataFrame, simulated: bool
) -> Iterator[Path]:
    write_tsv(response.reset_index().assign(simulated=simulated), folder / "response.tsv")
    write_tsv(phrases.assign(simulated=simulated), folder / "phrases.tsv")
    with figure(folder / "response", 2.6, simulated=simulated) as page:
        (axes := page.subplots()).plot(response, "o-", c=BLUE)
        axes.axhline(0, c="black", lw=0.5)
        axes.set(title=target, xlabel="Delay (s)", ylabel="Response (SD)")
    yield from (folder / name for name in ("response.tsv", "response.png", "phrases.tsv"))
