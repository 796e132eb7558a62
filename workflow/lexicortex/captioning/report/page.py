"""The report of a captioning study."""

import base64
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from lexicortex.captioning.data.stimuli import read_stimuli
from lexicortex.captioning.metrics.differences import CONTROLS, beats_controls
from lexicortex.captioning.metrics.scores import read_caption_scores
from lexicortex.reporting.page import TEMPLATES
from lexicortex.reporting.provenance import software_versions
from lexicortex.settings.captioning import CaptionSettings
from lexicortex.storage.tsv import read_tsv

NAMES = {"end_to_end": "No embedding", "paper": "DreamCatcher", "improved": "Improved"}


def render_caption_report(folder: Path, study: CaptionSettings, models: Iterable[Path]) -> str:
    """The page for the results in a folder. ``models`` are the records of the text models."""
    scores, subjects = read_caption_scores(folder / "scores.tsv"), study.dataset.subjects
    differences = read_tsv(folder / "tables/differences.tsv", ["subject"])
    loader = FileSystemLoader([Path(__file__).parent / "templates", TEMPLATES])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    return environment.get_template("captioning.html").render(
        study=study,
        simulated=bool(scores.simulated.any()),
        findings={subject: list(describe(scores, differences, subject)) for subject in subjects},
        missing=scores.implementation[scores.value.isna()].str.removeprefix("missing: ").unique(),
        png=lambda name: base64.b64encode((folder / f"figures/{name}.png").read_bytes()).decode(),
        table=lambda name: Markup((folder / f"tables/{name}.html").read_text(encoding="ascii")),
        splits=[_split(folder, subject) for subject in subjects],
        searches=[_search(folder, subject, system) for subject in subjects for system in NAMES],
        checkpoints=[{"use": m.stem, **json.loads(m.read_bytes())} for m in models],
        config=(folder / "config.yaml").read_text(encoding="utf-8"),
        versions=software_versions(),
        inputs=read_tsv(folder / "inputs.tsv", ["path"]).to_dict("records"),
    )


def describe(scores: pd.DataFrame, differences: pd.DataFrame, subject: str) -> Iterator[str]:
    """A sentence for each of the two main systems, on whether it beats its controls."""
    values = scores[scores.subject == subject].set_index(["system", "metric"]).value
    for system in CONTROLS:
        shown = {"sentence similarity": "sentence_best", "CIDEr": "cider"}
        figures = [
            f"{name} {value:.3f}"
            for name, metric in shown.items()
            if pd.notna(value := values[system, metric])
        ]
        verdict = "beats" if beats_controls(differences, subject, system) else "does not beat"
        yield f"{NAMES[system]} {verdict} both controls ({', '.join(figures)})."


def _split(folder: Path, subject: str) -> dict[str, object]:
    stimuli = read_stimuli(folder / f"stimuli/{subject}.tsv")
    return {"subject": subject, **stimuli.groupby("split").image.nunique()}


def _search(folder: Path, subject: str, system: str) -> dict[str, object]:
    tried = read_tsv(folder / f"captioners/{subject}/{system}.tsv", ())
    (chosen,) = tried[tried.chosen].round(3).to_dict("records")
    switches = {key: "yes" if chosen[key] else "no" for key in ("rescale", "per_word")}
    return {"subject": subject, "system": NAMES[system], **chosen, **switches}
