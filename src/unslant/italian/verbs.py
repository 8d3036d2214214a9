"""The verbs of violence in the third person, and the active form of each passive."""

import re
from dataclasses import dataclass
from typing import Literal

SimpleTense = Literal[
    "present", "imperfect", "remote", "future", "conditional", "subjunctive", "past-subjunctive"
]

# The auxiliary of a compound passive -> that of the active: è stata uccisa -> ha ucciso.
COMPOUND = {
    **dict.fromkeys(("è", "sono"), "ha"),
    **dict.fromkeys(("era", "erano"), "aveva"),
    **dict.fromkeys(("sarà", "saranno"), "avrà"),
    **dict.fromkeys(("sarebbe", "sarebbero"), "avrebbe"),
    **dict.fromkeys(("sia", "siano"), "abbia"),
    **dict.fromkeys(("fosse", "fossero"), "avesse"),
}
# The auxiliary of a simple passive -> the tense of the active: venne uccisa -> uccise.
SIMPLE: dict[str, SimpleTense] = {
    **dict.fromkeys(("viene", "vengono"), "present"),
    **dict.fromkeys(("veniva", "venivano"), "imperfect"),
    **dict.fromkeys(("fu", "furono", "venne", "vennero"), "remote"),
    **dict.fromkeys(("sarà", "saranno", "verrà", "verranno"), "future"),
    **dict.fromkeys(("verrebbe", "verrebbero"), "conditional"),
    **dict.fromkeys(("venga", "vengano"), "subjunctive"),
    **dict.fromkeys(("venisse", "venissero", "fosse", "fossero"), "past-subjunctive"),
}

_ENDINGS: dict[SimpleTense, dict[str, str]] = {
    "present": {"a": "a", "e": "e", "i": "isce"},
    "imperfect": {"a": "ava", "e": "eva", "i": "iva"},
    "remote": {"a": "ò", "e": "ette", "i": "ì"},
    "future": {"a": "erà", "e": "erà", "i": "irà"},
    "conditional": {"a": "erebbe", "e": "erebbe", "i": "irebbe"},
    "subjunctive": {"a": "i", "e": "a", "i": "isca"},
    "past-subjunctive": {"a": "asse", "e": "esse", "i": "isse"},
}
# Participle stem -> infinitive, and the forms that no rule gives.
_IRREGULAR: dict[str, tuple[str, dict[SimpleTense, str]]] = {
    "uccis": ("uccidere", {"remote": "uccise"}),
    "trafitt": ("trafiggere", {"remote": "trafisse"}),
    "raggiunt": ("raggiungere", {"remote": "raggiunse"}),
    "tolt": ("togliere", {"remote": "tolse", "subjunctive": "tolga"}),
    "infert": ("inferire", {"remote": "inferse"}),
    "inflitt": ("infliggere", {"remote": "inflisse"}),
    "recis": ("recidere", {"remote": "recise"}),
    "commess": ("commettere", {"remote": "commise"}),
    "esplos": ("esplodere", {"remote": "esplose"}),
    "assalit": ("assalire", {"present": "assale", "subjunctive": "assalga"}),
}


@dataclass(frozen=True)
class Verb:
    stem: str  # of the past participle: uccis, strangolat

    @classmethod
    def of(cls, participle: str) -> "Verb":
        return cls(participle[:-1])

    @property
    def infinitive(self) -> str:
        return _IRREGULAR[self.stem][0] if self.stem in _IRREGULAR else f"{self.stem[:-1]}re"

    def participle(self, ending: str = "o") -> str:
        """`o` before an object, `a` or `e` after its clitic: ha colpito Anna, but l'ha colpita."""
        return self.stem + ending

    def singular(self, tense: SimpleTense) -> str:
        if self.stem in _IRREGULAR and tense in (forms := _IRREGULAR[self.stem][1]):
            return forms[tense]
        root, vowel = self.infinitive[:-3], self.infinitive[-3]
        ending = _ENDINGS[tense][vowel]
        if vowel == "a" and ending[0] in "ei":  # the spelling keeps the sound: soffocherà, brucerà, picchi
            if root[-1] in "cg":
                root += "h"
            elif re.search("[cg]i$", root) or root[-1] == ending[0] == "i":
                root = root[:-1]
        return root + ending


def with_clitic(verb: str, *, plural: bool) -> str:
    """Her or them before a verb. Only the singular elides, and today only before `avere`."""
    if plural:
        return f"le {verb}"
    return f"l'{verb}" if re.match(r"(ha|av\w+|abbia) ", verb) else f"la {verb}"
