"""The report: one page that holds a study's tables and figures, and says what they show."""

import base64
import json
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from lexicortex.evaluation.group import read_group
from lexicortex.evaluation.lags import BEST_SHARE, find_peak, lag_warnings, story_peaks
from lexicortex.evaluation.listeners import flag_warnings, read_listeners
from lexicortex.evaluation.scores import read_scores
from lexicortex.protocols.registry import HELD_OUT, PROTOCOLS, PUBLISHED
from lexicortex.reporting.choices import drawn_subjects, table_names
from lexicortex.reporting.findings import describe, describe_partition, headline
from lexicortex.reporting.group_findings import GroupView, describe_group
from lexicortex.reporting.heldout import comparisons, leading
from lexicortex.reporting.provenance import software_versions
from lexicortex.reporting.published import why_no_verdict
from lexicortex.reporting.sentences import describe_lags, describe_voxels, first_few, listed
from lexicortex.reporting.text import describe_text, read_text_scores
from lexicortex.settings import StudySettings
from lexicortex.statistics.contrasts import read_tests
from lexicortex.statistics.groups import FEWEST_SUBJECTS
from lexicortex.storage.tsv import read_tsv

TEMPLATES = Path(__file__).parent / "templates"


def render_report(folder: Path, study: StudySettings, made: Collection[str]) -> str:
    """The page for the results in a folder.

    ``made`` holds the paths, within the folder, of the files that this config asks for. Any
    others stay off the page.
    """

    def image(name: str) -> str:
        return f"data:image/png;base64,{base64.b64encode((folder / name).read_bytes()).decode()}"

    def table(name: str) -> Markup:
        return Markup((folder / f"tables/{name}.html").read_text(encoding="ascii"))

    scores, unit = read_scores(folder / "scores.tsv"), study.dataset.unit
    tests, fdr = read_tests(folder / "tests.tsv"), study.statistics.fdr
    peaks = {s: find_peak(read_tsv(folder / f"lags/{s}.tsv", ())) for s in study.dataset.subjects}
    stories = {s: story_peaks(read_tsv(folder / f"lags/stories/{s}.tsv", ["story"])) for s in peaks}
    tested = {subject: study.dataset.test_story_of(subject) for subject in peaks}
    voxels = read_tsv(folder / "tables/table3.tsv", ["subject"])
    compared = list(comparisons(scores, tests))
    simulated = bool(scores.simulated.any())
    group = GroupView.of(read_group(folder / "group.tsv"), study) if study.has_group_view else None
    has_listeners = "figures/listeners.png" in made
    flags = [*flag_warnings(read_listeners(folder / "listeners.tsv"))] if has_listeners else []
    order = [*(name for name in PROTOCOLS if name not in HELD_OUT), *HELD_OUT]
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html").render(
        study=study,
        subjects=listed(study.dataset.subjects),
        drawn=drawn_subjects(study),
        group=list(describe_group(group)) if group else [],
        leads=bool(group and group.n_subjects >= FEWEST_SUBJECTS),
        has_regions=bool(group and len(group.select("r", overall=False))),
        each_in_turn=PROTOCOLS[study.strictest_protocol].tests_every_story,
        flagged=list(first_few(flags, "listeners.tsv")),
        unit=unit,
        test_stories=dict.fromkeys(tested.values()),
        simulated=simulated,
        made=made,
        image=image,
        table=table,
        held_out={name: PROTOCOLS[name].label for name in HELD_OUT},
        tables={name: table_names(study, name) for name in study.protocols},
        protocols=[name for name in order if name in study.protocols],
        best_share=BEST_SHARE,
        findings=[(own, list(describe(own, fdr, unit))) for own in compared],
        headlines=[(own, list(headline(own, fdr, unit))) for own in compared[:1]],
        partitions={
            protocol: list(describe_partition(leading(own), study.all_partitions, fdr))
            for protocol, own in tests.query("contrast == 'partition'").groupby("protocol")
        },
        text=_text(folder, study) if study.text else [],
        out_of_time=any(lag_warnings(s, peak, stories[s]) for s, peak in peaks.items()),
        repeated=(voxels.repeats > 1).any(),
        lags=list(describe_lags(peaks, stories, tested)),
        voxels=list(describe_voxels(voxels, study.ev_threshold, unit)),
        reproduction=_reproduction(folder, study, simulated),
        recordings=read_tsv(folder / "data.tsv", ["subject", "story"]).to_dict("records"),
        config=(folder / "config.yaml").read_text(encoding="utf-8"),
        checkpoints=_checkpoints(folder, made),
        versions=software_versions(),
        inputs=read_tsv(folder / "inputs.tsv", ["path"]).to_dict("records"),
    )


def _text(folder: Path, study: StudySettings) -> list[str]:
    runs = read_tsv(folder / "data.tsv", ["subject", "story"])
    trained = runs[runs.story != runs.subject.map(study.dataset.test_story_of)]
    hours = (trained.trs * trained.repeats).groupby(trained.subject).sum() * study.dataset.tr / 3600
    scores = read_text_scores(folder / "text_scores.tsv")
    return list(describe_text(scores, hours, study.statistics.fdr))


def _reproduction(folder: Path, study: StudySettings, simulated: bool) -> str:
    if PUBLISHED not in study.protocols:
        return f"No verdict, because the study does not run the paper's protocol, {PUBLISHED}."
    if reason := why_no_verdict(study, simulated):
        return f"No verdict, because {reason}."
    verdicts = read_tsv(folder / "tables/published.tsv", ["verdict"]).verdict
    counts = "; ".join(f"{verdict}: {n}" for verdict, n in Counter(verdicts).most_common())
    return f"Of the {len(verdicts)} values that its text quotes, {counts}."


def _checkpoints(folder: Path, made: Collection[str]) -> list[dict[str, str]]:
    return [
        {"use": name[len("models/") : -len(".json")], **json.loads((folder / name).read_bytes())}
        for name in made
        if name.startswith("models/")
    ]
