"""Run the workflow as a user does, and ask it or the library what is due."""

import os
import re
import subprocess
import sys
from collections import Counter
from contextlib import chdir

import yaml

from fakes import ROOT
from lexicortex import Study


def run(command, folder, check=True, **environment):
    """The output of a command, which must succeed or, without `check`, fail."""
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {key: str(value) for key, value in environment.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (done.returncode == 0) == check, done.stdout[-5000:]
    return done.stdout


def command_for(folder, config=None, *arguments, root=ROOT):
    """The config is a dict or a path, or else the demo's."""
    if isinstance(config, dict):
        (folder / "study.yaml").write_text(
            yaml.safe_dump(config, sort_keys=False), encoding="utf-8"
        )
        config = folder / "study.yaml"
    command = [sys.executable, "-m", "snakemake", "--snakefile", root / "Snakefile", "--cores", "2"]
    return [*command, *arguments, *(["--configfile", config] if config else [])]


def snakemake(folder, config=None, *arguments, check=True, root=ROOT, **environment):
    return run(command_for(folder, config, *arguments, root=root), folder, check, **environment)


def planned(folder, config=None, *arguments, **options):
    """How many jobs of each rule a run would start."""
    output = snakemake(folder, config, "--dry-run", *arguments, **options)
    counts = {rule: int(n) for rule, n in re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE)}
    return {rule: n for rule, n in counts.items() if rule not in ("all", "total")}


def due(folder, config):
    """How many jobs of each rule the library finds due, with fits by their mapping."""
    with chdir(folder):
        jobs = Study(config).plan().due()
    return dict(Counter(f"fit_{j.labels.mapping}" if j.rule == "fit" else j.rule for j in jobs))


def install_and_run_demo(source, parent):
    """Install into a new environment, and run with the package read-only. Give the run's folder."""
    environment, folder = parent / "environment", parent / "my results"
    run([sys.executable, "-m", "venv", environment], parent)
    pip = [environment / "bin/pip", "install", "--constraint", ROOT / "envs/constraints.txt"]
    run([*pip, source], parent, PYTHONPATH="")
    (package,) = environment.glob("lib/*/site-packages/lexicortex")
    run(["chmod", "-R", "a-w", package], parent)
    before = {path: path.stat().st_mtime_ns for path in package.rglob("*")}
    folder.mkdir()
    run([environment / "bin/lexicortex", "run"], folder, PYTHONPATH="")
    assert "Held-out results" in (folder / "results/demo/report.html").read_text(encoding="utf-8")
    # Root may write all the same.
    assert {path: path.stat().st_mtime_ns for path in package.rglob("*")} == before
    run(["chmod", "-R", "u+w", package], parent)
    return folder


def build_wheel(folder):
    run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], ROOT)
    return next(folder.glob("*.whl"))


def site_profile(folder, resources=(), **settings):
    """The shipped profile, with a site's changes."""
    config = yaml.safe_load((ROOT / "profiles/slurm/config.yaml").read_text()) | settings
    config["default-resources"].update(resources)
    (folder / "site").mkdir(exist_ok=True)
    (folder / "site/config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    return f"--workflow-profile={folder / 'site'}"
