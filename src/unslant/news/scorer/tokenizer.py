"""A model's tokenizer, opened the quickest way that its files allow."""

import transformers
from tokenizers import Tokenizer

from unslant.encoders.locate import ModelFolder
from unslant.encoders.runtime import check_vocabulary


def open_tokenizer(folder: ModelFolder, limit: int) -> Tokenizer:
    """It gives each text `limit` ids at most, and no padding."""
    file = folder.path / "tokenizer.json"
    if file.is_file():  # transformers would build XLM-R's 250,000 entries several times over
        tokenizer = Tokenizer.from_file(str(file))
    else:
        built = transformers.AutoTokenizer.from_pretrained(folder.path, trust_remote_code=False)
        check_vocabulary(built, folder)
        tokenizer = built.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(limit)
    return tokenizer
