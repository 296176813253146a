"""Where API requests go, and which key may go with them."""

from __future__ import annotations

import os
import re
import shlex
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from graphllm.core.errors import UserError
from graphllm.llm.settings import LLMSettings, check_address

if TYPE_CHECKING:
    from openai import OpenAI

OPENAI_URL = "https://api.openai.com/v1"
# That of conf/llm/server.yaml.
_DEFAULT_SERVER_URL = "http://localhost:8000/v1"
_OPENAI_KEY = "OPENAI_API_KEY"
_SERVER_KEY = "GRAPHLLM_API_KEY"
# The client insists on a key, and would take OpenAI's from the environment if given none.
_NO_KEY = "none"
_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1|0\.0\.0\.0")
_LONGEST_QUOTE = 300
_ANTHROPIC_HOST = "api.anthropic.com"


@dataclass(frozen=True)
class Endpoint:
    """An address, and the name of the variable with its key. The key itself is never held.

    Attributes:
        gets_key: whether the key is for this address.
    """

    url: str
    key_variable: str
    needs_key: bool
    gets_key: bool

    @classmethod
    def of(cls, settings: LLMSettings) -> Endpoint:
        url = settings.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL
        check_address(url, "llm.base_url" if settings.base_url else "OPENAI_BASE_URL")
        chosen, is_openai = settings.api_key_env, _is_openai(url)
        if chosen == _OPENAI_KEY and not is_openai:
            raise UserError(
                f"{_OPENAI_KEY} goes only to OpenAI, and {url} is another server; put that "
                f"server's key in {_SERVER_KEY} and leave llm.api_key_env unset."
            )
        variable = chosen or (_OPENAI_KEY if is_openai else _SERVER_KEY)
        url = url.rstrip("/")
        if bound := os.environ.get(f"{variable}_URL", "").strip():
            gets_key = url == bound.rstrip("/")
        else:
            gets_key = is_openai or url == _DEFAULT_SERVER_URL or not settings.has_address_from_file
        return cls(url, variable, is_openai or chosen is not None, gets_key)

    @property
    def is_openai(self) -> bool:
        return _is_openai(self.url)

    @property
    def is_anthropic(self) -> bool:
        return urlsplit(self.url).hostname == _ANTHROPIC_HOST

    @property
    def is_provider(self) -> bool:
        """Whether the makers of the models serve them here."""
        return self.is_openai or self.is_anthropic

    @property
    def is_loopback(self) -> bool:
        return bool(_LOOPBACK.fullmatch(urlsplit(self.url).hostname or ""))

    def connect(self, timeout: float) -> OpenAI:
        from openai import DefaultHttpxClient, Omit, OpenAI  # a finished run sends nothing

        if self.needs_key and not self.gets_key:
            raise UserError("{} {}; {}.".format(self.url, *self.advice_on_key()))
        key = self._key() if self.gets_key else ""
        if self.needs_key and not key:
            raise UserError(
                f"{self.key_variable} is not set; export it with the key for {self.url}."
            )
        if not (key.isascii() and key.isprintable()):
            raise UserError(f"{self.key_variable} holds characters that no key has; set it again.")
        headers: dict[str, Any] = {} if self.is_openai else dict.fromkeys(_openai_headers(), Omit())
        headers["Authorization"] = f"Bearer {key or _NO_KEY}"
        return OpenAI(
            base_url=self.url,
            api_key=key or _NO_KEY,
            default_headers=headers,
            timeout=timeout,
            max_retries=0,  # its own retries would also repeat an exhausted quota
            http_client=DefaultHttpxClient(follow_redirects=False),
        )

    def advice_on_key(self) -> tuple[str, str]:
        """The cause and the fix, for a server that wants another key than it was sent."""
        name = self.key_variable
        if self.gets_key:
            return "refused the key", f"set {name} to a valid one"
        return (
            f"needs a key, and nothing shows that {name} is for that address",
            f"if it is, export {name}_URL={shlex.quote(self.url)}",
        )

    def quote(self, text: str) -> str:
        """A server's words, fit to show. They can hold a wrong key, whole or with stars in it."""
        key = self._key()
        text = re.sub(r"\bsk-[\w*-]+", "[key]", text.replace(key, "[key]") if key else text)
        return text[:_LONGEST_QUOTE]

    def _key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()


def _openai_headers() -> list[str]:
    """The headers, besides the key's, that the client fills from the user's OpenAI account."""
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = [line.partition(":")[0].strip() for line in custom]
    return [
        "OpenAI-Organization",
        "OpenAI-Project",
        *(n for n in names if n.lower() != "authorization"),
    ]


def _is_openai(url: str) -> bool:
    parts = urlsplit(url)
    return parts.scheme == "https" and f".{parts.hostname}".endswith(".api.openai.com")
