"""Fetches one address, through the user's proxy and up to a size limit. Errors are `UnreadableError`s."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from io import BytesIO

import httpx

from orbat.base.progress import Progress, Step, unwatched
from orbat.base.version import VERSION
from orbat.formats.text import UnreadableError, too_large

_PATIENCE_SECONDS = 60
_MAX_REDIRECTS = 10


@contextmanager
def opened(url: str, headers: Mapping[str, str]) -> Iterator[httpx.Response]:
    """The reply, whatever its status. Its body has not been read yet."""
    host = url
    try:
        request = httpx.Request("GET", url)
        host = request.url.host or url
        with _client() as client, closing(_follow(client, url, headers)) as reply:
            yield reply
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError):
        raise UnreadableError(f"{url} is not a web address, or leads to something that is not.") from None
    except httpx.ProxyError as error:
        raise UnreadableError(f"Your proxy refused to connect to {host}: {error}.") from None
    except httpx.TimeoutException:
        raise UnreadableError(
            f"{host} did not answer for {_PATIENCE_SECONDS} seconds.", "Try again."
        ) from None
    except httpx.ConnectError as error:
        hint = "Check your connection, and your proxy if you use one."
        raise UnreadableError(f"{host} cannot be reached: {error}.", hint) from None
    except httpx.HTTPError:
        raise UnreadableError(f"The download from {host} broke off.", "Try again.") from None


def body(reply: httpx.Response, name: str, max_bytes: int, progress: Progress = unwatched) -> bytes:
    """The content of a successful reply. `name` is what an error calls it."""
    if not reply.is_success:
        raise UnreadableError(
            f"{name} cannot be fetched: the server answered {reply.status_code} {reply.reason_phrase}.",
            "Try again later." if reply.is_server_error else "",
        )
    stated = reply.headers.get("content-length", "")
    total = int(stated) if stated.isdecimal() else None
    if total and total > max_bytes:
        raise too_large(name, max_bytes)
    content = BytesIO()
    for chunk in reply.iter_bytes():
        content.write(chunk)
        if content.tell() > max_bytes:
            raise too_large(name, max_bytes)
        progress(Step("Downloading", reply.num_bytes_downloaded, total, in_bytes=True))
    return content.getvalue()


def _client() -> httpx.Client:
    headers = {"User-Agent": f"orbat/{VERSION}", "Accept-Encoding": "identity"}
    try:
        return httpx.Client(headers=headers, timeout=_PATIENCE_SECONDS)
    except (ValueError, OSError, httpx.InvalidURL) as error:
        hint = "Look at HTTPS_PROXY, ALL_PROXY, NO_PROXY and SSL_CERT_FILE."
        raise UnreadableError(f"This computer's network settings cannot be used: {error}.", hint) from None


def _follow(client: httpx.Client, url: str, headers: Mapping[str, str]) -> httpx.Response:
    """Follows redirects itself, because httpx would read the body of each, however large."""
    request = client.build_request("GET", url, headers=headers)
    for _ in range(_MAX_REDIRECTS):
        reply = client.send(request, stream=True)
        if reply.next_request is None:
            return reply
        reply.close()
        if request.url.scheme == "https" and reply.next_request.url.scheme != "https":
            raise UnreadableError(f"{request.url.host} leads on to an address that is not secure.")
        request = reply.next_request
    raise UnreadableError(f"{request.url.host} keeps leading on to other addresses.")
