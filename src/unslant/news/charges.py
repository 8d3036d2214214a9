"""Which deeds a charge holds a person to. A charge that is not known here holds him to none."""

import re
from typing import Literal, get_args

from unslant.core.errors import UnslantError
from unslant.italian.patterns import Line

Deed = Literal["killing", "wounding", "abuse"]
DEEDS: frozenset[Deed] = frozenset(get_args(Deed))

_WILFUL = "volontario|doloso|aggravato|pluriaggravato|premeditato|plurimo"
_COVERS: dict[str, tuple[Deed, ...]] = {
    f"""(duplice|triplice)? (omicidio|femminicidio|uxoricidio|matricidio|assassinio) ({_WILFUL}){{0,3}}
        ((@da|@di (@woman|moglie|compagna|ex)|con) (_)+)? (\\( art (_|.|-)+ \\))?""": ("killing", "wounding"),
    """((tentato|tentativo di) (omicidio|femminicidio)|omicidio (tentato|preterintenzionale)
        |lesioni !(personali? colpose)|percosse|aggressione|sfregio|deformazione) (_){0,8}""": ("wounding",),
    "(violenza sessuale|stupro|abusi sessuali) (_){0,4}": ("abuse",),
}
_NOT_BY_HIS_HAND = "concorso|istigazione|mandante|colpos[oaie]|consenziente|derubricat*|escluso|non"
_NO_OFFENCE = """^ (@preposition|@negation|none|unknown|n (/|.)? [ad]|sconosciut[oa]|ignot[oa]|mandante
    |complice|istigatore)|\\?|forse"""


def checked_charge(charge: str) -> str:
    """As it stands after "accusato di". "Nessuna" must not pass for the card's silence."""
    if Line(charge).has(_NO_OFFENCE) or not any(map(str.isalpha, charge)):
        raise UnslantError(
            f"charge is {charge!r}, which is no offence. Give one, such as maltrattamenti. "
            "With no charge, set status to investigated or unknown. A mandante goes under role.",
            "card_charge",
        )
    return charge.lower() if charge.isupper() or charge.istitle() else charge[0].lower() + charge[1:]


def deeds_charged(charge: str) -> frozenset[Deed]:
    """What a suggestion may say he did, under a charge such as "omicidio e occultamento di cadavere"."""
    if Line(charge).has(_NOT_BY_HIS_HAND):
        return frozenset()
    counts = [Line(count) for count in re.split(r"\s*[,;]\s*|\s+ed?\s+", charge)]
    return frozenset(
        deed
        for pattern, deeds in _COVERS.items()
        if any(count.fills(pattern, 0, len(count)) for count in counts)
        for deed in deeds
    )
