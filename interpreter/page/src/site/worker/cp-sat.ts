// Starts the package or-tools-wasm so that a solve is one synchronous call, with no threads.
// Its script expects JSPI, but the WebAssembly itself never suspends, and so runs in any browser.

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
  wasmMemory: WebAssembly.Memory;
  preInit(): void;
  instantiateWasm(imports: Imports, receive: (instance: WebAssembly.Instance) => void): void;
  /** Emscripten adds this before it calls `preInit`. */
  PThread?: { terminateAllThreads(): void };
}

type Imports = { env: WebAssembly.ModuleImports };
type WasmFunction = (...values: unknown[]) => unknown;
export type CreateModule = (options: ModuleOptions) => Promise<CpSatModule>;
/** Takes a serialised model and parameters, and gives the response. It is of no more use once it has thrown. */
export type CpSat = (model: Uint8Array, parameters: Uint8Array) => Uint8Array;

const PAGES_PER_MB = 16;
/** The package would reserve 2 GB, which a phone may refuse. */
const MEMORY = { initial: 16 * PAGES_PER_MB, maximum: 256 * PAGES_PER_MB, shared: true };

export async function startCpSat(
  create: CreateModule,
  scriptUrl: string,
  wasm: Uint8Array<ArrayBuffer>,
): Promise<CpSat> {
  const compiled = await WebAssembly.compile(wasm);
  const options: ModuleOptions = {
    mainScriptUrlOrBlob: scriptUrl,
    wasmMemory: new WebAssembly.Memory(MEMORY),
    // Only sharing the memory with its pool of threads would need cross-origin isolation.
    preInit: () => options.PThread?.terminateAllThreads(),
    instantiateWasm: (imports, receive) => receive(instantiate(compiled, imports)),
  };
  const module = await withoutJspi(() => withoutWorkers(() => create(options)));
  return (model, parameters) => solve(module, model, parameters);
}

/** The script always makes a pool of workers. Firefox often hangs if real ones are made and at once ended. */
async function withoutWorkers<Result>(start: () => Promise<Result>): Promise<Result> {
  const usual = Worker;
  class IdleWorker {
    terminate() {}
  }
  Reflect.set(self, "Worker", IdleWorker);
  return start().finally(() => (self.Worker = usual));
}

/** Meanwhile, JSPI's two wrappers leave a function as it is. */
async function withoutJspi<Result>(start: () => Promise<Result>): Promise<Result> {
  const [names, usual] = [["Suspending", "promising"], Object.getOwnPropertyDescriptors(WebAssembly)];
  function unwrapped(original: WasmFunction) {
    return original;
  }
  for (const name of names) Reflect.set(WebAssembly, name, unwrapped);
  try {
    return await start();
  } finally {
    for (const name of names) Reflect.deleteProperty(WebAssembly, name);
    Object.defineProperties(WebAssembly, usual);
  }
}

/**
 * The script's `invoke_` functions call back into C++ asynchronously, to catch its exceptions.
 * CP-SAT throws one only when it cannot go on, so plain calls take their place.
 */
function instantiate(compiled: WebAssembly.Module, imports: Imports): WebAssembly.Instance {
  const functions = new Map<number, WasmFunction>();
  function invoke(index: number, ...values: unknown[]) {
    if (!functions.has(index)) functions.set(index, table.get(index));
    return functions.get(index)!(...values);
  }
  for (const name of Object.keys(imports.env)) if (name.startsWith("invoke_")) imports.env[name] = invoke;
  const instance = new WebAssembly.Instance(compiled, imports);
  const table = instance.exports.__indirect_function_table as WebAssembly.Table;
  return instance;
}

function solve(module: CpSatModule, model: Uint8Array, parameters: Uint8Array): Uint8Array {
  // One block holds the length of the response, and then the two messages.
  const lengthAt = module._malloc(4 + model.length + parameters.length);
  if (!lengthAt) throw new RangeError("There is no room for the model.");
  const [modelAt, parametersAt] = [lengthAt + 4, lengthAt + 4 + model.length];
  module.HEAPU8.set(model, modelAt);
  module.HEAPU8.set(parameters, parametersAt);
  const start = module._solve_model(modelAt, model.length, parametersAt, parameters.length, lengthAt);
  const end = start + new DataView(module.HEAPU8.buffer).getUint32(lengthAt, true);
  const response = module.HEAPU8.slice(start, end);
  module._free_buffer(start);
  module._free(lengthAt);
  return response;
}
