"""The debiasing methods, one to a file, and choosing one by its name."""

from dataclasses import fields, replace
from typing import Any

from unslant.core.errors import unknown_choice
from unslant.debias.methods.hard_debias import HardDebias
from unslant.debias.methods.leace import Leace
from unslant.debias.methods.mean import MeanProjection
from unslant.debias.methods.projection import ProjectionMethod
from unslant.debias.methods.protocol import Method, is_given
from unslant.debias.methods.sent_debias import SentDebias, SentDebiasPaper
from unslant.debias.methods.tune import Tune

# Each with its default options.
METHODS: dict[str, Method] = {
    method.name: method
    for method in (SentDebias(), MeanProjection(), Leace(), Tune(), HardDebias(), SentDebiasPaper())
}
PROJECTIONS = {name: method for name, method in METHODS.items() if isinstance(method, ProjectionMethod)}


def choose_method(method: str | Method, options: dict[str, Any], *, strict: bool = True) -> Method:
    """Give a method, or the one of that name, its `options`.

    An option of no method is an error. If `strict`, so is one of another method.
    """
    if not isinstance(method, Method):
        if method not in METHODS:
            raise unknown_choice("method", str(method), METHODS)
        method = METHODS[method]
    own = [field.name for field in fields(method)]
    known = {*own, *(field.name for other in METHODS.values() for field in fields(other))}
    if unknown := sorted(options.keys() - known):
        raise unknown_choice("option", unknown[0], sorted(known))
    if strict:
        method.refuse({name: value for name, value in options.items() if name not in own})
    return replace(method, **{name: options[name] for name in own if is_given(options.get(name))})


def choose_projection(method: str | Method, options: dict[str, Any]) -> ProjectionMethod:
    """Like `choose_method`, where only a method that yields an eraser will do."""
    chosen = choose_method(method, options) if isinstance(method, Method) or method in PROJECTIONS else None
    if not isinstance(chosen, ProjectionMethod):
        raise unknown_choice("method", chosen.name if chosen else str(method), PROJECTIONS)
    return chosen
