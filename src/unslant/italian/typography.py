"""How a writer types, so that added words look like hers."""

import re
from dataclasses import dataclass, replace
from typing import Self

_PLAIN_VOWELS = dict(zip("àèéìòù", "aeeiou", strict=True))


@dataclass(frozen=True)
class Typography:
    apostrophe: str = "'"
    apostrophe_for_accent: bool = False  # e' for è
    apostrophe_for_capital_accent: bool = False  # E' for È
    space_before_marks: bool = False  # as a tokeniser leaves it
    capitals: bool = False

    @classmethod
    def of(cls, text: str, otherwise: Self | None = None) -> Self:
        """Where `text` does not tell, `otherwise` does: a sentence's own habits come before its article's."""
        usual = otherwise or cls()

        def prefers(one: str, other: str, default: bool) -> bool:
            counts = len(re.findall(one, text)), len(re.findall(other, text))
            return counts[0] > counts[1] if any(counts) else default

        is_curly = usual.apostrophe == "’" or bool(re.search("[“”’]", text))
        is_curly = prefers(
            r"(?<![Ee ]) ?’ ?\w", r"(?<![Ee ']) ?' ?\w", is_curly
        )  # E' says nothing of elisions
        lower = prefers(r"\be ?['’](?!['’])", "[àèéìòù]", usual.apostrophe_for_accent)
        return replace(
            usual,
            apostrophe="’" if is_curly else "'",
            apostrophe_for_accent=lower,
            apostrophe_for_capital_accent=prefers(
                r"\bE ?['’]", "È", lower or usual.apostrophe_for_capital_accent
            ),
            space_before_marks=prefers(r" [,;:.](?!\S)", r"\w[,;:.](?!\S)", usual.space_before_marks),
            capitals=text.isupper(),
        )

    def spelled(self, words: str) -> str:
        if self.apostrophe_for_capital_accent if self.capitals else self.apostrophe_for_accent:
            words = re.sub(r"[àèéìòù]\b", lambda vowel: _PLAIN_VOWELS[vowel[0]] + "'", words)
        if self.space_before_marks:
            words = re.sub(r"(?<=\S)([,;:])", r" \1", words)
        words = words.replace("'", self.apostrophe)
        return words.upper() if self.capitals else words
