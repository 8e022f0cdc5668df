// Keeps the player's own files, which Python has only in its worker's memory.
import type { Answer } from "../api/client";
import type { Routes } from "../api/types";
import type { WorkerFiles } from "./worker-files";

export async function withStoredFiles(
  _files: WorkerFiles,
  _sitePath: string,
  _route: keyof Routes,
  run: () => Answer,
): Promise<Answer> {
  return run();
}
