"""What every job of the workflow needs: a log, a record, and a digest of the code that it runs."""

import atexit
import gc
import hashlib
import logging
import re
import sys
from functools import cache
from pathlib import Path
from types import TracebackType
from typing import Any

from lexicortex.errors import InputError
from lexicortex.records import Record, forget

PACKAGE = Path(__file__).parent
IMPORT = re.compile(rb"^\s*from lexicortex\.([\w.]+) import", re.MULTILINE)
# Settings reach a job as its parameters, and the others hold nothing that a result depends on.
WITHOUT_EFFECT = ("settings", "errors", "files", "jobs", "digests", "records")


def start_job(script: dict[str, Any]) -> Any:
    """Take the job that Snakemake put among a script's globals.

    Log to its file, and show the cause of a failure on the terminal too. Unless it fails,
    record its outputs when it ends, with the inputs as they were when it began.
    """
    snakemake = script["snakemake"]
    # Collecting torch's modules would add half a second to the end of each short job.
    gc.freeze()
    logging.basicConfig(
        filename=snakemake.log[0], filemode="w", encoding="utf-8", format="%(asctime)s %(message)s"
    )
    logging.getLogger("lexicortex").setLevel(logging.INFO)
    logging.captureWarnings(True)

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        atexit.unregister(record.write)
        logging.error("The job failed.", exc_info=(kind, error, trace))
        cause = error if isinstance(error, InputError) else f"{kind.__name__}: {error}"
        print(f"\n{cause}\n", file=sys.stderr)

    forget(snakemake.output)
    record = Record.of_job(snakemake.params, snakemake.input)
    atexit.register(record.write, snakemake.output)
    sys.excepthook = report
    return snakemake


@cache
def code_digest(source: Path) -> str:
    """A digest of a Python file and of every library module that it imports, however indirectly.

    Snakemake does not look into imports, so without this a result would outlive a bug fix.
    """
    code: dict[Path, bytes] = {}
    waiting = [source]
    while waiting:
        if (path := waiting.pop()) in code:
            continue
        code[path] = path.read_bytes()
        for name in IMPORT.findall(code[path]):
            parts = name.decode().split(".")
            if parts[0] not in WITHOUT_EFFECT:
                module = PACKAGE.joinpath(*parts)
                waiting.append(
                    module / "__init__.py" if module.is_dir() else module.with_suffix(".py")
                )
    return hashlib.sha256(b"\0".join(code.values())).hexdigest()[:16]
