"""The value of a number, in digits or in words: 35, trentacinque, 35enne, vent', duplice."""

import re
from functools import cache

_SMALL = """due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici quindici sedici
    diciassette diciotto diciannove"""
_TENS = "venti trenta quaranta cinquanta sessanta settanta ottanta novanta"
_OTHERS = {"duplice": 2, "doppio": 2, "doppia": 2, "entrambe": 2, "entrambi": 2, "triplice": 3, "mille": 1000}
_AGE = re.compile(r"(.+)enn[ei]")


def value_of(key: str) -> str | None:
    """As text, so that 6,40 and 6:40 are the same. `uno` is left out: it is mostly the article."""
    age = _AGE.fullmatch(key)
    stem = age[1] if age else key.removesuffix("'")
    if re.fullmatch(r"\d[\d.,:]*", stem):
        return (
            re.sub(r"[.,:]", ":", re.sub(r"\.(?=\d{3}\b)", "", stem)).removesuffix(":00").lstrip("0") or "0"
        )
    endings = ("",) if stem == key else ("", "a", "e", "i", "o")
    found = (_words().get(stem.replace("è", "e") + ending) for ending in endings)
    return next((str(value) for value in found if value), None)


def is_age(key: str) -> bool:
    return _AGE.fullmatch(key) is not None and value_of(key) is not None


@cache
def _words() -> dict[str, int]:
    words = {name: value for value, name in enumerate(_SMALL.split(), 2)}
    units = {"uno": 1, "un": 1, "una": 1} | {name: value for name, value in words.items() if value < 10}
    for tens, name in enumerate(_TENS.split(), 2):
        words[name] = tens * 10
        words |= {(name[:-1] if unit[0] in "uo" else name) + unit: tens * 10 + n for unit, n in units.items()}
    below = words | units | {"": 0}
    for prefix, hundreds in ({"": 1} | {name: n for name, n in units.items() if n > 1}).items():
        words |= {f"{prefix}cento{name}": hundreds * 100 + value for name, value in below.items()}
    return words | _OTHERS
