"""A model's tokenizer, opened the quickest way that its files allow."""

from collections.abc import Callable

import tokenizers
import transformers

from unslant.core.encoders.locate import ModelFolder
from unslant.core.encoders.runtime import check_vocabulary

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
    check_vocabulary(built, folder)
    return lambda texts: built(texts, truncation=True, max_length=limit)["input_ids"]
