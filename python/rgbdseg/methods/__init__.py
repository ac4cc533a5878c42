"""The table of methods."""

from collections.abc import Callable, Mapping
from inspect import signature

from rgbdseg._base.checks import check_choice
from rgbdseg.methods.base import Method
from rgbdseg.methods.clustering_game import Game
from rgbdseg.methods.learned import Leaves, Objects
from rgbdseg.methods.potts import Potts

METHODS: dict[str, Callable[..., Method]] = {
    "objects": Objects,
    "leaves": Leaves,
    "potts": Potts,
    "game": Game,
}
DEFAULT_METHOD = "objects"


def resolve_method(method: str | Method) -> Method:
    """A name gives that method with its default settings."""
    if isinstance(method, Method):
        return method
    if not isinstance(method, str):
        raise TypeError(f"method must be a name or a settings object such as Potts(), not {method!r}")
    return build_method(method, {})


def build_method(name: str, settings: Mapping[str, object]) -> Method:
    check_choice("method", name, METHODS)
    for setting in settings:
        check_choice(f"a setting of {name!r}", setting, signature(METHODS[name]).parameters)
    return METHODS[name](**settings)
