// Runs the solver CP-SAT in the same worker as Python, which calls it like any other function.
import { gunzipSync } from "fflate";
import type { ProgressReply, SiteIndex } from "../api/types";
import { bytesOf, DownloadError, downloadAll } from "./downloads";

/** Python's `bytes`. */
export interface PythonBytes {
  toJs(): Uint8Array;
}

/** The parts of the package's Emscripten module that are used. A number that C is given is an address. */
interface CpSatModule {
  HEAPU8: Uint8Array;
  _malloc(bytes: number): number;
  _free(address: number): void;
  _free_buffer(address: number): void;
  _solve_model(model: number, size: number, parameters: number, theirSize: number, length: number): number;
}

interface ModuleOptions {
  mainScriptUrlOrBlob: string;
  wasmBinary: Uint8Array;
  wasmMemory: WebAssembly.Memory;
  preInit(): void;
  /** Emscripten adds this before it calls `preInit`. */
  PThread?: { terminateAllThreads(): void };
}

/** Its message is for the player. */
export class SolverError extends Error {}

const CANNOT_START =
  "This browser could not start the solver that Fix and Fill need. It may be too old, or short of memory.";
const STOPPED = "The solver has stopped, most likely for lack of memory. Close other tabs, and try again.";

const PAGES_PER_MB = 16;
/** The package would reserve 2 GB, which a phone may refuse. */
const MEMORY = { initial: 16 * PAGES_PER_MB, maximum: 256 * PAGES_PER_MB, shared: true };

type OnProgress = (progress: ProgressReply) => void;

export class Solver {
  private module: CpSatModule | null = null;
  /** Python would report this as an error of its own. Nothing can be solved after it. */
  failure: SolverError | null = null;

  constructor(
    private readonly site: SiteIndex,
    private readonly base: string,
  ) {}

  async load(onProgress: OnProgress): Promise<void> {
    this.module ??= await loadModule(this.site, this.base, onProgress);
  }

  /** This is the `SerialisedSolver` of tools/solve/interface.py. It needs `load` first. */
  solve = (model: PythonBytes, parameters: PythonBytes): Uint8Array => {
    try {
      return solve(this.module!, model.toJs(), parameters.toJs());
    } catch (cause) {
      throw (this.failure = new SolverError(STOPPED, { cause }));
    }
  };
}

async function loadModule(site: SiteIndex, base: string, onProgress: OnProgress): Promise<CpSatModule> {
  const [script, wasm] = [`${site.solver}cp-sat.js`, `${site.solver}cp-sat.bin`];
  const scriptUrl = new URL(script, base).href;
  // The script is downloaded here too, so that it is kept for use offline.
  const [response] = await Promise.all(
    downloadAll([wasm, script], site, base, (percent) => onProgress({ step: "Loading the solver", percent })),
  );
  const packed = await bytesOf(wasm, response!, site);
  const { default: createModule } = await import(scriptUrl).catch((error) => {
    throw error instanceof SyntaxError ? new SolverError(CANNOT_START) : new DownloadError();
  });
  try {
    const options: ModuleOptions = {
      mainScriptUrlOrBlob: scriptUrl,
      wasmBinary: gunzipSync(packed),
      wasmMemory: new WebAssembly.Memory(MEMORY),
      // Orbat's searches use no threads. Only sharing memory with them would need cross-origin isolation.
      preInit: () => options.PThread?.terminateAllThreads(),
    };
    return await createModule(options);
  } catch (cause) {
    throw new SolverError(CANNOT_START, { cause });
  }
}

function solve(module: CpSatModule, model: Uint8Array, parameters: Uint8Array): Uint8Array {
  // One block holds the length of the response, and then the two messages.
  const length = module._malloc(4 + model.length + parameters.length);
  if (!length) throw new RangeError("There is no room for the model.");
  const [modelAt, parametersAt] = [length + 4, length + 4 + model.length];
  module.HEAPU8.set(model, modelAt);
  module.HEAPU8.set(parameters, parametersAt);
  const start = module._solve_model(modelAt, model.length, parametersAt, parameters.length, length);
  const end = start + new DataView(module.HEAPU8.buffer).getUint32(length, true);
  const response = module.HEAPU8.slice(start, end);
  module._free_buffer(start);
  module._free(length);
  return response;
}
