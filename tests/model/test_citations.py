import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smriti.model.citations import Content

TEXT = "def a():\n    return 1\n\ndef b():\n    return 1\n"


def found(text, lines, encoding="utf-8"):
    return Content(text.encode(encoding)).find(Content(TEXT.encode()).cite(lines))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "  \n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_line_ends_and_encodings_are_no_change(ending, encoding):
    saved = TEXT.rstrip().replace("\n", ending)
    assert (found(saved, (1, 2), encoding), found(saved, (), encoding)) == ((1, 2), ())


def test_a_twin_does_not_stand_in_for_an_edited_line():
    assert found(TEXT.replace("return 1", "return 2", 1), (2, 2)) is None
    assert found("\n" + TEXT, (2, 2)) == (3, 3)


def test_a_binary_file_is_compared_byte_for_byte():
    assert Content(b"\0\r\n").find(Content(b"\0\n").cite(())) is None


padding = st.lists(st.sampled_from(["", "def b():", "pass", "# note"]), max_size=6)


@settings(derandomize=True, deadline=None)
@given(padding, padding)
def test_lines_are_found_wherever_they_move(above, below):
    moved = "\n".join([*above, "def a():", "    return 1", *below])
    assert found(moved, (1, 2)) == (len(above) + 1, len(above) + 2)
    assert found(moved.replace("return 1", "return 2"), (1, 2)) is None
