"""The server's answer to one edited sentence, beside its first answer; then eight users at once."""

import json
import random
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import median
from time import perf_counter, sleep
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.review import SENTENCES, articles
from benchmarks.setting import print_row

ARTICLES, USERS, EDITS, OFFERED = 5, 8, 3, 20

_direct = build_opener(ProxyHandler({}))


@contextmanager
def serving(options: list[str]) -> Iterator[str]:
    command = [sys.executable, "-m", "unslant", "serve", "--port", "0", "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(iter(server.stdout or ())).split()[-1]
        finally:
            server.terminate()


def seconds(url: str, route: str, body: dict[str, Any] | None = None) -> float:
    """Any status but 200 raises."""
    data = json.dumps(body).encode() if body else None
    start = perf_counter()
    with _direct.open(Request(f"{url}api/{route}", data, {"Content-Type": "application/json"})) as answer:
        json.load(answer)
    return perf_counter() - start


def work(url: str, card: dict[str, Any], sentences: list[str], edits: list[int]) -> list[float]:
    """The time of the first review, and of one after each edit. The page asks in the same way."""
    sentences, times = list(sentences), []
    for at in [None, *edits]:
        if at is not None:
            sentences[at] = sentences[at].rstrip(" .") + " quel giorno."
        times.append(seconds(url, "review", {"text": "\n\n".join(sentences), "case": card, "changes": True}))
    return times


def verifying(url: str, card: dict[str, Any], sentences: list[str]) -> float:
    """The check before a copy, with some sentences changed and more wordings to look for."""
    text, closing = "\n\n".join(sentences), " Il marito è accusato dell'omicidio."
    offered = [{"was": each, "text": each + closing, "case": card} for each in sentences[:OFFERED]]
    edited, changes = "", []
    for at, sentence in enumerate(sentences):
        if at < EDITS:
            changes.append({"start": len(edited), "end": len(edited + sentence + closing), "was": sentence})
        edited += sentence + (closing if at < EDITS else "") + "\n\n"
    question = {"text": edited, "case": card, "changes": changes, "offered": offered, "original": text}
    return seconds(url, "verify", question)


def main() -> None:
    drawn = [(card.as_dict(), sentences) for card, sentences in articles(USERS)]
    with serving(sys.argv[1:]) as url:
        print_row("First answer, s", "After an edit, s: median", "slowest", "Ratio: median", "slowest")
        checks = []
        for article in drawn[:ARTICLES]:
            first, *later = work(url, *article, list(range(SENTENCES)))
            times = (median(later), max(later))
            print_row(*(f"{each:.2f}" for each in (first, *times, *(time / first for time in times))))
            checks.append((check := verifying(url, *article), check / first))
        took, ratio = map(median, zip(*checks, strict=True))
        print(f"The check before a copy: median {took:.2f} s, {ratio:.2f} of the first answer")

    with serving(sys.argv[1:]) as url:  # a new one, which remembers no sentence
        edits = random.Random(0).sample(range(SENTENCES), EDITS)
        with ThreadPoolExecutor(USERS) as pool:
            users = [pool.submit(work, url, *article, edits) for article in drawn]
            health = []
            while not all(user.done() for user in users):
                health.append(seconds(url, "health"))
                sleep(0.2)
        errors = [error for user in users if (error := user.exception())]
        print(f"{len(users)} users at once, {1 + EDITS} reviews each: {len(errors)} errors", *errors)
        answers = [user.result() for user in users]
        print(f"First answers: median {median(times[0] for times in answers):.1f} s")
        print(f"After an edit: median {median(time for times in answers for time in times[1:]):.1f} s")
        print(f"The health route meanwhile: median {median(health):.3f} s, slowest {max(health):.3f} s")


if __name__ == "__main__":
    main()
