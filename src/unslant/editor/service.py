"""What the editor's routes do, without HTTP. Any number of threads may call it."""

import io
import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import asdict, replace
from itertools import takewhile
from typing import Any, Literal

from unslant.core.errors import UnslantError, UnslantWarning, collecting_warnings, warn
from unslant.core.language import LANGUAGES, looks_italian
from unslant.core.progress import Progress, silent
from unslant.editor.schemas import CheckRequest, ReviewRequest, ScoreRequest, Span, VerifyRequest
from unslant.editor.verification import Judgement, judge, read_story, scene_of, verify
from unslant.editor.word import has_revisions, tracked
from unslant.news.case import load_case
from unslant.news.flags.rules import Rule, load_rules
from unslant.news.grounds.story import Confirm
from unslant.news.guard.check import check_rewrite
from unslant.news.reading.article import Article, parse_article
from unslant.news.reading.formats import detect_format
from unslant.news.reading.split import split_article
from unslant.news.review import Reviewer
from unslant.news.rewriters.protocol import Request, Rewriter
from unslant.news.rewriters.rules.engine import RulesRewriter
from unslant.news.scorer.base import CachingScorer, Scorer

Answer = dict[str, Any]

_SENTENCES_A_TURN = 8
_LABEL_WORDS = 2
MAX_OPENED_CHARS = 200_000  # leaves room in a body for accents and tracked changes
_HEAD_BYTES = 65_536

REMEMBERED = 2048  # sentences, in memory alone
_A_TURN = 8  # sentences; what was paid for is kept even if the journalist types on


class Service:
    def __init__(
        self, scorer: Scorer, engine: Rewriter | None = None, rules: Sequence[Rule] | None = None
    ) -> None:
        if isinstance(scorer, CachingScorer):
            scorer.sentences_a_turn = _SENTENCES_A_TURN
        is_instant = engine is None or isinstance(engine, RulesRewriter)
        self.engine: Rewriter = CachingRewriter(engine) if engine and not is_instant else RulesRewriter()
        self._scorer, self._rules = scorer, load_rules() if rules is None else tuple(rules)
        self._reviewers = {each: Reviewer(scorer, self.engine, self._rules, each) for each in LANGUAGES}

    def warm_up(self) -> None:
        """Loads the dictionaries, so that the first journalist does not wait for them."""
        card = {"relationship": "marito", "status": "convicted"}
        Reviewer(self._scorer, rules=self._rules).review("La donna è stata uccisa in casa.", card)

    def review(self, question: ReviewRequest, progress: Progress = silent) -> Answer:
        with collecting_warnings() as warnings:
            article = Article.from_text(question.text, question.headline)
            reviewer, confirm = self._reviewers[question.language], _numbered(question.confirm, article)
            review = reviewer.review(article, question.case, progress, confirm=confirm)
        sentences = [sentence.as_dict() for sentence in review.sentences]
        for sentence in sentences if question.changes else ():
            for suggestion in sentence["suggestions"]:
                suggestion["changes"] = _changes(sentence["text"], suggestion["text"])
        return {
            "conflicts": review.conflicts,
            "grounded": review.grounded.as_dict(),
            "sentences": sentences,
            "warnings": _notices(warnings),
            "signature": review.signature,
        }

    def score(self, question: ScoreRequest, progress: Progress = silent) -> Answer:
        if (question.texts is None) == (question.text is None):
            raise UnslantError("give either `texts`, a list of sentences, or `text`.")
        texts = question.texts or [
            each.text for each in split_article(Article.from_text(question.text or ""))
        ]
        scored = zip(texts, self._scorer.score(texts, progress), strict=True)
        return {
            "sentences": [
                {"text": text, "scores": own, "is_italian": looks_italian(text)} for text, own in scored
            ]
        }

    def check(self, question: CheckRequest) -> Answer:
        source, rewrite, language = question.source, question.rewrite, question.language
        with collecting_warnings():
            case = load_case(question.case)
        judged = Judgement(check_rewrite(source, rewrite, case, language=language))
        if question.before or question.after:
            story = read_story(Article.from_text(question.before + source + question.after), case)
            scene = scene_of(story, len(question.before), source, case)
            judged = judge(scene, rewrite, self._rules, language, is_confirmed=question.confirm)
        return _judgement(judged, source, rewrite)

    def verify(self, question: VerifyRequest) -> Answer:
        with collecting_warnings():
            found = verify(question, self._rules)
        text = Article.from_text(question.text, question.headline).text
        return {
            "conflicts": found.conflicts,
            "grounded": found.grounded.as_dict(),
            "doubt": found.doubt,
            "untracked": found.untracked,
            "problems": list(map(asdict, found.problems)),
            "changes": [
                _judgement(judged, change.was, text[change.start : change.end])
                for change, judged in zip(question.changes, found.changes, strict=True)
            ],
        }


