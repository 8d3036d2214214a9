"""What a model reads: a sentence alone, or with the facts of its case before or after it."""

from dataclasses import dataclass, replace

from unslant.core.errors import unknown_choice
from unslant.news.case import Case
from unslant.news.rewriters.seq2seq.settings import VARIANTS
from unslant.news.rewriters.seq2seq.spacing import ordinary, tokenised
from unslant.news.scenes.scene import Scene

NOT_RECORDED = "non rilevato"  # the records' own words; a gap keeps its place, since facts have no names

# A card's words -> the categories of the corpus's records.
_CATEGORIES = {
    **dict.fromkeys(("marito", "moglie", "consorte"), "coniuge"),
    **dict.fromkeys(("compagno", "compagna", "fidanzato", "fidanzata"), "partner"),
    **dict.fromkeys(("padre", "papà", "madre", "mamma"), "genitore"),
}
_FIREARMS = ("pistola", "fucile", "revolver", "rivoltella", "carabina", "doppietta")


@dataclass(frozen=True)
class Layout:
    variant: str = "base"
    as_authors: bool = False  # tokenised text, and facts in the records' categories
    prefix: str = ""

    def __post_init__(self) -> None:
        if self.variant not in VARIANTS:
            raise unknown_choice("variant", self.variant, VARIANTS)

    def source(self, sentence: str, case: Case) -> str:
        sentence = tokenised(sentence) if self.as_authors else ordinary(sentence)
        if self.variant == "src-meta":
            sentence = f"{sentence} — {self.facts(case)}"
        elif self.variant == "meta-src":
            sentence = f"{self.facts(case)}. {sentence}"
        return f"{self.prefix.strip()} {sentence}".strip()

    def facts(self, case: Case) -> str:
        relationship, weapon = " ".join(case.relationship_words), case.weapon
        if self.as_authors:
            relationship = " ".join(_CATEGORIES.get(word, word) for word in case.relationship_words)
            if weapon and set(weapon.lower().split()).intersection(_FIREARMS):
                weapon = "arma da fuoco"
        facts = (" e ".join(case.victims), case.perpetrator, relationship, weapon, case.town, case.place)
        return ", ".join(fact or NOT_RECORDED for fact in facts)


def publishable(scene: Scene) -> Case:
    """The card without whom a suggestion may not name, since a model writes what it is shown."""
    case, names = scene.case, scene.thread.names
    may_add_him = scene.is_this_case and case.may_add_perpetrator
    return replace(
        case,
        victim=", ".join(name for name in case.victims if name not in names.secret) or None,
        perpetrator=case.perpetrator if may_add_him and case.perpetrator not in names.secret else None,
        relationship=case.relationship if may_add_him else None,
    )
