"""The ``lexicortex`` command. Heavy imports wait until a subcommand needs them."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import lexicortex
from lexicortex import applying
from lexicortex.errors import InputError
from lexicortex.storage.bundle import ROOT

STUDY_FILE = "study.yaml"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="lexicortex", description="From audio, language models and fMRI to a report."
    )
    parser.add_argument(
        "--version", action="version", version=f"lexicortex {lexicortex.__version__}"
    )
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help=f"write a commented {STUDY_FILE} in a folder")
    init.add_argument("folder", type=Path)
    init.add_argument("--example", action="store_true", help="add small simulated data to try")
    for name, purpose in (
        ("check", "list every problem, and what a run would download and do"),
        ("run", "run the study; any other arguments go to Snakemake"),
        ("predict", "predict responses to new stimulus, or show what drives a voxel or region"),
        ("decode", "decode text from a new scan"),
    ):
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        command.add_argument("--configfile", help=f"default: {STUDY_FILE}, or else the demo's")
        command.add_argument("--config", nargs="+", default=[], metavar="KEY=VALUE")
        if name in applying.COMMANDS:
            applying.add_arguments(name, command)
    options, others = parser.parse_known_args(arguments)
    if others and options.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    try:
        if options.command == "init":
            from lexicortex.starting.new_study import write_study

            write_study(options.folder / STUDY_FILE, ROOT, example=options.example)
            print(f"Wrote {options.folder / STUDY_FILE}. In its folder, run: lexicortex check")
            return 0
        from lexicortex.storage.config_file import read_config

        config = read_config(config_file := _config_file(options.configfile))
        if options.command == "check":
            lexicortex.Study(_changed(config, options.config)).check()
            return 0
        if options.command in applying.COMMANDS:
            study = lexicortex.Study(_changed(config, options.config))
            applying.COMMANDS[options.command](study, options)
            return 0
        snakemake = [sys.executable, "-m", "snakemake", *others]
        snakemake += [f"--snakefile={ROOT / 'Snakefile'}", f"--configfile={config_file}"]
        snakemake += ["--config", *options.config] if options.config else []
        os.execv(sys.executable, snakemake)  # so that a signal reaches Snakemake itself
    except InputError as error:
        print(error, file=sys.stderr)
        return 1


def _config_file(given: str | None) -> Path:
    if given and not Path(given).exists() and (shipped := ROOT / "config" / given).is_file():
        print(f"There is no {given} here, so this is {shipped}.", file=sys.stderr)
        return shipped
    if given or Path(STUDY_FILE).exists():
        return Path(given or STUDY_FILE)
    print(f"There is no {STUDY_FILE} here, so this is the demo.", file=sys.stderr)
    return ROOT / "config" / "config.yaml"


def _changed(config: dict[str, Any], changes: Sequence[str]) -> dict[str, Any]:
    """Apply --config as Snakemake will."""
    if changes:
        from snakemake.cli import parse_config
        from snakemake.utils import update_config

        try:
            update_config(config, parse_config(changes))
        except ValueError as error:
            raise InputError(f"--config: {error}") from None
    return config
