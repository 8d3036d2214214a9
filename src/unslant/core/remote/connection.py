"""Requests to one server, through OpenAI's official client."""

import time
from collections.abc import Callable
from typing import Any

from unslant.core.errors import UnslantError, check_range, first_line
from unslant.core.remote.address import Address
from unslant.core.remote.responses import Response
from unslant.core.remote.retrying import TransientError

_CONNECT_SECONDS = 10

Route = Callable[[Any], Any]  # picks a resource of the client, such as its `embeddings`


class Connection:
    """Safe to use from several threads."""

    def __init__(self, address: Address, timeout: float, max_response_bytes: int) -> None:
        check_range("--timeout", timeout, 0.1, 86_400)
        import openai

        self._address, self._timeout, self._max_bytes = address, timeout, max_response_bytes
        self._client = openai.OpenAI(
            base_url=address.url,
            default_query={"api-version": address.api_version} if address.api_version else None,
            api_key="none",  # or it would take OPENAI_API_KEY; the header below carries the real one
            timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            max_retries=0,  # its own waits are neither shared between threads nor shown
            # Neither a redirect nor, for this machine, a proxy may take the text to another host.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not address.is_loopback),
        )
        self._headers: dict[str, Any] = {name: openai.Omit() for name in address.foreign_headers()}
        self._headers |= {"Authorization": openai.Omit(), **address.key_header()}
        self._has_answered = False

    def post(self, route: Route, **body: Any) -> Response:
        response = self._post(route, body)
        if isinstance(response, UnslantError):
            raise response
        self._has_answered = True
        return response

    def _post(self, route: Route, asked: dict[str, Any]) -> Response | UnslantError:
        """Returns its error, to be raised unchained: the client's exceptions may hold the key."""
        import openai

        deadline, body = time.monotonic() + self._timeout, bytearray()
        try:
            with route(self._client).with_streaming_response.create(
                extra_headers=self._headers, **asked
            ) as response:
                for chunk in response.iter_bytes():  # the client's time-out starts anew with each
                    body += chunk
                    if time.monotonic() > deadline:
                        raise TimeoutError
                    if len(body) > self._max_bytes:
                        return UnslantError(f"{self._address.url} sends far too much. Check --endpoint.")
                return Response(response.status_code, body.decode(errors="replace"), response.headers)
        except openai.APIStatusError as error:
            return Response(error.status_code, error.response.text, error.response.headers)
        except openai.APIConnectionError as error:
            return self._explain(error.__cause__ or error)
        except Exception as error:  # from its HTTP library, which changes between releases
            return self._explain(error)

    def _explain(self, error: BaseException) -> UnslantError:
        url, kind = self._address.url, type(error).__name__
        reason = first_line(Exception(self._address.without_key(str(error)) or kind))
        if kind in ("ConnectError", "ConnectTimeout", "ProxyError") and not self._has_answered:
            return UnslantError(f"cannot reach {url} ({reason}). Start the server, or check --endpoint.")
        if "Timeout" in kind:
            return TransientError(f"{url} gave no reply within {self._timeout:g} s", timed_out=True)
        return TransientError(f"the connection to {url} failed ({reason})")
