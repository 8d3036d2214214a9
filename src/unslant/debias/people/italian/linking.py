"""Makes a noun and the one that it is said of change gender together."""

from unslant.debias.people.italian.chunks import Phrase
from unslant.debias.people.italian.inflection import MASCULINE, form_of
from unslant.debias.people.italian.people import looks_like_a_role
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.words import (
    is_adjective,
    is_in,
    is_plain_adjective,
    masculine,
    may_be_adjective,
)

_ONE_OF = ("un", "nessun", "ciascun", "ognun", "alcun", "molt", "qualcun", "prim", "ultim")


def link(text: Text, phrase: Phrase, subject: Phrase) -> None:
    if subject is phrase or (phrase.is_name and phrase.is_thing):
        return
    # A masculine noun may be said of a woman, but not the reverse.
    fits = subject.form.fits(
        phrase.form._replace(gender=None) if phrase.form.gender == MASCULINE else phrase.form
    )
    if phrase.if_said_of_someone or phrase.if_subject:
        may_be_thing = phrase.form.gender != MASCULINE and is_in(text.word(phrase.head), "also_things")
        unwritten = not subject.is_written and not may_be_thing
        phrase.swapped |= fits and (subject.swapped or unwritten)
    elif phrase.is_thing and subject.swapped and subject.form.fits(phrase.form):
        _link_unlisted(text, phrase)
    if phrase.swapped and subject.swapped and not is_in(text.word(phrase.head), "said_of_women"):
        subject.form = subject.form.completed(phrase.form._replace(plural=None))
    if phrase.swapped and not subject.swapped:
        _spread(text, phrase, subject)


def _spread(text: Text, phrase: Phrase, subject: Phrase) -> None:
    """The predicate changes gender, so its subject must be able to."""
    noun = text.word(subject.head)
    is_bare = not (subject.has_determiner or text.is_closed(subject.head))
    if not subject.is_written or subject.if_subject:
        subject.swapped = True
    elif not (phrase.mentions or phrase.agreeing):
        return
    elif subject.is_name or (is_bare and text.tokens.is_capitalised(subject.head)):
        is_surname = noun.endswith("i") and subject.stop == subject.head + 1
        subject.swapped, subject.doubtful = True, not is_surname
    elif masculine(noun) in ("questo", "quello"):
        subject.swapped = True
        subject.agreeing.append(subject.head)
    elif (
        phrase.has_determiner
        and is_adjective(noun)
        and (stands_alone(noun) or stands_alone(text.word(subject.head - 1)))
    ):
        subject.swapped = True  # "l'ultima arrivata è una ragazza"
        subject.agreeing.append(subject.head)
    elif not phrase.has_determiner and not is_in(noun, "fixed_gender", "pronouns"):
        phrase.doubtful = True


def _link_unlisted(text: Text, phrase: Phrase) -> None:
    """A noun that the lexicon lacks follows its subject if its ending is regular: "è una liutaia"."""
    head = text.word(phrase.head)
    if is_in(head, "fixed_gender", "times"):
        return
    compared = text.word(phrase.head - 1) in ("più", "meno")
    alone = compared or stands_alone(head)
    shows_gender = (is_adjective(head) or head in ("quello", "quella")) and form_of(head).fits(phrase.form)
    describes = is_in(masculine(head), "personal", "other") or head[:-1].endswith(("an", "iv", "uos"))
    is_bare = not (phrase.has_determiner or phrase.preposition or text.is_closed(phrase.head))
    is_one_who = head in ("uno", "una") and text.joined(phrase.stop) == "che"
    if is_one_who or (is_bare and head[-1] in "oa" and may_be_adjective(head)):
        shows_gender = describes = True
    is_loan = head[-1] not in "aeiouàèéìòù" and head.endswith(("er", "or", "ist", "ant"))
    if alone or is_loan or looks_like_a_role(head) or (shows_gender and describes and not phrase.preposition):
        phrase.swapped = True
        phrase.agreeing += [phrase.head] if shows_gender or looks_like_a_role(head) else []


def is_unknown_role(text: Text, phrase: Phrase, subject: Phrase) -> bool:
    """With no article, a predicate that shows its subject's gender is a role as a rule: "è sguattera"."""
    head = text.word(phrase.head)
    if (
        phrase.is_human
        or phrase.has_determiner
        or phrase.preposition
        or phrase.is_name
        or text.is_closed(phrase.head)
    ):
        return False
    return (
        head[-1] in "oa"
        and subject.form.fits(phrase.form)
        and not is_in(head, "fixed_gender", "times", "plain")
    )


def link_partitive(text: Text, phrase: Phrase, last: Phrase, is_said_of_person: bool) -> None:
    """In "uno dei miei fratelli" the pronoun has the noun's gender."""
    head = text.word(last.head)
    is_one = head[:-1] in _ONE_OF or stands_alone(head) or text.word(last.head - 1) in ("più", "meno")
    if not (is_one and phrase.preposition in ("del", "di") and phrase.form.plural):
        return
    if is_said_of_person:
        link_peers(text, phrase)
    if phrase.swapped or phrase.if_subject:
        phrase.swapped = last.swapped = True
        last.agreeing += [last.head] * _shows_gender(head)


def link_peers(text: Text, phrase: Phrase) -> None:
    """Those whom a person is one of: "una delle prime", "tra i più stimati", "tra i fondatori"."""
    head = text.word(phrase.head)
    compared = text.word(phrase.head - 1) in ("più", "meno")
    if phrase.is_human:
        phrase.swapped |= phrase.if_subject
    elif (
        compared
        or (head.endswith(("tori", "trici")) and looks_like_a_role(head[:-1] + "e"))
        or stands_alone(head)
    ):
        phrase.swapped = True
        phrase.agreeing += [phrase.head] * _shows_gender(head)


def _shows_gender(word: str) -> bool:
    return not (is_plain_adjective(word) or is_in(word[:-1] + "e", "plain"))


def stands_alone(word: str) -> bool:
    return is_in(word, "stand_alone") or is_in(masculine(word), "stand_alone")
