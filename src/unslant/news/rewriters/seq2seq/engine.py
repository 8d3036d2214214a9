"""The engine that asks a sequence-to-sequence model: one of ours, the authors', or any other."""

import threading
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, warn
from unslant.core.progress import Progress, silent
from unslant.encoders.batching import batches_by_budget
from unslant.encoders.locate import locate
from unslant.news.rewriters.protocol import Request
from unslant.news.rewriters.seq2seq import record
from unslant.news.rewriters.seq2seq.layout import Layout, publishable
from unslant.news.rewriters.seq2seq.settings import AUTHORS_MODEL, BEAMS, TOKEN_LIMIT, check_at_least
from unslant.news.rewriters.seq2seq.spacing import ordinary, without_debris

if TYPE_CHECKING:
    from unslant.news.rewriters.seq2seq.codec import Codec, Written


class Seq2SeqRewriter:
    """Gives each sentence's beams, best first and unguarded. The weights load on first use."""

    name = "seq2seq"

    def __init__(
        self,
        model: StrPath = AUTHORS_MODEL,
        *,
        variant: str | None = None,
        beams: int = BEAMS,
        token_limit: int | None = None,
        task_prefix: str = "",
        device: str | None = None,
    ) -> None:
        check_at_least("beams", beams, 1)
        if token_limit is not None:
            check_at_least("token_limit", token_limit, 8)
        self.folder = locate(str(model))
        trained = record.read_record(self.folder.path / record.FILE)
        is_authors = self.folder.name.lower() == AUTHORS_MODEL.lower()
        known = trained.variant if trained else "meta-src" if is_authors else None
        variant = variant or known or "base"
        # A model that takes facts, and is not ours, can only have learnt them from the authors' files.
        self.layout = Layout(variant, as_authors=not trained and variant != "base", prefix=task_prefix)
        if known not in (None, variant):
            raise UnslantError(f"{model} was trained as {known}, not as {variant}. Leave out --variant.")
        self.beams, self._device = beams, device
        self.token_limit = token_limit or (trained.token_limit if trained else TOKEN_LIMIT)
        self._loaded: tuple[Any, Codec] | None = None
        self._lock = threading.Lock()  # a server's threads share the model and the tokenizer

    def rewrite(self, requests: Sequence[Request], progress: Progress = silent) -> list[list[str]]:
        if not requests:
            return []
        texts = [self.layout.source(each.scene.sentence.text, publishable(each.scene)) for each in requests]
        with self._lock:
            written = self._write(list(dict.fromkeys(texts)), progress)
        answers = []
        for request, text in zip(requests, texts, strict=True):
            typed = without_debris if request.typography.space_before_marks else ordinary
            # Beams below one that ran out of room may have got in only by stopping short.
            beams = takewhile(lambda beam: not beam.is_cut, written.get(text, []))
            wordings = (typed(beam.text) for beam in beams if not beam.has_unknown)
            answers.append(list(dict.fromkeys(filter(None, wordings))))
        self._warn_of_gaps(requests, [text not in written for text in texts], answers)
        return answers

    def _write(self, texts: list[str], progress: Progress) -> dict[str, list["Written"]]:
        """Leaves out a text that is past the limit: cut short, it would give a wording without its end."""
        model, codec = self._load(progress)
        from unslant.encoders.runtime import token_budget

        fitting = [
            each for each in zip(texts, codec.sources(texts), strict=True) if len(each[1]) <= codec.limit
        ]
        written: dict[str, list[Written]] = {}
        lengths = [len(ids) * self.beams for _, ids in fitting]
        for batch in batches_by_budget(lengths, token_budget(model.device)):
            progress("Rewriting sentences", len(written), len(fitting))
            beams = codec.write(model, [fitting[row][1] for row in batch], self.beams, codec.room)
            written.update(zip((fitting[row][0] for row in batch), beams, strict=True))
        return written

    def _load(self, progress: Progress) -> tuple[Any, "Codec"]:
        if self._loaded is None:
            progress(f"Loading {self.folder.name}")

            from unslant.encoders.runtime import chosen_device
            from unslant.news.rewriters.seq2seq.loading import load_model

            device = chosen_device(self._device)
            model, codec = load_model(self.folder, self.token_limit)
            self._loaded, self.token_limit = (model.to(device), codec), codec.limit
        return self._loaded

    def _warn_of_gaps(
        self, requests: Sequence[Request], too_long: list[bool], answers: list[list[str]]
    ) -> None:
        unfinished = [not (answer or is_long) for answer, is_long in zip(answers, too_long, strict=True)]
        for gaps, reason in (
            (too_long, f"past the limit of {self.token_limit} tokens. Split it, or raise --token-limit"),
            (unfinished, "left without a whole wording: each was empty, cut off or had an unknown token"),
        ):
            if any(gaps):
                first = requests[gaps.index(True)].scene.sentence.text
                warn(
                    f"{self.folder.name} did not rewrite {sum(gaps)} of {len(gaps)} sentences. "
                    f"The first, {first[:40]!r}, is {reason}."
                )
