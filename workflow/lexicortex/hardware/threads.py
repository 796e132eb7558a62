"""Keep this process to some of the cores."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def limit_threads(cores: int | None) -> Iterator[None]:
    """If torch is first imported here, it takes the limit from the environment, and keeps it."""
    with ExitStack() as limits:
        if cores is not None:
            from unittest.mock import patch

            import scipy.linalg  # noqa: F401 (its threads can be limited only once they exist)
            from threadpoolctl import threadpool_limits

            if torch := sys.modules.get("torch"):
                limits.callback(torch.set_num_threads, torch.get_num_threads())
                torch.set_num_threads(cores)
            limits.enter_context(patch.dict(os.environ, OMP_NUM_THREADS=str(cores)))
            limits.enter_context(threadpool_limits(cores))
        yield
