"""Words in context: names, idioms, and whether "ferita" is a noun or a verb."""

from collections.abc import Collection
from dataclasses import replace

from unslant.italian.nouns import gender_of_name
from unslant.italian.patterns import Line, is_in
from unslant.italian.tokens import keys
from unslant.news.case import Case
from unslant.news.guard.parsing.forms import data, present_of
from unslant.news.guard.parsing.vocabulary import Word, word
from unslant.news.people import People

_FILLER = Word("", frozenset(), frozenset({"grammar", "filler"}))
_NOUNS = frozenset({"thing", "person", "time", "label", "blow"})
_VERBS = frozenset({"wound", "abuse", "deal", "found"})
_ORDINARY = ("determiner", "thing", "place", "veil", "adverb", "weapon", "legal", "motive")
_ALSO_ADJECTIVE = "familiare|omicida|assassina|femminicida"
_OF_SOMETHING_ELSE = "@di !(_{0,2} (@act|@attack|@death|@blow|@event|@vague_event|crimine)) _"
_CONJECTURE = "(può|possono|deve|dev'|devono) (esser* stat[oaie]|aver*)"
_ROLE = """(come|in qualità di|quale|di (essere|esserne) (stat[oaie])?) @article? (presunt[oaie])?
    (mandant[ei]|complic[ei])"""
_ALSO_A_NAME = "clemente|natale|alba|domenica|sabato|primo|secondo|giardino|villa|costa"
_HIDDEN_NAME = f"""(^|,|:|.|e|ma|che) <subject: {_ALSO_A_NAME}> (la|l'|le)? (@have|@kills)
    |(@killed|@wounded|@act) (_){{0,4}} (da|per mano di) <agent: {_ALSO_A_NAME}> (,|.|:|$)"""
_FUNCTIONS = {"grammar": (), "agent": ("link", "agent"), "secondo": ("link", "attribution")}


def name_words(line: Line, people: People) -> set[int]:
    """The words of proper names, less those that only lack an entry in the dictionary: ucciderla, raptus."""
    case = people.case
    names = (case.victim, case.minors, *(each.perpetrator for each in case.each))
    on_card = {*people.home, *keys(" ".join(filter(None, names)))}
    has_case = not (line.text.isupper() or line.text.islower())

    def is_name(at: int, is_alone: bool) -> bool:
        each = word(line.key(at))
        if line.key(at) in on_card and not (is_alone and each.is_a("grammar")):
            return True
        if has_case and at and line.tokens[at - 1].is_word and not line.tokens[at].text.isupper():
            is_adverb = each.is_a("adverb") and not each.base.endswith("mente")  # Clemente
            return not (is_alone and (is_adverb or each.is_a("grammar", "opens_clause", "negation")))
        is_ordinary = each.clitic or each.form or each.is_a(*_ORDINARY)
        is_first_name = gender_of_name(each.base) and not _leads_noun(_word_at(line, at - 1))
        return bool(is_first_name or not is_ordinary or (has_case and not is_alone and not each.clitic))

    spans = people.names.items()
    named = {at for start, end in spans for at in range(start, end) if is_name(at, end - start == 1)}
    # Without capitals to tell, the NATALE of "NATALE L'HA UCCISA" must be taken for a man.
    hidden = (hit.parts.get("subject") or hit.parts["agent"] for hit in line.find(_HIDDEN_NAME))
    return named | {start for start, _ in hidden if not has_case}


def tag(line: Line, named: Collection[int]) -> list[Word]:
    """A word for every token. The first word of an idiom takes its meaning; the others become filler."""
    words = [_in_context(line, at, is_name=at in named) for at in range(len(line))]
    taken: set[int] = set()
    for meaning, patterns in data("meanings")["idioms"].items():
        for hit in (hit for pattern in patterns for hit in line.find(pattern)):
            start, end = hit.parts.get("w", (hit.start, hit.end))
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                words[start:end] = [_idiom(meaning, words[start]), *[_FILLER] * (end - start - 1)]
    return words


def cite_card(line: Line, words: list[Word], case: Case) -> None:
    """After a step, a role and the card's own charge are judged whole, and not as deeds, people or doubts."""
    first = next((at for at, each in enumerate(words) if each.is_a("charge")), len(words))
    cited = {at: "cited_role" for hit in line.find(_ROLE, first) for at in range(hit.start, hit.end)}
    for charge in (keys(each.charge) for each in case.each if each.charge):
        for start in (hit.end for hit in line.find("di|d'|per", first)):
            end = start + len(charge)
            if line.keys[start:end] == charge and not line.at("@di", end):
                cited |= dict.fromkeys(range(start, end), "cited_charge")
    for at, name in cited.items():
        words[at] = Word(words[at].base, words[at].senses, frozenset({"grammar", "idiom", name}))


