// Starts Pyodide in a worker, with the site's files in its memory.
import type { Archive, SiteIndex } from "../../api/types";
import { bytesOf, DownloadError, downloadAll, downloadNow } from "./downloads";
import type { FromWorker } from "../messages";
import { withoutWasmGc } from "./safari-18";
import { type FileSystem, PYTHON, WorkerFiles } from "./worker-files";

/** The parts of Pyodide that are used. */
export interface Pyodide {
  pyimport<Module>(name: string): Module;
}

export class OldBrowserError extends Error {}

export async function startRuntime(site: SiteIndex, base: string, tell: (message: FromWorker) => void) {
  const [indexURL, wasm] = [new URL(site.runtime, base).href, `${site.runtime}pyodide.asm.wasm`];
  const archiveUrls = [site.archives, ...site.first_archives];
  const [wasmResponse, ...responses] = downloadAll([wasm, ...archiveUrls], site, base, (percent) =>
    tell({
      kind: "starting",
      progress:
        percent < 100 ? { step: "Loading Orbat", percent } : { step: "Starting Orbat", percent: null },
    }),
  );
  const archives = Promise.all(archiveUrls.map(async (url, at) => bytesOf(url, await responses[at]!, site)));

  function read(url: string): Uint8Array | null {
    tell({ kind: "fetching", url });
    const bytes = downloadNow(url, site, base);
    tell({ kind: "fetching", url: null });
    return bytes;
  }

  let files!: WorkerFiles;
  async function fsInit(fs: FileSystem): Promise<void> {
    const contents = await archives;
    const list: Archive[] = JSON.parse(new TextDecoder().decode(contents[0]));
    files = new WorkerFiles(fs, list, (url) => contents[archiveUrls.indexOf(url)] ?? read(url));
  }

  async function load(): Promise<Pyodide> {
    const scripts = ["pyodide.js", "pyodide.asm.js"].map((name) => import(indexURL + name));
    const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all(scripts).catch((error) => {
      throw error instanceof SyntaxError ? new OldBrowserError() : new DownloadError();
    });
    return loadPyodide({ indexURL, createPyodideModule, fsInit, env: { PYTHONPATH: PYTHON } });
  }

  const [pyodide] = await Promise.all([
    withoutWasmGc(load),
    archives,
    giveWasm(new URL(wasm, base).href, wasmResponse!),
  ]);
  return { pyodide, files };
}

/**
 * Makes Pyodide use a download that has begun already, and settles when it has. Left to itself, it would
 * refuse a host that does not know the file's media type, and wait for ever after a failure.
 */
async function giveWasm(url: string, downloaded: Promise<Response>): Promise<void> {
  if (typeof WebAssembly === "undefined") throw new OldBrowserError();
  const [usualFetch, instantiate] = [fetch, WebAssembly.instantiateStreaming];
  const headers = { "Content-Type": "application/wasm" };
  // A browser keeps its compiled code only for a response that it made itself.
  const typed = downloaded.then((response) =>
    response.headers.get("Content-Type") === headers["Content-Type"]
      ? response
      : new Response(response.body, { headers }),
  );
  self.fetch = (asked, options) => (String(asked) === url ? typed : usualFetch(asked, options));
  const instantiated = new Promise((resolve, reject) => {
    WebAssembly.instantiateStreaming = (source, imports) => {
      const instance = instantiate(source, imports);
      instance.then(resolve, (error) =>
        reject(error instanceof WebAssembly.CompileError ? new OldBrowserError() : new DownloadError()),
      );
      return instance;
    };
  });
  await Promise.all([typed, instantiated]);
  [self.fetch, WebAssembly.instantiateStreaming] = [usualFetch, instantiate];
}
