"""From each flag to the edits that mend it."""

from collections.abc import Callable, Iterator, Sequence

from unslant.core.progress import Progress, silent
from unslant.news.flags.find import Finding
from unslant.news.italian.patterns import Hit
from unslant.news.rewriters.protocol import Request
from unslant.news.rewriters.rules import blows, deaths, events, passives
from unslant.news.rewriters.rules.draft import Draft
from unslant.news.rewriters.rules.voice import Voice, voices
from unslant.news.scenes.relevance import is_told_as_true, mentions_him
from unslant.news.scenes.scene import Scene

Edit = Callable[[Scene, Draft, Voice, Hit], Iterator[str]]

MAX_TOKENS = 150  # a longer sentence is a list or a splitting fault, and is only flagged

# A sentence gets one addition, from the first of these that can make one: verbs show him best.
_EDITS: tuple[tuple[str, Edit], ...] = (
    ("agentless-passive", passives.name_the_agent),
    ("bare-participle", passives.name_the_agent),
    ("thing-subject", blows.replace_the_cause),
    ("excuse", blows.replace_the_cause),
    ("motive-as-excuse", blows.replace_the_cause),
    ("agentless-passive", blows.name_the_dealer),
    ("found-dead", deaths.name_before_the_finding),
    ("she-dies", deaths.name_who_killed),
    ("act-noun", events.name_the_doer),
    ("tragedy", events.name_the_doer),
)


class RulesRewriter:
    name = "rules"

    def rewrite(self, requests: Sequence[Request], progress: Progress = silent) -> list[list[str]]:
        wordings = []
        for done, request in enumerate(requests):
            progress("Rewriting sentences", done, len(requests))
            wordings.append(list(dict.fromkeys(_wordings(request))))
        return wordings


def _wordings(request: Request) -> Iterator[str]:
    scene = request.scene
    if len(scene.line) > MAX_TOKENS:
        return
    draft, namings = Draft(scene, request.typography), voices(scene.case)
    for hit in _hits(request.findings, "passive-with-agent"):
        if is_told_as_true(scene, hit.start):
            yield from passives.turn_with_own_agent(scene, draft, namings[0] if namings else None, hit)
    if mentions_him(scene):
        return
    for rule, edit in _EDITS:
        for hit in _hits(request.findings, rule):
            if is_told_as_true(scene, hit.start) and (
                texts := [t for v in namings for t in edit(scene, draft, v, hit)]
            ):
                yield from texts
                return


def _hits(findings: Sequence[Finding], rule: str) -> list[Hit]:
    return [finding.hit for finding in findings if finding.rule.name == rule]
