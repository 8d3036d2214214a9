"""A model's tokenizer, opened the quickest way that its files allow."""

from collections.abc import Callable

import tokenizers
import transformers

from unslant.core.encoders.locate import ModelFolder
from unslant.core.errors import UnslantError

Tokenize = Callable[[list[str]], list[list[int]]]


def open_tokenizer(folder: ModelFolder, limit: int) -> Tokenize:
    """It gives each text's ids, `limit` at most."""
    file = folder.path / "tokenizer.json"
    if file.is_file():
        # transformers would build XLM-R's 250,000 entries several times over.
        saved = tokenizers.Tokenizer.from_file(str(file))
        saved.no_padding()
        saved.enable_truncation(limit)
        return lambda texts: [saved.encode(text).ids for text in texts]
    built = transformers.AutoTokenizer.from_pretrained(folder.path, trust_remote_code=False)
    # Without its vocabulary file a tokenizer still loads, and turns every word into [UNK].
    if len(built) <= len(built.all_special_ids):
        raise UnslantError(f"{folder.name} has no tokenizer files. Save the tokenizer beside the model.")
    return lambda texts: built(texts, truncation=True, max_length=limit)["input_ids"]
