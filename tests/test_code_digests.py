import pytest

from fakes import forget_code
from lexicortex.storage.code import code_digest

JOB = """
import lexicortex.b as b, lexicortex.c as c
LIMIT, OTHER = 1, 2
class Job:
    label = "one"
    def run(self): return b.y + LIMIT
    def needs(self): return c.z
class Another: x = 1
"""


@pytest.fixture
def digest(package):
    (package / "sub").mkdir()

    def of(root="lexicortex.a", **modules):
        for name, text in modules.items():
            (package / f"{name.replace('_', '/', 1)}.py").write_text(text)
        forget_code()
        return code_digest(root)

    of(sub___init__="", sub_b="y = 1", b="y = 1", c="z = 1")
    return of


@pytest.mark.parametrize(
    "line",
    [
        "from lexicortex.sub.b import y",
        "from lexicortex.sub import b as other",
        "import os, lexicortex.sub.b",
        "from .sub.b import (\n    y,\n)",
        "def f():\n    if True: from .sub import b",
        "importlib.import_module('lexicortex.sub.b')",
        "ENTRIES = ['lexicortex.sub.b:y']",
    ],
)
def test_any_style_of_import_is_followed_and_nothing_else(digest, line):
    first = digest(a=line)
    assert first == digest(c="z = 2") != (second := digest(sub_b="from ..b import y"))
    assert second != (third := digest(b="y = 2")) != digest(sub___init__="x = 1") != third


def test_comments_docstrings_layout_and_types_only_imports_play_no_part(digest):
    plain = digest(a="def f(x):\n    return [x, 'text']\nN = 1")
    dressed = '''"""A module."""
if TYPE_CHECKING:
    from lexicortex.c import z
def f(x):  # why
    """What."""
    return [
        x, "text",
    ]
N = 1
"""Its meaning."""
'''
    assert plain == digest(a=dressed) != digest(a=dressed.replace("text", "other"))
    assert digest(a="x = 1") != digest(a="x = 1.0") != digest(a="x = '1.0'")


@pytest.mark.parametrize(
    ("changes", "counts"),
    [
        ({"b": "y = 2"}, True),
        ({"a": JOB.replace("= 1, 2", "= 3, 2")}, True),
        ({"a": JOB.replace("b.y +", "b.y -")}, True),
        ({"a": JOB + "LIMIT.append(4)"}, True),
        ({"a": JOB + "if OTHER: from lexicortex.c import z as LIMIT"}, True),
        ({"c": "z = 2"}, False),
        ({"a": JOB.replace("x = 1", "x = 2").replace("one", "two")}, False),
    ],
)
def test_a_class_counts_with_what_it_names_and_without_its_scheduling(digest, changes, counts):
    job = type("Job", (), {"__module__": "lexicortex.a"})
    assert (digest(job, a=JOB) != digest(job, **changes)) == counts
