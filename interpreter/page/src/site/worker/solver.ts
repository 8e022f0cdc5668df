// Fetches the solver when Fix or Fill first needs it. It runs in Python's worker, which calls it as a function.
import { gunzipSync } from "fflate";
import type { ProgressReply, SiteIndex } from "../../api/types";
import { type CpSat, startCpSat } from "./cp-sat";
import { bytesOf, DownloadError, downloadAll } from "./downloads";

/** Python's `bytes`. */
interface PythonBytes {
  toJs(): Uint8Array;
}
type OnProgress = (progress: ProgressReply) => void;

/** Its message is for the player. */
export class SolverError extends Error {}

const CANNOT_START =
  "This browser could not start the solver that Fix and Fill need. It may be too old, or short of memory.";
const STOPPED = "The solver has stopped, most likely for lack of memory. Close other tabs, and try again.";

export class Solver {
  private cpSat: CpSat | null = null;
  /** Python would report this as an error of its own. Nothing can be solved after it. */
  failure: SolverError | null = null;

  constructor(
    private readonly site: SiteIndex,
    private readonly base: string,
  ) {}

  async load(onProgress: OnProgress): Promise<void> {
    this.cpSat ??= await fetchCpSat(this.site, this.base, onProgress);
  }

  /** This is the `SerialisedSolver` of tools/solve/interface.py. It needs `load` first. */
  solve = (model: PythonBytes, parameters: PythonBytes): Uint8Array => {
    try {
      return this.cpSat!(model.toJs(), parameters.toJs());
    } catch (cause) {
      throw (this.failure = new SolverError(STOPPED, { cause }));
    }
  };
}

async function fetchCpSat(site: SiteIndex, base: string, onProgress: OnProgress): Promise<CpSat> {
  const [script, wasm] = [`${site.solver}cp-sat.js`, `${site.solver}cp-sat.bin`];
  const scriptUrl = new URL(script, base).href;
  // The script is downloaded here too, so that it is kept for use offline.
  const [response] = await Promise.all(
    downloadAll([wasm, script], site, base, (percent) => onProgress({ step: "Loading the solver", percent })),
  );
  const packed = await bytesOf(wasm, response!, site);
  const { default: create } = await import(scriptUrl).catch((error) => {
    throw error instanceof SyntaxError ? new SolverError(CANNOT_START) : new DownloadError();
  });
  try {
    return await startCpSat(create, scriptUrl, gunzipSync(packed) as Uint8Array<ArrayBuffer>);
  } catch (cause) {
    throw new SolverError(CANNOT_START, { cause });
  }
}
