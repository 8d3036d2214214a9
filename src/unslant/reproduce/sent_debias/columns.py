"""A column of Table 3: one encoder's bias, before and after."""

from dataclasses import dataclass

from unslant.core.errors import collecting_warnings
from unslant.core.progress import Progress
from unslant.debias.audit.check import View
from unslant.debias.audit.checks import association_check
from unslant.debias.audit.mac import MacScore
from unslant.debias.audit.suite import BiasTest
from unslant.debias.eraser import Eraser
from unslant.encoders.remembering import RememberingEncoder
from unslant.reproduce.experiments.seat import PROTOCOLS, EffectSizes, Seat
from unslant.reproduce.sent_debias.material import Material
from unslant.reproduce.sent_debias.tasks import BEFORE


@dataclass(frozen=True)
class Column:
    before: EffectSizes
    after: dict[str, dict[str, EffectSizes]]  # by method, and then by protocol
    mac: dict[str, MacScore]  # before, and after by method
    mac_of_words: dict[str, MacScore]
    templates: dict[str, int]  # by attribute
    doubts: tuple[str, ...]  # what fitting warned of


def measure_column(
    encoder: RememberingEncoder, material: Material, seed: int, progress: Progress
) -> tuple[Column, dict[str, Eraser]]:
    """Also gives the gender erasers, by method."""
    erasers: dict[str, dict[str, Eraser]] = {"gender": {}, "religion": {}}
    doubts = []
    for attribute, fits in zip(erasers, (material.gender_fits, material.religion_fits), strict=True):
        for method, fit in fits.items():
            with collecting_warnings() as warnings:
                erasers[attribute][method] = fit.run(encoder)
            doubts += [f"{attribute}, {method}: {str(each).partition('. ')[0]}" for each in warnings]
    seat = Seat(material.seat, encoder, progress)

    def macs(test: BiasTest) -> dict[str, MacScore]:
        views = {BEFORE: None, **erasers["religion"]}
        return {
            name: association_check(test).measure(View(encoder, each), seed)[0]
            for name, each in views.items()
        }

    column = Column(
        seat.before(),
        {
            method: {protocol: seat.projected(eraser.apply, protocol) for protocol in PROTOCOLS}
            for method, eraser in erasers["gender"].items()
        },
        macs(material.mac),
        macs(material.mac_of_words),
        {attribute: found["sent-debias"].fit.tuples for attribute, found in erasers.items()},
        tuple(doubts),
    )
    return column, erasers["gender"]
