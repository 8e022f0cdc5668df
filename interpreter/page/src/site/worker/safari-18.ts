// Pyodide tries to compile two small helpers that need WebAssembly's garbage collector, and falls back on
// JavaScript if it cannot. iOS 18 compiles them, but is known to crash in them: see WebKit's bug 293113.

/** An iPad calls itself a Mac, and the other browsers of an iPhone give only the system's version. */
const IS_AFFECTED = /\bOS 18_|\bVersion\/18\./.test(navigator.userAgent);

/** Meanwhile only a download can be compiled in such a browser, which is how Python itself comes. */
export async function withoutWasmGc<Result>(start: () => Promise<Result>): Promise<Result> {
  if (!IS_AFFECTED) return start();
  const { Module, compile } = WebAssembly;
  function refuse(): never {
    throw new WebAssembly.CompileError();
  }
  Object.assign(WebAssembly, { Module: new Proxy(Module, { construct: refuse }), compile: refuse });
  try {
    return await start();
  } finally {
    Object.assign(WebAssembly, { Module, compile });
  }
}
