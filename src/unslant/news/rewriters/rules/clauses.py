"""Short clauses that name him without touching what the sentence says."""

from collections.abc import Iterator

from unslant.news.italian.patterns import is_in
from unslant.news.people import Mention
from unslant.news.rewriters.rules.draft import Draft
from unslant.news.rewriters.rules.voice import Voice
from unslant.news.scenes.relevance import other_women
from unslant.news.scenes.scene import Scene
from unslant.news.scenes.subjects import women_in

_AGE = "(di)? @numeral (anni)?|@aged|(una|la)? (@woman|@nationality) (di @numeral anni)?"
_HER_PARTICIPLE = "@killed|@found @lifeless|morta|deceduta|accoltellata"
_SHORT = 18  # tokens; after more, a colon seems to explain only the last of them


def apposition(
    scene: Scene, draft: Draft, voice: Voice, her: Mention, drop: tuple[int, int] | None = None
) -> Iterator[str]:
    """ "Anna, uccisa dal marito, …". `drop` is a later word that this makes needless."""
    line, at = scene.line, description_end(scene, her)
    is_named_before_adjunct = her.name is not None and is_in(line.key(at), "@in|@a|@day|@adverb")
    if not (scene.is_pause(at) or scene.is_finite(at) or is_named_before_adjunct) or line.key(at) == "(":
        return
    if line.key(at) == "," and not (
        scene.is_finite(at + 1) or line.at("@preposition|@adverb|@found", at + 1)
    ):
        return  # it would come between her and her description
    clause = f"che {voice.source} sarebbe stata uccisa" if voice.source else "uccisa"
    pieces = (",", f"{clause} {voice.agent}", "" if scene.is_pause(at) else ",")
    if drop and drop[0] > at:
        yield from draft.replace(at, drop[1], *pieces, (at, drop[0]))
    else:
        yield from draft.insert(at, *pieces)


def description_end(scene: Scene, her: Mention) -> int:
    """Past "Anna, 54 anni" and "una donna, Anna Bellandi", short of the closing comma."""
    line, end = scene.line, her.end
    while line.key(end) == ",":
        named = scene.people.starting(end + 1)
        aside = line.at(_AGE, end + 1)
        following = named.end if named and named.may_be_her else aside.end if aside else None
        if following is None or not scene.is_pause(following):
            break
        end = following
    return end


def tail(
    scene: Scene, draft: Draft, voice: Voice, *, apart: bool = False, plural: bool = False
) -> Iterator[str]:
    """After a colon; or, `apart`, as a sentence of its own that nobody but the writer answers for."""
    line, end = scene.line, scene.end
    if not end or not (line.tokens[end - 1].is_word or line.key(end - 1) in (")", '"')):
        return
    is_bare = scene.sentence.is_headline or end == len(line)
    has_colon = scene.statement(end - 1)[0] > 0
    if line.key(end) not in ("", ".") or (line.key(end - 1) == '"' and is_in(line.key(end - 2), ".|!|\\?")):
        return
    is_sentence = apart or has_colon or line.key(end - 1) == '"' or (end > _SHORT and not is_bare)
    clause = _clause(scene, voice, is_sentence=is_sentence and not is_bare, plural=plural)
    yield from draft.insert(end, "." if is_sentence else ":", clause)


def _clause(scene: Scene, voice: Voice, *, is_sentence: bool, plural: bool) -> str:
    lead = f"{voice.source} " if voice.source else ""
    if plural:
        return f"{lead}le {voice.has} uccise {voice.he}"
    is_in_view = any(mention.may_be_her for mention in women_in(scene)) or scene.line.has(_HER_PARTICIPLE)
    if not is_in_view or other_women(scene):
        return f"{lead}{voice.he} {voice.has} ucciso {voice.victim}"
    if is_sentence:
        been = "stata" if voice.he.gender == "f" else "stato"
        return f"{lead}a ucciderla {'sarebbe' if voice.source else 'è'} {been} {voice.he}"
    return f"{lead}l'{voice.has} uccisa {voice.he}"
