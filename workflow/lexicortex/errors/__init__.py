"""The error for problems that a user can fix."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A file or setting cannot be used. The message says which, why, and what to do."""


def suggest(name: object, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to a mistyped name, or else lists the choices."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(str(name).lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[nearest[0]]!r}?"
    listed = sorted(by_lower_case.values())
    if len(listed) > 20:
        listed[20:] = ["..."]
    return f"Expected one of: {', '.join(listed)}." if listed else ""


@contextmanager
def noting(problems: list[str], prefix: str = "") -> Iterator[None]:
    """Add an error to a list of problems, and go on."""
    try:
        yield
    except InputError as error:
        problems.append(f"{prefix}{error}")


def list_problems(heading: str, problems: Iterable[str]) -> InputError:
    """One error for many problems, so that a user can fix them all before the next try."""
    return InputError("\n  - ".join([heading, *dict.fromkeys(problems)]))
