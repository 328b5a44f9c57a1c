import copy
import pickle
import typing

import pytest

from smriti.model import values


class Standard(typing.NamedTuple):
    x: int
    y: str = "y"
    z: tuple = ()


class Ours(values.NamedTuple):
    x: int
    y: str = "y"
    z: tuple = ()


def assign(value):
    value.x = 2


def add_a_field(value):
    value.other = 2


def matched(value):
    match value:
        case Ours(x, y) | Standard(x, y):
            return x, y


@pytest.mark.parametrize(
    "use",
    [
        lambda shape: shape(1),
        lambda shape: shape(1, "a", (2,)),
        lambda shape: shape(z=(2,), x=1),
        lambda shape: shape(1, z=(2,)).z,
        lambda shape: shape(),
        lambda shape: shape(y="a"),
        lambda shape: shape(1, 2, 3, 4),
        lambda shape: shape(1, x=1),
        lambda shape: shape(1, w=1),
        lambda shape: shape._make([1, "a", ()]),
        lambda shape: (shape._fields, shape._field_defaults, shape.__annotations__),
        lambda shape: shape(1)._replace(y="a")._asdict(),
        lambda shape: shape(1)._replace(w="a"),
        lambda shape: repr(shape(1)).removeprefix(shape.__name__),
        lambda shape: hash(shape(1)),
        lambda shape: pickle.loads(pickle.dumps(shape(1))).y,
        lambda shape: copy.deepcopy(shape(1, "a")).y,
        lambda shape: matched(shape(1)),
        lambda shape: assign(shape(1)),
        lambda shape: add_a_field(shape(1)),
    ],
)
def test_it_behaves_as_the_standard_one(use):
    def outcome(shape):
        try:
            return use(shape)
        except (TypeError, ValueError, AttributeError):
            return "refused"

    assert outcome(Ours) == outcome(Standard)
