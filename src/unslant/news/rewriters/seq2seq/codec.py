"""Text to a model's tokens and back, and the call that makes it write."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from unslant.encoders.runtime import quiet_transformers

Ids = list[int]


@dataclass(frozen=True)
class Written:
    text: str
    is_cut: bool = False  # it reached the limit before its own end
    has_unknown: bool = False  # `text` lacks a token that the model cannot spell


@dataclass(frozen=True)
class Codec:
    tokenizer: Any
    opening: tuple[int, ...]  # what the decoder is given first: for mBART-50, </s> and it_IT
    limit: int  # tokens of a source or a target, special ones included
    room: int  # for a rewrite, which may be longer than its source

    def sources(self, texts: Sequence[str]) -> list[Ids]:
        """Never cut: callers compare the lengths with `limit`."""
        return list(self.tokenizer(list(texts), verbose=False)["input_ids"]) if texts else []

    def targets(self, texts: Sequence[str]) -> list[Ids]:
        rows = self.tokenizer(text_target=list(texts), add_special_tokens=False, verbose=False)["input_ids"]
        return [[*self.opening, *row, self.tokenizer.eos_token_id] for row in rows]

    def padded(self, rows: Sequence[Ids], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
        """The tokens, and a mask of those that are not padding."""
        width, pad = max(map(len, rows)), self.tokenizer.pad_token_id
        ids = torch.tensor([row + [pad] * (width - len(row)) for row in rows])
        mask = torch.arange(width) < torch.tensor([len(row) for row in rows])[:, None]
        return ids.to(device), mask.long().to(device)

    def write(self, model: Any, sources: Sequence[Ids], beams: int, limit: int) -> list[list[Written]]:
        """For each source its beams, best first, of up to `limit` tokens."""
        ids, mask = self.padded(sources, model.device)
        with torch.no_grad(), quiet_transformers():
            rows = model.generate(
                input_ids=ids,
                attention_mask=mask,
                num_beams=beams,
                num_return_sequences=beams,
                max_length=limit,
            ).tolist()
        written = [self._read(row[len(self.opening) :]) for row in rows]
        return [written[start : start + beams] for start in range(0, len(written), beams)]

    def _read(self, row: Ids) -> Written:
        end = self.tokenizer.eos_token_id
        body = row[: row.index(end)] if end in row else row
        text = self.tokenizer.decode(body, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return Written(text.strip(), is_cut=end not in row, has_unknown=self.tokenizer.unk_token_id in body)
