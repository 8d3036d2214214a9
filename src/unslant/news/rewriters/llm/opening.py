"""A model's name, with or without a server's -> a `LanguageModel`."""

from unslant.core.atomic import StrPath
from unslant.core.errors import unknown_choice
from unslant.core.progress import Progress, silent
from unslant.core.remote.address import Address
from unslant.news.rewriters.llm.backend import APIS, Api, Backend
from unslant.news.rewriters.llm.cache import Cache
from unslant.news.rewriters.llm.endpoint import Endpoint
from unslant.news.rewriters.llm.local import LocalModel
from unslant.news.rewriters.llm.model import LanguageModel


def open_model(
    model: StrPath,
    endpoint: str | None = None,
    *,
    api: Api = "chat",
    api_key_env: str | None = None,
    concurrency: int = 4,
    timeout: float = 120,
    retries: int = 4,
    cache: StrPath | None = None,
    device: str | None = None,
    progress: Progress = silent,
) -> LanguageModel:
    """Without `endpoint`, a Hugging Face model runs on this machine. Without `cache`, nothing is stored."""
    if api not in APIS:
        raise unknown_choice("api", api, APIS)
    backend: Backend
    if endpoint is None:
        backend = LocalModel(str(model), api, device, progress)
    else:
        backend = Endpoint(Address.parse(endpoint, api_key_env), str(model), api, timeout)
    return LanguageModel(backend, None if cache is None else Cache(cache), concurrency, retries)
