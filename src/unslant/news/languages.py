"""The languages in which flags and problems are explained."""

from typing import Literal, get_args

from unslant.core.errors import unknown_choice

Language = Literal["it", "en"]
LANGUAGES: tuple[Language, ...] = get_args(Language)


def check_language(language: str) -> None:
    if language not in LANGUAGES:
        raise unknown_choice("language", str(language), LANGUAGES)
