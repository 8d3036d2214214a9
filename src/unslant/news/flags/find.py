"""Rules + a sentence -> where they apply."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unslant.italian.patterns import Hit
from unslant.news.flags.conditions import CONDITIONS
from unslant.news.flags.rules import NAMES, Rule
from unslant.news.scenes.scene import Scene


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
