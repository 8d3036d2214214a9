"""Pronouns that are joined to a verb: "salutarla", "chiamalo", "dille"."""

import re

from unslant.debias.people.italian.words import infinitive, is_in, lemma, without_clitic

_IMPERATIVE = re.compile(r"(.{2,}?)(?:a|i|iamo|ate|ete|ite)(lo|la|li|le|gli)")
_IRREGULAR = {"digli": ("dire", "gli"), "dille": ("dire", "le")}
_IRREGULAR |= {f"ecco{pronoun}": ("ecco", pronoun) for pronoun in ("lo", "la", "li", "le")}


def imperative(word: str) -> tuple[str, str] | None:
    """`chiamalo` gives (`chiamare`, `lo`). Only for verbs whose pronoun is a person as a rule."""
    match = _IMPERATIVE.fullmatch(word)
    if word in _IRREGULAR or not match:
        return _IRREGULAR.get(word)
    for verb in (match[1] + ending for ending in ("are", "ere", "ire", "iare")):
        is_other_word = lemma(word) not in ("", verb)  # "servile"
        is_given = match[2] in ("gli", "le") and is_in(verb, "verbs_with_gifts")
        if (is_given or is_in(verb, "verbs_with_people", "verbs_with_receivers")) and not is_other_word:
            return verb, match[2]
    return None


def joined_pronoun(word: str) -> str:
    return (imperative(word) or without_clitic(word))[1]


def verb_of(word: str) -> str:
    return found[0] if (found := imperative(word)) else infinitive(word)