def open_file(data: bytes, name: str) -> Answer:
    name = "the file" if name in ("", "-") else name
    try:
        with collecting_warnings() as warnings:
            article = parse_article(io.BytesIO(data), form := detect_format(name, data[:_HEAD_BYTES]), name)
            if form == "office" and has_revisions(data):
                warn(f"{name}: pending changes are read as accepted, comments left out.", "revisions")
    except UnslantError as error:
        raise UnslantError(str(error), "file") from error
    if len(article.text) > MAX_OPENED_CHARS:
        raise UnslantError(
            f"{name} is past the limit of {MAX_OPENED_CHARS:,} characters. Split it.", "too_large"
        )
    (start, end), text = _headline_span(article), article.text
    body = "\n\n".join(filter(None, (text[:start].strip("#*\ufeff \t\r\n"), text[end:].strip())))
    return {
        "headline": " ".join(text[start:end].split()),
        "text": body.replace("\r\n", "\n").replace("\r", "\n"),
        "warnings": _notices(warnings),
    }


def _headline_span(article: Article) -> tuple[int, int]:
    """Only at the top, though it may stand below a label such as "CRONACA"."""
    top = list(takewhile(lambda block: block.kind == "headline", article.blocks[:2]))
    if not top or any(map(str.isalnum, article.text[: top[0].start])):
        return 0, 0
    is_label = len(article.text[top[0].start : top[0].end].split()) <= _LABEL_WORDS
    chosen = top[-1] if is_label else top[0]
    return chosen.start, chosen.end


def _numbered(confirm: Sequence[int | Span] | Literal["all"] | None, article: Article) -> Confirm:
    """A page knows where a sentence stands after an edit, but not its number."""
    if not confirm or confirm == "all":
        return "all" if confirm else None
    spans = {(each.start, each.end) for each in confirm if isinstance(each, Span)}
    sentences = enumerate(split_article(article) if spans else (), start=1)
    return [each for each in confirm if isinstance(each, int)] + [
        number for number, sentence in sentences if (sentence.start, sentence.end) in spans
    ]


def _judgement(judged: Judgement, source: str, rewrite: str) -> Answer:
    verdict = judged.verdict
    return {
        "ok": verdict.ok,
        **asdict(verdict),
        "changes": _changes(source, rewrite),
        "question": judged.question,
    }


def _notices(warnings: Sequence[UnslantWarning]) -> list[dict[str, str | None]]:
    return [{"code": each.code, "message": str(each)} for each in warnings]


def _changes(source: str, rewrite: str) -> list[dict[str, str]]:
    return [stretch._asdict() for stretch in tracked(source, rewrite)]


class CachingRewriter:
    def __init__(self, engine: Rewriter) -> None:
        self.name, self._engine = engine.name, engine
        self._recent: OrderedDict[Hashable, list[str]] = OrderedDict()
        self._lock = threading.Lock()

    def rewrite(self, requests: Sequence[Request], progress: Progress = silent) -> list[list[str]]:
        keys = list(map(_key, requests))
        with self._lock:
            known = {key: self._recent[key] for key in keys if key in self._recent}
        new = [each for each in dict(zip(keys, requests, strict=True)).items() if each[0] not in known]
        try:
            for start in range(0, len(new), _A_TURN):
                progress("Rewriting sentences", start, len(new))
                turn = dict(new[start : start + _A_TURN])
                known.update(zip(turn, self._engine.rewrite(list(turn.values())), strict=True))
        except UnslantError as error:
            warn(f"the rules wrote these suggestions, since the engine failed: {error}", "engine")
        finally:
            self._remember(known)
        return [
            known[key] if key in known else RulesRewriter().rewrite([request])[0]
            for key, request in zip(keys, requests, strict=True)
        ]

    def _remember(self, answers: dict[Hashable, list[str]]) -> None:
        with self._lock:
            for key, wordings in answers.items():
                self._recent[key] = wordings
                self._recent.move_to_end(key)
            while len(self._recent) > REMEMBERED:
                self._recent.popitem(last=False)


def _key(request: Request) -> Hashable:
    """Without what only the gate reads, which edits elsewhere change. A review vets each wording afresh."""
    scene = request.scene
    rules = tuple(each.rule.name for each in request.findings)
    return (
        replace(scene.sentence, start=0),
        scene.case,
        replace(scene.thread, doubt=None, next_sentence=""),
        rules,
    )
