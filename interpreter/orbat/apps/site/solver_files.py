"""What a site gets of the npm package `or-tools-wasm`, which has CP-SAT built for a browser."""

import gzip
from pathlib import Path

# The package's other build, for browsers without JSPI, is larger and takes far more time and memory.
# page/src/site/worker/cp-sat.ts runs this one in those browsers too.
_SCRIPT = "build/javascript/wasm/cp_sat_runtime.js"
_WASM = "build/javascript/wasm/cp_sat_runtime.wasm"
_LICENCE = "LICENSE"
PACKAGE_FILES = (_SCRIPT, _WASM, _LICENCE)

_NOTICE = """\
== or-tools-wasm ==

The solver is this package's build of Google's OR-Tools, unchanged.
Its source, and the scripts that build it, are at https://github.com/Axelwickm/or-tools-wasm.
The build includes these libraries, among others that OR-Tools uses:

- Abseil, Apache License 2.0, https://github.com/abseil/abseil-cpp
- bzip2, under its own licence, https://gitlab.com/bzip2/bzip2
- GLPK, GNU General Public License 3 or later, https://www.gnu.org/software/glpk/
- Protocol Buffers, BSD 3-Clause License, https://github.com/protocolbuffers/protobuf

The package and OR-Tools have the licence below."""


def solver_files(package: Path) -> dict[str, bytes]:
    """Each file by its name in the site. Not every host compresses WebAssembly, so it is done here."""
    return {
        "cp-sat.js": (package / _SCRIPT).read_bytes(),
        "cp-sat.bin": gzip.compress((package / _WASM).read_bytes(), 6, mtime=0),
    }


def solver_notice(package: Path) -> str:
    return f"{_NOTICE}\n\n{(package / _LICENCE).read_text('utf-8').strip()}"
