"""A Hugging Face model on this machine, causal or seq2seq."""

import threading
from pathlib import Path
from typing import Any

from unslant.core.errors import UnslantError, first_line
from unslant.core.files.documents import read_document
from unslant.core.progress import Progress, silent
from unslant.encoders.locate import locate
from unslant.news.rewriters.llm.backend import Api, Question, Reply

_WRITERS = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration", "MTModel", "EncoderDecoderModel")
_LOCK = threading.Lock()  # torch's random numbers belong to the process


class LocalModel:
    """Loads on the first question, so that a run which the cache answers does not wait for it."""

    is_remote = False

    def __init__(self, model: str, api: Api, device: str | None, progress: Progress = silent) -> None:
        progress(f"Finding {model}")
        try:
            self._folder = folder = locate(model)
        except UnslantError as error:
            raise UnslantError(
                f"{error} For a model at a server, name the server with --endpoint."
            ) from error
        config = read_document(folder.path / "config.json")
        kinds = config.get("architectures") if isinstance(config, dict) else None
        if kinds and not any(str(kind).endswith(_WRITERS) for kind in kinds):
            raise UnslantError(f"{model} does not write text. Give a causal or seq2seq language model.")
        self.name = folder.name if folder.revision else Path(folder.path).resolve().name
        # Sizes and times tell a folder that was trained again, without reading gigabytes.
        stats = ((str(file), (folder.path / file).stat()) for file in folder.files())
        state = folder.revision or [(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats]
        self.identity = f"local {api} {self.name} {state}"
        self._api, self._device, self._progress = api, device, progress
        self._loaded: tuple[Any, Any] | None = None

    def answer(self, question: Question) -> Reply:
        with _LOCK:
            if self._loaded is None:
                self._progress(f"Loading {self.name}")
                self._loaded = self._load()
            return self._generate(*self._loaded, question)

    def _load(self) -> tuple[Any, Any]:
        import torch
        import transformers

        from unslant.encoders.runtime import check_vocabulary, chosen_device, quiet_transformers

        device = chosen_device(self._device)
        dtype = torch.float32 if torch.device(device).type == "cpu" else "auto"
        path, safely = self._folder.path, {"local_files_only": True, "trust_remote_code": False}
        auto: Any = transformers
        try:
            with quiet_transformers():
                is_seq2seq = auto.AutoConfig.from_pretrained(path, **safely).is_encoder_decoder
                kind = auto.AutoModelForSeq2SeqLM if is_seq2seq else auto.AutoModelForCausalLM
                tokenizer = auto.AutoTokenizer.from_pretrained(path, **safely)
                model = kind.from_pretrained(path, dtype=dtype, **safely).to(device).eval()
        except Exception as error:  # each kind of damaged file has its own
            raise UnslantError(
                f"cannot load {self._folder.name} ({first_line(error)}). Download or save it again, "
                "or serve it and name the server with --endpoint."
            ) from error
        check_vocabulary(tokenizer, self._folder)
        return tokenizer, model

    def _generate(self, tokenizer: Any, model: Any, question: Question) -> Reply:
        import torch

        from unslant.encoders.runtime import quiet_transformers

        sampling = {"temperature": float(question.temperature)} if question.temperature else {}
        with quiet_transformers(), torch.random.fork_rng(devices=[]), torch.inference_mode():
            ids = torch.tensor([self._encode(tokenizer, question.prompt)], device=model.device)
            limit = self._room(model.config, ids.shape[1], question.max_tokens)
            torch.manual_seed(question.seed)
            try:
                [output] = model.generate(
                    input_ids=ids,
                    attention_mask=torch.ones_like(ids),
                    max_new_tokens=limit,
                    do_sample=bool(sampling),
                    num_beams=1,
                    num_return_sequences=1,
                    **sampling,
                )
            except torch.OutOfMemoryError as error:
                raise UnslantError(f"{self.name} ran out of memory. Try --device cpu.") from error
        new = output[1 if model.config.is_encoder_decoder else ids.shape[1] :].tolist()
        text = tokenizer.decode(new, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        # Some models are made to emit their end token at the limit, so only an earlier stop counts.
        return Reply(text, "complete" if len(new) < limit else "cut off")

    def _encode(self, tokenizer: Any, prompt: str) -> list[int]:
        if self._api == "completions" or not tokenizer.chat_template:
            return list(tokenizer(prompt)["input_ids"])
        text = tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}],
            add_generation_prompt=True,
            tokenize=False,
            enable_thinking=False,
        )
        return list(tokenizer(text, add_special_tokens=False)["input_ids"])

    def _room(self, config: Any, used: int, wanted: int) -> int:
        """Cutting a prompt short would cut off the sentence, which stands last."""
        length = getattr(config.get_text_config(), "max_position_embeddings", None)
        if not length:
            return wanted
        if used >= length:
            raise UnslantError(
                f"the prompt has {used:,} tokens, and {self.name} reads {length:,}. "
                "Choose a shorter --prompt, or another model."
            )
        return int(min(wanted, length - (1 if config.is_encoder_decoder else used)))
