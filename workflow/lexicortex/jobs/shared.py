"""The jobs that both kinds of study have: downloads, and the lists of settings and inputs."""

from collections.abc import Iterable
from dataclasses import field
from pathlib import Path

import yaml

from lexicortex.datasets.downloads import Download, fetch
from lexicortex.datasets.finder import DOWNLOADS
from lexicortex.features.checkpoints import fetch_checkpoint, local_folder, model_files
from lexicortex.jobs.job import Job, Summary
from lexicortex.jobs.plan import Plan
from lexicortex.settings.fields import Section
from lexicortex.storage.atomic import write_text


class DownloadJob(Job):
    """Fetch one file of a public dataset. Where a verified file came from changes no result."""

    writes = ("{file}",)
    follows_code, is_local, priority = False, True, 2

    file: str
    download: Download
    mirror: str | None = field(compare=False)

    def run(self) -> None:
        fetch(self.download, self.output, Path(self.mirror) if self.mirror else None)


class FetchModel(Job):
    """Download what is needed of a model, and record where it lies."""

    writes = ("models/{use}.json",)
    follows_code, is_local, priority = False, True, 4

    use: str
    id: str
    revision: str | None
    mirror: str | None = field(compare=False)
    table_only: bool = False

    def run(self) -> None:
        own = fetch_checkpoint(
            self.id, self.revision, table_only=self.table_only, mirror=self.mirror
        )
        own.write(self.output)

    @property
    def paths(self) -> list[Path]:
        return model_files(folder) if (folder := local_folder(self.id, self.mirror)) else []


class SaveConfig(Job):
    """Record the config that was run, with every default filled in."""

    writes = ("config.yaml",)
    follows_code, is_local = False, True

    study: Section

    def run(self) -> None:
        text = yaml.safe_dump(self.study.model_dump(), sort_keys=False, allow_unicode=True)
        write_text(self.output, text)


class InputChecksums(Summary):
    writes = ("inputs.tsv",)

    def run(self) -> None:
        from lexicortex.reporting.provenance import input_checksums
        from lexicortex.storage.tsv import write_tsv

        write_tsv(input_checksums(map(str, self.inputs)), self.output)


def plan_downloads(plan: Plan, downloads: Iterable[Download], mirror: str | None) -> None:
    for own in downloads:
        plan.add(DownloadJob(DOWNLOADS, f"{own.source}/{own.path}", own, mirror))


def plan_provenance(plan: Plan, study: Section, inputs: Iterable[str]) -> list[Job]:
    checksums = InputChecksums(plan.results, after=[*map(Path, inputs)])
    return [plan.add(SaveConfig(plan.results, study)), plan.add(checksums)]
