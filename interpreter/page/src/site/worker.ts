// Runs Orbat's Python in a Web Worker, and answers one request at a time.
import type { Answer } from "../api/client";
import type { Archive, SiteIndex } from "../api/types";
import { type FromWorker, NOT_FETCHED, refusal, type ToWorker } from "./messages";
import { withStoredFiles } from "./stored-files";
import { type FileSystem, PYTHON, WorkerFiles } from "./worker-files";

/** The parts of Pyodide that are used. */
interface Pyodide {
  pyimport(name: string): { SiteWorkbench(onProgress: OnProgress): SiteWorkbench };
}
type OnProgress = (job: string, step: string, percent?: number) => void;
/** See apps/site/browser.py. */
interface SiteWorkbench {
  answer(route: string, body: string, isCancelled: () => boolean): string;
  destroy(): void;
}
type Request = Extract<ToWorker, { kind: "request" }>;

const UNFETCHED = "A part of this site could not be downloaded. Try again when you are online.";

const tell = (message: FromWorker) => postMessage(message);

class DownloadError extends Error {}

async function download(url: URL): Promise<Response> {
  const response = await fetch(url).catch(() => null);
  if (!response?.ok) throw new DownloadError();
  return response;
}

/** Python cannot wait for a promise in the middle of reading a file. */
function downloadNow(url: string, site: SiteIndex, base: string): Uint8Array | null {
  const request = new XMLHttpRequest();
  tell({ kind: "fetching", url });
  try {
    request.open("GET", new URL(url, base), false);
    request.responseType = "arraybuffer";
    request.send();
    const bytes = new Uint8Array(request.response);
    // A hotel's or a hall's Wi-Fi may answer with a page of its own.
    return request.status === 200 && bytes.length === site.assets[url]?.bytes ? bytes : null;
  } catch {
    return null;
  } finally {
    tell({ kind: "fetching", url: null });
  }
}

/** The list of archives, and the bytes of those that a start needs. */
async function downloadArchives(site: SiteIndex, base: string) {
  const urls = Object.keys(site.assets).filter(
    (url) => url.endsWith(".bin") && site.assets[url]?.needed === "start",
  );
  const bytesOf = async (url: string) =>
    new Uint8Array(await (await download(new URL(url, base))).arrayBuffer());
  const [list, ...contents] = await Promise.all([site.archives, ...urls].map(bytesOf));
  const archives: Archive[] = JSON.parse(new TextDecoder().decode(list));
  return { archives, fetched: new Map(urls.map((url, at) => [url, contents[at]])) };
}

async function start(site: SiteIndex, base: string): Promise<(request: Request) => Promise<Answer>> {
  tell({ kind: "starting", progress: { step: "Downloading", percent: null } });
  const indexURL = new URL(site.runtime, base).href;
  const downloaded = downloadArchives(site, base);
  const { loadPyodide } = await import(`${indexURL}pyodide.mjs`);
  let files!: WorkerFiles;
  const fsInit = async (fs: FileSystem) => {
    const { archives, fetched } = await downloaded;
    files = new WorkerFiles(fs, archives, (url) => fetched.get(url) ?? downloadNow(url, site, base));
    tell({ kind: "starting", progress: { step: "Starting", percent: null } });
  };
  const [pyodide]: [Pyodide, unknown] = await Promise.all([
    loadPyodide({ indexURL, fsInit, env: { PYTHONPATH: PYTHON } }),
    downloaded,
  ]);
  const python = pyodide.pyimport("orbat.apps.site.browser");
  const open = () =>
    python.SiteWorkbench((job, step, percent) =>
      tell({ kind: "progress", job, progress: { step, percent: percent ?? null } }),
    );
  let workbench = open();

  function answer({ route, body, cancelled }: Request): Answer {
    const isCancelled = () => files.missing !== null || Boolean(cancelled && Atomics.load(cancelled, 0));
    try {
      const reply = workbench.answer(route, body, isCancelled);
      if (!files.missing) return { status: Number(reply.slice(0, 3)), text: reply.slice(4) };
    } catch (error) {
      if (!files.missing) throw error;
    }
    // The workbench may have taken the file for an unreadable one, and would remember that.
    files.missing = null;
    workbench.destroy();
    workbench = open();
    return refusal(NOT_FETCHED, UNFETCHED);
  }

  return (request) => withStoredFiles(files, new URL(base).pathname, request.route, () => answer(request));
}

let answer: Awaited<ReturnType<typeof start>>;

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  try {
    if (data.kind === "start") {
      answer = await start(data.site, data.base);
      tell({ kind: "started" });
    } else tell({ kind: "answer", answer: await answer(data) });
  } catch (error) {
    console.error(error);
    const last = String(error).trim().split("\n").pop();
    const fault = refusal(500, `Orbat has met a fault of its own: ${last}`);
    tell({
      kind: "failed",
      answer: error instanceof DownloadError ? refusal(NOT_FETCHED, UNFETCHED) : fault,
    });
  }
});
