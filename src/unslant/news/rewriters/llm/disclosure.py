"""What the default mode may send to a model, and which sentences are not worth sending."""

from unslant.italian.tokens import keys
from unslant.news.case import Case, listed
from unslant.news.guard.check import MAX_CHARS
from unslant.news.rewriters.protocol import Request
from unslant.news.rewriters.rules.engine import RulesRewriter, doer_of
from unslant.news.rewriters.rules.voice import source_of
from unslant.news.rewriters.vetting import may_add_him
from unslant.news.scenes.relevance import mentions_him

_FACTS = ("relationship", "weapon", "town", "place")
_PARTICLES = frozenset({"d'", "da", "dal", "dalla", "de", "dei", "del", "dell'", "della", "di", "la", "lo"})


def shown_facts(request: Request) -> dict[str, str]:
    """The card's values that a wording of this sentence may use; none where it may not give him the deed."""
    scene, names = request.scene, request.scene.thread.names
    case = doer_of(scene, keeps_the_verb=scene.line.has("@killed|@wounded|@blow"))
    if case is None or not may_add_him(request, RulesRewriter().rewrite([request])[0]):
        return {}
    victims = [names.of(name) for name in case.victims]
    values = {name: getattr(case, name) for name in _FACTS}
    values |= {"victim": ", ".join(filter(None, victims)), "perpetrator": names.of(case.perpetrator)}
    if len(victims) > 1 and case.relationship:  # it is to the first victim alone
        values["relationship"] = f"{case.relationship} di {victims[0]}" if victims[0] else None
    secret = _minors_words(case)
    facts = {name: value for name, value in values.items() if value and secret.isdisjoint(keys(value))}
    source = source_of(case) or ""
    if not ("perpetrator" in facts or "relationship" in facts) or not secret.isdisjoint(keys(source)):
        return {}
    status = "accused" if source else case.status
    return facts | {"status": status, "source": source, "gender": case.gender}


def is_worth_asking(request: Request) -> bool:
    """False where no wording could pass the guard and mend a flag."""
    scene, findings = request.scene, request.findings
    has_own_words = any(
        token.is_word and at not in scene.quoted for at, token in enumerate(scene.line.tokens)
    )
    if not has_own_words or len(scene.sentence.text) > MAX_CHARS or _names_a_minor(request):
        return False
    if not findings:
        return mentions_him(scene)
    own = [each for each in findings if each.hit.start not in scene.quoted]
    can_show_him = bool(shown_facts(request)) or mentions_him(scene)
    return any(can_show_him or "perpetrator-hidden" not in each.rule.when for each in own)


def _names_a_minor(request: Request) -> bool:
    """A wording that keeps the name is refused, and the name should not leave the newsroom."""
    line, secret = request.scene.line, _minors_words(request.scene.case)
    return any(each.rule.name == "minor-name" for each in request.findings) or any(
        token.key in secret and (token.text[0].isupper() or line.text.islower()) for token in line.tokens
    )


def _minors_words(case: Case) -> frozenset[str]:
    """Their names, less a surname that an adult on the card shares."""
    minors = [words for name in listed(case.minors) if (words := keys(name))]
    first_names = {words[0] for words in minors}
    people = (keys(name) for name in (*case.victims, case.perpetrator) if name and not case.is_minor(name))
    shared = {word for words in people if len(words) > 1 and first_names.isdisjoint(words) for word in words}
    return frozenset(word for words in minors for word in words if word[0].isalpha()) - shared - _PARTICLES
