# The functions that both kinds of study share.

import re
from dataclasses import asdict

from lexicortex.errors import InputError, suggest
from lexicortex.features.checkpoints import local_folder, model_files
from lexicortex.jobs import PACKAGE, code_digest
from lexicortex.settings.parsing import parse_as, read_config

ROOT = Path(workflow.basedir)
ENVIRONMENT = str(ROOT / "envs" / "environment.yaml")


def open_study(kind, find_sources):
    """The settings and the files of the study, or else a plain list of what is wrong."""
    try:
        for config_file in workflow.config_settings.configfiles:
            read_config(Path(config_file))
        study = parse_as(kind, config)
        return study, find_sources(study, ROOT / "resources")
    except InputError as error:
        raise SystemExit(str(error)) from None


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def code(script):
    """A parameter that changes when a script, or the library code behind it, does."""
    return code_digest(ROOT / "workflow" / "scripts" / f"{script}.py")


def table_files(name, category="Tables"):
    stem = f"{RESULTS}/tables/{name}"
    return [*multiext(stem, ".tsv", ".md", ".tex"), report(f"{stem}.html", category=category)]


def figure_files(name, category):
    stem = f"{RESULTS}/figures/{name}"
    return [report(f"{stem}.png", category=category), f"{stem}.pdf"]
