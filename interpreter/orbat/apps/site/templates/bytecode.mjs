// Run by bytecode.py. Imports a site's Python under Pyodide, and writes a .pyc beside each file that that read.
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [runtime, sources, place] = process.argv.slice(2);

try {
  const { loadPyodide } = await import(pathToFileURL(join(runtime, "pyodide.mjs")));
  const pyodide = await loadPyodide({
    indexURL: runtime,
    env: { PYTHONPATH: place, PYTHONHASHSEED: "0", PYTHONNODEBUGRANGES: "1" },
    fsInit(fs) {
      fs.mkdirTree(place);
      fs.mount(fs.filesystems.NODEFS, { root: sources }, place);
    },
  });
  pyodide.runPython(`
import sys
from orbat.apps.site.browser import import_usual_modules
import_usual_modules()
paths = {getattr(module, "__file__", None) or "" for module in list(sys.modules.values())}

import py_compile
for path in sorted(each for each in paths if each.startswith("${place}/") and each.endswith(".py")):
    # Orbat keeps its assertions, and Pyodide reads its own docstrings. The rest is smaller without either.
    level = 0 if path.startswith(("${place}/orbat/", "${place}/pyodide/", "${place}/_pyodide/")) else 2
    mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(path, path + "c", doraise=True, optimize=level, invalidation_mode=mode)
`);
} catch (error) {
  console.error(String(error.message ?? error));
  process.exit(1);
}
