"""The server that the user named, and which secrets it may have."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote, urlsplit

from unslant.core.errors import UnslantError, warn

_EXAMPLE = "such as http://localhost:11434/v1"
_PRIVATE_DOMAINS = (".local", ".internal", ".lan", ".home.arpa", ".svc", ".localhost")
_SHORTEST_SECRET = 8  # a shorter key is a placeholder such as "none", which may be part of any word


@dataclass(frozen=True)
class Address:
    url: str
    is_loopback: bool
    is_openai: bool
    key: str | None = field(default=None, repr=False)
    api_version: str | None = None  # Azure's

    @classmethod
    def parse(cls, endpoint: str, api_key_env: str | None = None) -> Self:
        """A faulty address is never quoted, since it may hold a password."""
        try:
            parts = urlsplit(endpoint.strip())
            is_sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
            (parts.hostname or "").encode("idna")
        except ValueError:
            is_sound = False
        if not is_sound or not re.fullmatch(r"[!-~]+", endpoint.strip()):
            raise UnslantError(f"--endpoint is not an http or https address. Give one {_EXAMPLE}.")
        version = re.fullmatch(r"api-version=([\w.-]{1,40})", parts.query)
        if re.search("[@#]", endpoint) or ("?" in endpoint and not version):
            raise UnslantError(
                "--endpoint holds a user name, a password or a query other than api-version, which logs "
                "would show. Leave it out; "
                "put a key in an environment variable, and name that with --api-key-env."
            )
        host = parts.hostname or ""
        path = re.sub(r"((/chat)?/completions|/embeddings)$", "", parts.path.rstrip("/"))
        is_openai = parts.scheme == "https" and (host == "api.openai.com" or host.endswith(".api.openai.com"))
        variable = "OPENAI_API_KEY" if api_key_env is None and is_openai else api_key_env
        key = None if variable is None else _read_key(variable)
        if key and parts.scheme == "http" and not _is_loopback(host):
            if not _is_private(host):
                raise UnslantError(
                    f"the key and the texts would travel to {host} unencrypted. Use https; or for a server "
                    "on your own network, give its private IP address."
                )
            warn(f"the key and the texts cross your network to {host} unencrypted. Use https if it has it.")
        url = f"{parts.scheme}://{parts.netloc.lower()}{path}"
        return cls(url, _is_loopback(host), is_openai, key, version[1] if version else None)

    def key_header(self) -> dict[str, str]:
        """Azure takes a key in a header of its own, and an Entra token, which is a JWT, in the usual one."""
        if not self.key:
            return {}
        is_azure_key = self.api_version and not self.key.startswith("eyJ")
        return {"api-key": self.key} if is_azure_key else {"Authorization": f"Bearer {self.key}"}

    def foreign_headers(self) -> list[str]:
        """What the client would add from the environment, though it is meant for OpenAI alone."""
        if self.is_openai:
            return []
        custom = (line.partition(":") for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n"))
        return [
            "OpenAI-Organization",
            "OpenAI-Project",
            *(name.strip() for name, colon, _ in custom if colon),
        ]

    def without_key(self, text: str) -> str:
        """Servers echo what they were sent."""
        if self.key and len(self.key) >= _SHORTEST_SECRET:
            for form in (self.key, quote(self.key, safe=""), self.key.replace("/", r"\/")):
                text = text.replace(form, "[key]")
        elif self.key:
            text = text.replace(f"Bearer {self.key}", "Bearer [key]")
        return text


def _read_key(variable: str) -> str:
    is_a_name = re.fullmatch(r"[A-Z]+\d?(_[A-Z]+\d?)*", variable)  # and not the key itself, given by mistake
    shown = variable if is_a_name else "that --api-key-env names"
    key = os.environ.get(variable, "").strip()
    if not key:
        raise UnslantError(
            f"the environment variable {shown} is not set. Put the key in a variable, and give its name."
        )
    if not re.fullmatch(r"[!-~]+", key):
        raise UnslantError(
            f"the environment variable {shown} holds spaces or characters that no key has. Copy it again."
        )
    return key


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_private(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_PRIVATE_DOMAINS)
