"""Fetches the npm packages that a site is made with, at locked versions, and keeps the files that it uses."""

import base64
import hashlib
import json
import os
import shutil
import subprocess
import tarfile
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import platformdirs
from attrs import frozen

from orbat.apps.site.solver_files import PACKAGE_FILES
from orbat.base.progress import Progress, Step, unwatched
from orbat.base.text import listed
from orbat.exchange.importing.published import download
from orbat.formats.text import UnreadableError
from orbat.workspace.files import replacing

_MAX_BYTES = 200_000_000


@frozen
class Package:
    """`sha512` is that of its archive, in base64 as npm gives it. `files` are those that are used."""

    name: str
    version: str
    sha512: str
    files: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


RUNTIME = Package(
    "pyodide",
    "314.0.8",
    "74Wq1kXOC+CCEzAfxuRAO701nAcCMLjf8NrwvWpu8S41dVMXwXmLQ05dYB+F4e46AdnGo0oq7YHSVUpHsoarLQ==",
    ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip"),
)
SOLVER = Package(
    "or-tools-wasm",
    "0.9.1",
    "z/B/teVbIOxIhMqolG21Hd/EljKEGJnZ5lg/5IZTLS8u8CWNT15/bkt4VHfT32jJfbnphMxXSKl5eX6vl/zyTg==",
    PACKAGE_FILES,
)


def cache_folder() -> Path:
    return platformdirs.user_cache_path("orbat") / "packages"


def folder_of(package: Package, given: Path | None, progress: Progress) -> Path:
    """The folder that the user gave in place of a download, or else the cache's. Raises `UnreadableError`."""
    return _checked(package, given) if given else fetched(package, cache_folder(), progress)


def fetched(package: Package, cache: Path, progress: Progress = unwatched) -> Path:
    """Its folder in the cache. Only the first call uses the network. Raises `UnreadableError`."""
    folder = cache / f"{package.name}-{package.version}"
    if _missing_files(package, folder):
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        archive = _download(package, progress)
        progress(Step(f"Unpacking {package.name}"))
        _unpack(package, archive, folder)
    return folder


def _checked(package: Package, folder: Path) -> Path:
    hint = f"`npm install {package.name}@{package.version}` puts it in node_modules/{package.name}."
    version = None
    with suppress(OSError, ValueError, LookupError, TypeError):
        version = json.loads((folder / "package.json").read_bytes())["version"]
    if missing := _missing_files(package, folder):
        raise UnreadableError(f"{folder} is not the package {package}: it lacks {listed(missing)}.", hint)
    if version != package.version:
        found = f"version {version}" if version else "no package.json"
        raise UnreadableError(f"{folder} has {found}, but {package} is needed.", hint)
    return folder


def _missing_files(package: Package, folder: Path) -> list[str]:
    return [name for name in package.files if not (folder / name).is_file()]


def _registry(package: Package) -> str:
    """The one that npm would use. With the setting in the environment, in either case, npm is not needed."""
    for name, value in os.environ.items():
        if name.lower() == "npm_config_registry" and value:
            return value
    hint = "Install Node.js, which comes with npm. Or give the packages' folders with --runtime and --solver."
    if not (npm := shutil.which("npm")):
        raise UnreadableError(f"A site needs the npm package {package}, and npm is not installed.", hint)
    asked = subprocess.run([npm, "config", "get", "registry"], capture_output=True, text=True)
    if asked.returncode:
        raise UnreadableError(f"{package} cannot be fetched, because `npm config get registry` fails.", hint)
    return asked.stdout.strip()


def _download(package: Package, progress: Progress) -> bytes:
    def report(step: Step) -> None:
        progress(step._replace(title=f"Downloading {package.name}"))

    url = f"{_registry(package).rstrip('/')}/{package.name}/-/{package.name}-{package.version}.tgz"
    with download.opened(url, {}) as reply:
        archive = download.body(reply, str(package), _MAX_BYTES, report)
    if base64.b64encode(hashlib.sha512(archive).digest()).decode() != package.sha512:
        raise UnreadableError(
            f"The download of {package} does not have the checksum that it should, so it is not used.",
            "Try again. If you are on public Wi-Fi, you may have to sign in to it first.",
        )
    return archive


def _unpack(package: Package, archive: bytes, folder: Path) -> None:
    """Each file appears whole or not at all, so a folder that has them all is complete."""
    with tarfile.open(fileobj=BytesIO(archive), mode="r|gz") as members:
        for member in members:
            name = member.name.removeprefix("package/")
            if name in package.files and (content := members.extractfile(member)):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with replacing(folder / name) as stream:
                    stream.write(content.read())
