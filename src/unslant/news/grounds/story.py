"""An article's sentences as scenes, each knowing what may be said in it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal

from unslant.core.errors import UnslantError
from unslant.news.case import Case
from unslant.news.grounds.conflicts import weighed
from unslant.news.grounds.names import printable_names
from unslant.news.grounds.outcome import killing_ground, tells_a_killing, tells_her_death
from unslant.news.grounds.reference import shown_sentences
from unslant.news.grounds.standing import unsettling_sentence
from unslant.news.scenes.scene import Scene, Thread
from unslant.news.scenes.subjects import has_no_subject
from unslant.news.sentence import Sentence

Confirm = Collection[int] | Literal["all"] | None  # sentences, counted from 1

_A_VERSION = "difesa|difensor[ei]|versione|altra ricostruzione|@unsolved"
_CITES_THE_LAST = "^ (lo|l') @have @saying|^ è quanto|^ (a|ad) (dirlo|stabilirlo|rivelarlo|sostenerlo)"


def follow_story(sentences: Sequence[Sentence], case: Case, confirm: Confirm = None) -> list[Scene]:
    """Read `sentences` as one text. Each scene's card is `case` as far as that text bears it out.

    `confirm` holds the sentences that the user says are about the card's case. A text of one sentence
    needs no such word: the user gave it with the card.
    """
    confirmed = confirmed_numbers(confirm, len(sentences))
    scenes = [Scene(sentence, case) for sentence in sentences]
    borne, conflicts = weighed(scenes, case)
    ground = killing_ground(scenes) if borne.outcome is None else None
    borne = replace(borne, outcome="killed") if ground else borne
    # A card is quickly filled in. Unasked, it alone does not kill a woman whom the article only wounds.
    is_unheard_of = borne.outcome == "killed" and not tells_her_death(scenes)
    unasked = replace(borne, outcome=None) if is_unheard_of and len(scenes) > 1 else borne
    doubt = unsettling_sentence(scenes, borne) if len(scenes) > 1 else None
    is_on_him = doubt is not None and bool(doubt.people.with_role("perpetrator"))
    shown, names = shown_sentences(scenes), printable_names(scenes, unasked)
    from_article = frozenset([*(each.key for each in conflicts), *(["outcome"] if ground else [])])
    for at, scene in enumerate(scenes):
        # A killing of "a woman" is hers only once the user says so.
        is_shown = at in shown and (ground != "unnamed" or tells_a_killing(scene))
        thread = Thread(
            "confirmed" if at + 1 in confirmed else "shown" if is_shown and not doubt else "open",
            doubt.sentence.text if doubt and (is_shown or is_on_him) else None,
            conflicts,
            names,
            from_article,
        )
        scene.case = unasked if thread.reference == "shown" else borne
        scene.thread = _among_neighbours(thread, scenes, at)
    return scenes


def confirmed_numbers(confirm: Confirm, count: int) -> Collection[int]:
    """The numbers that `confirm` stands for, in a text of `count` sentences."""
    if confirm == "all":
        return range(1, count + 1)
    is_listed = confirm is None or (isinstance(confirm, Collection) and not isinstance(confirm, str))
    if not is_listed or not all(type(number) is int for number in confirm or ()):
        raise UnslantError(f'confirm is {confirm!r}. Give a list of sentence numbers, or "all".', "confirm")
    numbers = frozenset(map(int, confirm or ()))
    if stray := [number for number in numbers if not 1 <= number <= count]:
        raise UnslantError(
            f"there is no sentence {min(stray)} to confirm. The text has {count}, counted from 1.", "confirm"
        )
    return numbers


def _among_neighbours(thread: Thread, scenes: Sequence[Scene], at: int) -> Thread:
    is_hearsay = at > 0 and scenes[at - 1].says(_A_VERSION)
    if at + 1 == len(scenes) or scenes[at].sentence.is_headline:
        return replace(thread, is_hearsay=is_hearsay)
    following = scenes[at + 1]
    first_person = following.people.mentions[0].start if following.people.mentions else len(following.line)
    return replace(
        thread,
        is_hearsay=is_hearsay or following.says(_CITES_THE_LAST),
        subject_goes_on=has_no_subject(following) or following.says("@possessive", 0, first_person + 2),
        next_sentence=following.sentence.text,
    )
