"""Run the workflow as a user does."""

import re
import subprocess
import sys

import yaml

from fakes import ROOT


def snakemake(folder, config=None, *arguments, check=True):
    """Run in a folder, with a config given as a dict or a path, or else with the demo's."""
    if isinstance(config, dict):
        (folder / "study.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
        config = folder / "study.yaml"
    command = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--cores", "2"]
    command += [*arguments, *(["--configfile", config] if config else [])]
    run = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert (run.returncode == 0) == check, run.stdout[-5000:]
    return run.stdout


def planned(folder, config=None, *arguments):
    """How many jobs of each rule a run would start."""
    output = snakemake(folder, config, "--dry-run", *arguments)
    counts = {rule: int(n) for rule, n in re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE)}
    return {rule: n for rule, n in counts.items() if rule not in ("all", "total")}
