"""A job: a frozen record of all that some files are made from, and the call that makes them.

Planning imports every job, so each imports what it calls only when it runs.
"""

import hashlib
import json
import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, dataclass_transform

from lexicortex.hardware.needs import Needs
from lexicortex.storage.code import code_digest
from lexicortex.storage.records import Record, forget


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
class Frozen:
    rule: ClassVar[str]
    """What the workflow calls the jobs of a class."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False)(cls)
        cls.rule = re.sub(r"\B[A-Z]", r"_\g<0>", cls.__name__.removesuffix("Job")).lower()


class Job(Frozen):
    """A job reads each `Path` in its fields, and the ``paths`` of each dataclass there.

    It runs again when one of those differs, or a field that is compared, or the code of a class.

    Attributes
    ----------
    folder : what its outputs lie in
    after : other files that it reads, or waits for
    """

    writes: ClassVar[Sequence[str]] = ()
    """Paths within the folder. Fields in braces tell the jobs of a class apart."""
    follows_code: ClassVar[bool] = True
    is_local: ClassVar[bool] = False
    """Whether it stays on a cluster's login node, which has the network."""
    priority: ClassVar[int] = 0
    most_threads: ClassVar[int] = 1

    folder: str
    after: Sequence[Path] = field(default=(), kw_only=True)

    def run(self) -> None:
        raise NotImplementedError

    def needs(self) -> Needs:
        """Of a heavy job, once its inputs are there. A profile says what the others get."""
        raise NotImplementedError

    def threads(self, cores: int) -> int:
        return self.most_threads

    @property
    def gpu(self) -> bool:
        return False

    @property
    def group(self) -> str | None:
        """Short jobs of one group share a submission to a cluster."""
        return None

    @property
    def batch(self) -> str | None:
        """In a large group, the subjects' jobs of one such stage share a process."""
        return None

    @property
    def listener(self) -> str | None:
        """The one subject that it is for."""
        return getattr(self, "subject", None)

    @property
    def patterns(self) -> Sequence[str]:
        return self.writes

    @property
    def wildcards(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in re.findall(r"{(\w+)}", self.patterns[0])}

    @property
    def log_pattern(self) -> str:
        named = re.search("{.*}", self.patterns[0])
        return f"logs/{self.rule}/{named[0]}.log" if named else f"logs/{self.rule}.log"

    @cached_property
    def outputs(self) -> list[Path]:
        wildcards = self.wildcards
        return [Path(self.folder, pattern.format_map(wildcards)) for pattern in self.patterns]

    @property
    def output(self) -> Path:
        return self.outputs[0]

    @property
    def stem(self) -> Path:
        return self.output.with_suffix("")

    @property
    def inputs(self) -> list[Path]:
        return list(self._contents[1])

    @property
    def settings(self) -> str:
        """A digest of its fields."""
        return self._contents[0]

    @cached_property
    def code(self) -> str:
        """A digest of its class, of each one that it holds, and of what they call."""
        return code_digest(*self._contents[2]) if self.follows_code else ""

    def execute(self) -> None:
        """`run` with a log, and record the outputs with the inputs as they were at the start."""
        log = Path(self.folder, self.log_pattern.format_map(self.wildcards))
        forget(self.outputs)
        for path in (log, *self.outputs):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
        handler, logger = logging.FileHandler(log, "w", "utf-8"), logging.getLogger("lexicortex")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logger.setLevel(logger.level or logging.INFO)
        logging.root.addHandler(handler)
        try:
            record = Record.of(self.settings, self.code, self.inputs)
            self.run()
            record.write(self.outputs)
        except Exception:
            logger.exception("The job failed.")
            raise
        finally:
            logging.root.removeHandler(handler)
            handler.close()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Job) and self.settings == other.settings

    def __hash__(self) -> int:
        return hash(self.output)

    @cached_property
    def _contents(self) -> tuple[str, dict[Path, None], dict[type, None]]:
        inputs: dict[Path, None] = {}
        classes: dict[type, None] = {}

        def describe(value: Any) -> Any:
            if value is None or isinstance(value, str | int | float):
                return value
            if isinstance(value, Path):
                inputs[value] = None
                return str(value)
            if is_dataclass(value):
                classes[type(value)] = None
                inputs.update(dict.fromkeys(map(Path, getattr(value, "paths", ()))))
                own = {f.name: getattr(value, f.name) for f in fields(value) if f.compare}
                return [type(value).__name__, describe(own)]
            if hasattr(value, "model_dump"):
                return value.model_dump()
            return [*map(describe, value.items() if isinstance(value, Mapping) else value)]

        return hashlib.sha256(json.dumps(describe(self)).encode()).hexdigest(), inputs, classes


class Summary(Job):
    """One that makes tables or figures from stored results, in moments."""

    group = "summaries"


def table_files(names: Iterable[str]) -> list[str]:
    return [f"tables/{name}.{form}" for name in names for form in ("tsv", "md", "tex", "html")]


def figure_files(names: Iterable[str]) -> list[str]:
    return [f"figures/{name}.{form}" for name in names for form in ("png", "pdf")]
