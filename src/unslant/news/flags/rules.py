"""The built-in rules, a newsroom's changes to them, and where they apply in a sentence."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, unknown_choice
from unslant.core.files.structured import lower_keys, read_document
from unslant.core.files.text import display_name
from unslant.core.language import LANGUAGES
from unslant.news.flags.conditions import CONDITIONS
from unslant.news.patterns import Hit, compiled
from unslant.news.scene import Scene

NAMES = "NAMES"  # in place of a pattern: every proper name

_BUILT_IN = Path(__file__).parent / "data" / "rules.toml"
_KEYS = ("pattern", "unless", "beside", "when", "message", "guideline", "enabled")

Wording = Mapping[str, str]  # language -> text


@dataclass(frozen=True)
class Rule:
    name: str
    message: Wording
    guideline: Wording
    pattern: tuple[str, ...] = ()  # alternatives
    unless: tuple[str, ...] = ()  # a hit that overlaps one of these is dropped
    beside: tuple[str, ...] = ()  # one of these must be in the sentence too
    when: tuple[str, ...] = ()  # keys of CONDITIONS
    enabled: bool = True


def load_rules(files: Iterable[StrPath] = (), off: Iterable[str] = ()) -> tuple[Rule, ...]:
    """The built-in rules, changed by each of `files` in turn, less those named in `off`."""
    rules = dict(_built_in())
    for file in files:
        rules = _changed(rules, read_document(file), display_name(file))
    rules = _switched_off(rules, off)
    return tuple(rule for rule in rules.values() if rule.enabled)


@cache
def _built_in() -> dict[str, Rule]:
    return _changed({}, read_document(_BUILT_IN), _BUILT_IN.name)


def _changed(rules: dict[str, Rule], document: Any, file: str) -> dict[str, Rule]:
    place = file
    try:
        changes = _table(document, ("off", "guidelines", "rules"))
        guidelines = _table(changes.get("guidelines", {}))
        for name, entry in _table(changes.get("rules", {})).items():
            place = f"{file}, rule {name}"
            rules = {**rules, name: _rule(name, rules.get(name), _table(entry, _KEYS), guidelines)}
        place = file
        return _switched_off(rules, _texts("off", changes.get("off", [])))
    except UnslantError as error:
        raise UnslantError(f"{place}: {error}") from error


def _switched_off(rules: dict[str, Rule], names: Iterable[str]) -> dict[str, Rule]:
    for name in names:
        if name not in rules:
            raise unknown_choice("rule", name, rules)
        rules = {**rules, name: replace(rules[name], enabled=False)}
    return rules


def _rule(name: str, old: Rule | None, entry: dict[str, Any], guidelines: dict[str, Any]) -> Rule:
    """Lists are added to those of a rule that exists; wordings replace its own."""
    if old is None and not (entry.get("pattern") and entry.get("message")):
        raise UnslantError("a new rule needs a pattern and a message. Add them, or correct the rule's name.")
    rule = old or Rule(name, {}, {"it": "Regola della redazione", "en": "House rule"})
    lists = {key: _texts(key, entry.get(key, [])) for key in ("pattern", "unless", "beside", "when")}
    for pattern in (*lists["pattern"], *lists["unless"], *lists["beside"]):
        compiled(pattern)
    for condition in lists["when"]:
        if condition not in CONDITIONS:
            raise unknown_choice("condition", condition, CONDITIONS)
    enabled = entry.get("enabled", rule.enabled)
    if not isinstance(enabled, bool):
        raise UnslantError("enabled must be true or false, without quotation marks.")
    guideline = entry.get("guideline", rule.guideline)
    return Rule(
        name,
        _wording("message", entry.get("message", rule.message)),
        _wording(
            "guideline", guidelines.get(guideline, guideline) if isinstance(guideline, str) else guideline
        ),
        rule.pattern + lists["pattern"],
        rule.unless + lists["unless"],
        rule.beside + lists["beside"],
        rule.when + lists["when"],
        enabled,
    )


def _table(value: Any, allowed: tuple[str, ...] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UnslantError(
            f"expected keys with values, not {str(value)[:40]!r}. Write a rule under [rules.NAME]."
        )
    table = lower_keys(value)
    for key in table:
        if allowed and key not in allowed:
            raise unknown_choice("key", key, allowed)
    return table


def _texts(key: str, value: Any) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) and item.strip() for item in items):
        raise UnslantError(f"{key} must be text in quotation marks, or a list of such texts.")
    return tuple(items)


def _wording(key: str, value: Any) -> Wording:
    """One text serves for both languages."""
    texts = _table(value, LANGUAGES) if isinstance(value, dict) else {"it": value}
    if not texts or not all(isinstance(text, str) and text.strip() for text in texts.values()):
        raise UnslantError(f'{key} must be text, or {{ it = "...", en = "..." }}.')
    return {language: texts.get(language) or next(iter(texts.values())) for language in LANGUAGES}


@dataclass(frozen=True)
class Finding:
    rule: Rule
    hit: Hit


def apply_rules(scene: Scene, rules: Sequence[Rule]) -> tuple[Finding, ...]:
    """In the order of the text. A rule's hits never overlap each other."""
    findings = [Finding(rule, hit) for rule in rules for hit in _hits(scene, rule)]
    return tuple(sorted(findings, key=lambda finding: finding.hit.start))


def _hits(scene: Scene, rule: Rule) -> Iterator[Hit]:
    line = scene.line
    hits = [hit for pattern in rule.pattern for hit in _matches(scene, pattern)]
    if not hits:
        return
    barred = {at for pattern in rule.unless for hit in line.find(pattern) for at in range(hit.start, hit.end)}
    nearby = [hit for pattern in rule.beside for hit in line.find(pattern)]
    covered = 0
    for hit in sorted(hits, key=lambda hit: (hit.start, -hit.end)):
        if hit.start < covered or not barred.isdisjoint(range(hit.start, hit.end)):
            continue
        if (nearby or not rule.beside) and all(CONDITIONS[name](scene, hit) for name in rule.when):
            covered = hit.end
            yield hit


def _matches(scene: Scene, pattern: str) -> Iterator[Hit]:
    if pattern == NAMES:
        return (Hit(start, end, {}) for start, end in scene.people.names.items())
    return scene.line.find(pattern)
