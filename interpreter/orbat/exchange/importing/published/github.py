"""Asks GitHub's REST API for a repository's latest release, its commit and its files."""

import json
import math
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import quote

import httpx

from orbat.base import limits
from orbat.base.advice import advice
from orbat.base.progress import Progress
from orbat.exchange.importing.published.download import body, opened
from orbat.formats.text import UnreadableError

_API = "https://api.github.com"
_JSON, _COMMIT_ID = "application/vnd.github+json", "application/vnd.github.sha"
_MAX_REPLY_BYTES = 5_000_000
# For a repository that is missing or private, one that is empty, and a version that it does not have.
_NOT_THERE = (404, 409, 422)


def latest_release(repository: str) -> str:
    """Its tag, or nothing if there is no release. Drafts and pre-releases do not count."""
    with _ask(repository, "releases/latest", _JSON) as reply:
        if reply.status_code in _NOT_THERE:
            return ""
        content = body(reply, repository, _MAX_REPLY_BYTES)
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        if isinstance(tag := json.loads(content)["tag_name"], str):
            return tag
    raise _not_understood()


def commit_of(repository: str, version: str) -> str:
    """The commit that a tag, a branch or a short id stands for. With no version, the latest one."""
    with _ask(repository, f"commits/{quote(version or 'HEAD', safe='')}", _COMMIT_ID) as reply:
        if reply.status_code in _NOT_THERE:
            what = f"version {version} of" if version else "public repository with files at"
            raise UnreadableError(f"GitHub has no {what} {repository}.", "Check the spelling.")
        commit = body(reply, repository, _MAX_REPLY_BYTES).strip()
    if not re.fullmatch(rb"[0-9a-f]{40,64}", commit):
        raise _not_understood()
    return commit.decode()


def archive(repository: str, commit: str, progress: Progress) -> bytes:
    """A zip of the repository's files."""
    with _ask(repository, f"zipball/{commit}", _JSON) as reply:
        return body(reply, repository, limits.DATA_SET_BYTES, progress)


@contextmanager
def _ask(repository: str, path: str, accept: str) -> Iterator[httpx.Response]:
    api = os.environ.get("ORBAT_GITHUB_API", _API).rstrip("/")
    # Without a token, a computer that many people share is soon refused. httpx sends it to no other host.
    token = os.environ.get("ORBAT_GITHUB_TOKEN", "").strip()
    headers = {"Accept": accept} | ({"Authorization": f"Bearer {token}"} if token else {})
    with opened(f"{api}/repos/{repository}/{path}", headers) as reply:
        is_used_up = reply.headers.get("x-ratelimit-remaining") == "0" or "retry-after" in reply.headers
        if reply.status_code == 429 or (reply.status_code == 403 and is_used_up):
            minutes = _minutes_to_wait(reply.headers)
            then = advice("use `orbat import`", "drop it on the page")
            raise UnreadableError(
                "GitHub has had too many requests from your network.",
                f"Try again in {minutes} minute{'' if minutes == 1 else 's'}, or download "
                f"https://github.com/{repository} as a zip in your browser and {then}.",
            )
        yield reply


def _minutes_to_wait(headers: httpx.Headers) -> int:
    seconds = 0.0
    with suppress(KeyError, ValueError, OverflowError):
        if "retry-after" in headers:
            seconds = float(int(headers["retry-after"]))
        else:
            seconds = int(headers["x-ratelimit-reset"]) - time.time()
    return max(1, math.ceil(seconds / 60))


def _not_understood() -> UnreadableError:
    hint = "If you are on public Wi-Fi, you may have to sign in to it first."
    return UnreadableError("The answer that came back is not GitHub's.", hint)
