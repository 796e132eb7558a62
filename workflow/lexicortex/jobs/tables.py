"""The jobs that write a study's tables, and its page."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from lexicortex.datasets.word_files import WordFiles
from lexicortex.evaluation.fits import SCORED, read_fit
from lexicortex.evaluation.responses import Responses
from lexicortex.jobs.job import Summary, table_files
from lexicortex.reporting.choices import ScoreTable
from lexicortex.settings import StudySettings
from lexicortex.statistics.partition import Partition
from lexicortex.stimulus.timing import Timing
from lexicortex.stimulus.word_file import WordFile
from lexicortex.storage.atomic import write_text


class StudyTables(Summary):
    """Tables 1 to 3. ``responses`` has each subject's file and test story."""

    writes = table_files(["table1", "table2", "table3"])

    responses: Mapping[str, tuple[Path, str]]
    features: Mapping[str, Path]
    story: str
    words: WordFile
    timing: Timing
    lowercase: bool
    simulated_words: bool
    ev_threshold: float

    def run(self) -> None:
        from lexicortex.features.stored import read_features
        from lexicortex.reporting.study_tables import model_table, timing_table, voxel_table

        folder, story = self.output.parent, self.story
        words = self.words.read(lowercase=self.lowercase)
        features = {model: read_features(path)[story] for model, path in self.features.items()}
        subjects = {subject: Responses(*own) for subject, own in self.responses.items()}
        n_trs = max(responses.lengths.get(story, 0) for responses in subjects.values())
        timing_table(words, self.timing, story, self.simulated_words).save(folder / "table1")
        model_table(features, story, n_trs).save(folder / "table2")
        voxel_table(subjects, self.ev_threshold).save(folder / "table3")


class ScoreTables(Summary):
    scores: Path
    tables: Mapping[str, ScoreTable]
    ev_threshold: float

    @property
    def patterns(self) -> Sequence[str]:
        return table_files(self.tables)

    def run(self) -> None:
        from lexicortex.evaluation.scores import read_scores
        from lexicortex.reporting.score_tables import score_table

        scores = read_scores(self.scores)
        for name, own in self.tables.items():
            table = score_table(scores, own.mapping, own.direction, own.protocol, self.ev_threshold)
            table.save(self.output.parent / name)


class EvidenceTables(Summary):
    """``tables`` has the kind and the protocol of each, and ``segment`` is in seconds."""

    scores: Path
    tests: Path
    tables: Sequence[tuple[str, str]]
    fdr: float
    segment: float
    partitions: Sequence[Partition] = ()

    @property
    def patterns(self) -> Sequence[str]:
        return table_files(map("_".join, self.tables))

    def run(self) -> None:
        from lexicortex.evaluation.scores import read_scores
        from lexicortex.reporting import evidence_tables as tables
        from lexicortex.statistics.contrasts import read_tests

        both = read_scores(self.scores), read_tests(self.tests)
        for kind, protocol in self.tables:
            scores, tests = (rows[rows.protocol == protocol] for rows in both)
            match kind:
                case "intervals":
                    table = tables.interval_table(scores, self.fdr)
                case "paired":
                    table = tables.paired_table(tests)
                case "partition":
                    table = tables.partition_table(tests, self.partitions)
                case _:
                    table = tables.identification_table(scores, self.segment)
            table.save(self.output.parent / f"{kind}_{protocol}")


class PassageTable(Summary):
    """``heard`` has each subject's test story, with its words and its timing."""

    writes = table_files(["passages"])

    fits: Sequence[Path]
    heard: Mapping[str, tuple[str, WordFile, Timing]]
    segment: int

    def run(self) -> None:
        from lexicortex.reporting.passages import passage_table

        bins = {s: (story, own.bin(words.read())) for s, (story, words, own) in self.heard.items()}
        passage_table([*map(read_fit, self.fits)], bins, self.segment).save(self.stem)


class RegionTable(Summary):
    """``regions`` is a subject's anatomy, or the table that names its parcels."""

    writes = table_files(["regions/{subject}"])
    batch = "views"

    subject: str
    regions: Path
    fits: Sequence[Path]
    ev_threshold: float
    fdr: float
    mapping: str
    protocol: str
    shown: Sequence[tuple[str, str]]

    def run(self) -> None:
        from lexicortex.anatomy.stored import read_regions
        from lexicortex.evaluation.regions import region_scores
        from lexicortex.evaluation.targets import named_columns, read_target_names
        from lexicortex.reporting.region_table import region_table

        are_parcels = self.regions.suffix == ".tsv"
        regions = (
            named_columns(read_target_names(self.regions))
            if are_parcels
            else read_regions(self.regions)
        )
        scores = region_scores(
            (read_fit(path, SCORED) for path in self.fits), regions, self.ev_threshold, self.fdr
        )
        table = region_table(scores, self.mapping, self.protocol, self.shown, are_parcels)
        table.save(self.stem)


class TranscriptTable(Summary):
    writes = table_files(["transcripts"])

    stories: Mapping[str, WordFiles]
    timing: Mapping[str, Timing]
    synthesised: bool

    def run(self) -> None:
        from lexicortex.reporting.transcript_table import transcript_table

        transcript_table(self.stories, self.timing, synthesised=self.synthesised).save(self.stem)


class PublishedTable(Summary):
    writes = table_files(["published"])

    scores: Path
    quoted: Path
    study: StudySettings

    def run(self) -> None:
        from lexicortex.evaluation.scores import read_scores
        from lexicortex.reporting.published import published_table

        published_table(read_scores(self.scores), self.quoted, self.study).save(self.stem)


class ReportPage(Summary):
    writes = ("report.html",)

    study: StudySettings
    shown: Sequence[Path]

    def run(self) -> None:
        from lexicortex.reporting.page import render_report

        made = [path.relative_to(self.folder).as_posix() for path in self.shown]
        write_text(self.output, render_report(Path(self.folder), self.study, made))
