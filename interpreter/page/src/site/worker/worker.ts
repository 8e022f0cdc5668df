// Runs Orbat's Python in a Web Worker, and answers one request at a time.
import type { Answer } from "../../api/client";
import type { SiteIndex } from "../../api/types";
import { DownloadError } from "./downloads";
import {
  type FromWorker,
  NOT_FETCHED,
  refusal,
  SOLVER_ROUTES,
  type ToWorker,
  type WorkerAnswer,
} from "../messages";
import { OwnFiles } from "./own-files-in-worker";
import { OldBrowserError, startRuntime } from "./runtime";
import { Solver, SolverError } from "./solver";

/** See apps/site/browser.py. */
interface BrowserModule {
  SiteWorkbench(onProgress: OnProgress, solve: Solver["solve"]): SiteWorkbench;
}
type OnProgress = (job: string, step: string, percent?: number) => void;
interface SiteWorkbench {
  answer(route: string, body: string): string;
  destroy(): void;
}
type Request = Extract<ToWorker, { kind: "request" }>;

const UNFETCHED =
  "This needs a part of the site that is not on this device yet, and it could not be downloaded. " +
  "Try again when you are online.";
const OLD_BROWSER =
  "This browser cannot run Orbat. It needs a recent Safari, Chrome or Firefox, with WebAssembly.";

const tell = (message: FromWorker) => postMessage(message);

async function start(site: SiteIndex, base: string): Promise<(request: Request) => Promise<WorkerAnswer>> {
  const { pyodide, files } = await startRuntime(site, base, tell);
  const python = pyodide.pyimport<BrowserModule>("orbat.apps.site.browser");
  const solver = new Solver(site, base);
  const open = () =>
    python.SiteWorkbench(
      (job, step, percent) => tell({ kind: "progress", job, progress: { step, percent: percent ?? null } }),
      solver.solve,
    );
  let workbench = open();

  function answer({ route, body }: Request): Answer {
    try {
      const reply = workbench.answer(route, body);
      if (!files.missing) return { status: Number(reply.slice(0, 3)), text: reply.slice(4) };
    } catch (error) {
      if (!files.missing) throw solver.failure ?? error;
    }
    // The workbench may have taken the file for an unreadable one, and would remember that.
    files.missing = null;
    workbench.destroy();
    workbench = open();
    return refusal(NOT_FETCHED, UNFETCHED);
  }

  const own = new OwnFiles(files);
  return async (request) => {
    own.apply(request.changes);
    if (site.solver && SOLVER_ROUTES.includes(request.route)) {
      try {
        await solver.load((progress) => tell({ kind: "loading-solver", progress }));
      } catch (error) {
        // The worker is still good, and with no network another might not start.
        if (error instanceof DownloadError) return failure(error);
        throw error;
      }
      tell({ kind: "loading-solver", progress: null });
    }
    return { ...answer(request), changes: own.takeChanges() };
  };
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
    tell({ kind: "failed", answer: failure(error) });
  }
});

function failure(error: unknown): Answer {
  if (error instanceof DownloadError) return refusal(NOT_FETCHED, UNFETCHED);
  if (error instanceof SolverError) return refusal(500, error.message);
  if (error instanceof OldBrowserError) return refusal(500, OLD_BROWSER);
  return refusal(500, `Orbat has met a fault of its own: ${String(error).trim().split("\n").pop()}`);
}
