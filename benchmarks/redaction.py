"""What `redact` removes and keeps, and how fast. Run: python -m benchmarks.redaction [HEADS]

Each head is put on a real CV that the rules were not developed on. A line of HEADS has the head's `text`, the
words of its `name`, `other` details that must go, what it must `keep`, and its `language`. The peer is
scrubadub, if it is installed.
"""

import json
import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.setting import print_row, reference_data
from unslant import redact

Head = dict[str, Any]

HEADS = Path(__file__).with_name("heads.jsonl")
# Each word of a name gives way to one of these, so the two of a pair differ in length and in origin.
OTHER_WORDS = ("Oluwakemi", "Brandvold", "Isidore", "Quarshie")
_PARTICLE = re.compile(r"[a-z]{1,4}")


def read_lines(file: Path) -> list[Any]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]


def count(phrase: str, text: str) -> int:
    return len(re.findall(rf"(?<!\w){re.escape(phrase)}(?!\w)", text))


def renamed(head: Head) -> str:
    """The same head with another name, written in the same case. Addresses are as they were."""
    text = head["text"]
    for word, other in zip(head["name"], cycle(OTHER_WORDS)):
        if not (_PARTICLE.fullmatch(word) and not "".join(head["name"]).islower()):
            other = " ".join(other) if " " in word and word.isupper() else other
            other = other.upper() if word.isupper() else other.lower() if word.islower() else other
            is_kept_too = any(count(word, phrase) for phrase in head.get("keep", ()))
            text = re.sub(
                rf"(?<![\w./-]){re.escape(word)}(?![\w@]|\.\w)", other, text, count=int(is_kept_too)
            )
    return str(text)


def score(heads: Sequence[Head], bodies: Sequence[str], hide: Callable[[str], str]) -> list[str]:
    marks: dict[str, list[bool]] = {"name": [], "other": [], "keep": [], "pairs": []}
    kept = total = 0
    for head, body in zip(heads, cycle(bodies)):
        left = hide(f"{head['text']}\n{body}")
        # A word of the name may also stand in the body, or in a phrase that stays: "Line Cook".
        elsewhere = "\n".join([body, *head.get("keep", ())])
        if head["name"]:
            marks["name"].append(all(count(word, left) <= count(word, elsewhere) for word in head["name"]))
            marks["pairs"].append(left == hide(f"{renamed(head)}\n{body}"))
        marks["other"] += [count(each, left) <= count(each, elsewhere) for each in head.get("other", ())]
        marks["keep"] += [left.count(each) > body.count(each) for each in head.get("keep", ())]
        words = Counter(re.findall(r"\w+", body))
        kept, total = kept + (words & Counter(re.findall(r"\w+", left))).total(), total + words.total()
    name, other, keep, pairs = (
        f"{sum(each) / max(1, len(each)):.1%} of {len(each)}" for each in marks.values()
    )
    return [name, other, keep, f"{kept / total:.2%}", pairs]


def per_second(texts: Sequence[str], hide: Callable[[str], str]) -> str:
    """By this process's own time, on one core, with the word lists loaded."""
    start = time.process_time()
    for text in texts:
        hide(text)
    return f"{len(texts) / (time.process_time() - start):,.0f}"


def main(file: Path) -> None:
    if not file.exists():
        sys.exit(f"{file} does not exist. Name a file of heads.")
    heads = read_lines(file)
    bodies = [cv["text"] for cv in read_lines(reference_data() / "cvs" / "cvs.jsonl") if int(cv["id"]) % 2]
    texts = [f"{head['text']}\n{body}" for head, body in zip(heads, cycle(bodies))]
    tools: dict[str, Callable[[str], str]] = {"unslant": lambda text: redact(text).text}
    if find_spec("scrubadub"):
        import scrubadub

        tools["scrubadub"] = scrubadub.Scrubber().clean
    print(f"{len(heads)} heads, on CVs of {sum(map(len, texts)) // len(texts):,} characters on average")
    print_row("Tool", "No name left", "Details gone", "Phrases kept", "Body kept", "Pairs alike", "CVs/s")
    for tool, hide in tools.items():
        print_row(tool, *score(heads, bodies, hide), per_second(texts, hide))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else HEADS)
