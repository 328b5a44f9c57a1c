"""A few rounds of each target, so that the fuzzer keeps up with the program."""

import sys

import pytest
from fuzzing import TARGETS, findings
from fuzzing.lab import sealed_lab, unforged

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX timers")


def test_a_short_run_finds_nothing_but_what_is_planted():
    with sealed_lab() as lab:
        for name, target in TARGETS.items():
            assert list(findings(lab, target, range(1))) == [], name
        for planted in (lambda *_: 1 / 0, lambda *_: unforged("state", "a\n## FORGED")):
            assert len(list(findings(lab, planted, range(2)))) == 1
