import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smriti.model.globs import covers, overlap


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("src/**/api", "src/api"),
        ("src", "src/api/users.py"),
        ("./src/api/", "src\\api\\users.py"),
        ("src/*.py", "src/test_*"),
        ("*.py", "src/api"),
        ("src/{api,web}/*", "src/web/app.js"),
        ("conf.d", "conf.d/10-db"),
        ("db/00[0-4]*", "db/00[4-9]*"),
        ("app/[id]/page.tsx", "app/[id]"),
        (".", "anything"),
    ],
)
def test_patterns_that_can_name_one_file_overlap(a, b):
    assert overlap(a, b) and overlap(b, a)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("src/api", "src/api2"),
        ("**/*.py", "**/*.js"),
        ("src/**/*.py", "src/docs/index.md"),
        ("src/**", "tests/**"),
        ("db/00[0-3]*", "db/00[4-9]*"),
        ("src/{api,web}", "src/cli"),
    ],
)
def test_patterns_that_cannot_name_one_file_do_not_overlap(a, b):
    assert not overlap(a, b) and not overlap(b, a)


def test_a_folder_covers_its_files_and_not_the_other_way_round():
    assert covers("src", "src/api/users.py")
    assert covers("src/**/users.py", "src/users.py")
    assert not covers("src/api/users.py", "src")
    assert not covers("src/*.py", "src/api/users.py")


def test_a_path_is_never_read_as_a_pattern():
    assert not covers("src/users.py", "src/*.py")
    assert covers("app/[id].tsx", "app/[id].tsx")


def paths_of(*names):
    return st.lists(st.sampled_from(names), min_size=1, max_size=4).map("/".join)


patterns = paths_of("a", "ab", "b", "*", "**", "a*", "*b", "?", "[ab]", "{a,b}")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(patterns, patterns, paths_of("a", "ab", "b"))
def test_two_patterns_that_cover_one_path_overlap(a, b, path):
    assert overlap(a, b) == overlap(b, a)
    assert overlap(a, b) or not (covers(a, path) and covers(b, path))