def _in_context(line: Line, at: int, *, is_name: bool) -> Word:
    found = word(line.key(at))
    if is_name and not found.is_a("number", "negation", "doubt"):
        return Word(line.key(at), frozenset({line.key(at)}), frozenset({"name"}))
    if is_in(found.base, _ALSO_ADJECTIVE) and _word_at(line, at - 1).is_a("thing", "veil"):
        return replace(found, classes=frozenset({"veil"}))  # tragedia familiare, raptus omicida
    if is_in(found.base, "responsabile|autore|autrice") and line.at(_OF_SOMETHING_ELSE, at + 1):
        return replace(found, classes=frozenset({"person"}))  # il responsabile del negozio
    if found.is_a("modal") and line.at(_CONJECTURE, at):
        return replace(found, classes=found.classes | {"doubt"})
    if found.form is None:
        return _as_present(line, at, found)
    if _is_verb(line, at, found):
        return replace(found, classes=found.classes - _NOUNS)
    return replace(found, classes=found.classes - _VERBS, form=None)


def _is_verb(line: Line, at: int, found: Word) -> bool:
    before = _word_at(line, at - 1)
    if found.is_a("adverb", "preposition", "determiner"):
        return False
    if found.form == "infinitive":
        return not is_in(before.base, "@article")
    is_deed = found.is_a("kill", "legal", "light", *_VERBS)
    is_remote_past = before.is_a("clitic") and found.base.endswith("se") and is_deed  # la uccise
    if found.form == "participle" and not is_remote_past:
        is_possible = is_deed or before.is_a("have", "be") or not found.is_a(*_NOUNS)
        return is_possible and not _leads_noun(before) and not _follows_adjective(line, at, found)
    # A report is in the third person: sparo and sfregio are nouns.
    is_third_person = found.base.endswith(("no", "ro")) or not found.base.endswith(("o", "i"))
    if not is_third_person:
        return is_deed and found.base.endswith("i") and not found.is_a("blow") and not _leads_noun(before)
    return (is_deed or not found.is_a(*_NOUNS)) and (before.is_a("clitic") or not _leads_noun(before))


def _follows_adjective(line: Line, at: int, found: Word) -> bool:
    """Le profonde ferite; but not "la sarta ferita"."""
    before = _word_at(line, at - 1)
    is_adjective = before.is_content and not before.is_a("person", "kin") and before.senses != {before.base}
    return found.is_a("blow") and at > 1 and is_adjective and _leads_noun(_word_at(line, at - 2))


def _word_at(line: Line, at: int) -> Word:
    return word(line.key(at) or ",")


def _leads_noun(before: Word) -> bool:
    return before.is_a("determiner", "preposition") and not before.is_a("adverb", "opens_clause")


def _as_present(line: Line, at: int, found: Word) -> Word:
    """La Procura accusa il marito; si cerca; lo denuncia."""
    if not found.base.endswith("a") or not found.is_content or found.is_a("adverb", "preposition", *_NOUNS):
        return found
    follows_pronoun = is_in(line.key(at - 1), "si|non|lo|gli|che")
    takes_object = is_in(line.key(at + 1), "@article|che|:") and not _leads_noun(_word_at(line, at - 1))
    if (follows_pronoun or takes_object) and (infinitive := present_of(found.base)):
        verb = word(infinitive)
        return Word(found.base, found.senses | verb.senses, found.classes | verb.classes, "finite")
    return found


def _idiom(meaning: str, first: Word) -> Word:
    if meaning in _FUNCTIONS:
        return Word(meaning, frozenset(), frozenset({"grammar", "idiom", *_FUNCTIONS[meaning]}))
    meant = word(meaning)
    is_noun = first.is_content and not first.form and not first.is_a("preposition", "negation", "adverb")
    if meant.form is None and not meant.is_a("suicide"):
        return replace(meant, classes=meant.classes | {"idiom"})
    if is_noun and not meant.is_a("death"):  # arma da fuoco
        return Word(first.base, meant.senses, meant.classes - _VERBS | {"idiom", "thing"})
    classes = meant.classes - _NOUNS | {"idiom"}
    form = first.form or ("finite" if first.base == "si" else "participle")
    return Word(first.base if first.form else "", meant.senses, classes, form, first.clitic)
