// What the page and a worker say to each other.
import type { Answer } from "../api/client";
import type { ProgressReply, Routes, SiteIndex } from "../api/types";

/** The status of a request that needed a file of the site which could not be fetched. */
export const NOT_FETCHED = 504;
/** The service worker adds this header to a file that it has checked. */
export const KEPT_HEADER = "Orbat-Kept";

/** The routes that need the solver. */
export const SOLVER_ROUTES: (keyof Routes)[] = ["fix", "fill"];

/** New bytes for the player's own files, by path. Null deletes a file. */
export type FileChanges = Map<string, Uint8Array | null>;
/** An answer, and what Python changed on the way to it. */
export type WorkerAnswer = Answer & { changes?: FileChanges };

export type ToServiceWorker = "site" | "activate";

/** A page runs other versions' workers to compare them, so these messages must keep their meanings. */
export type ToWorker =
  /** `base` is the address that the site's URLs are relative to. */
  | { kind: "start"; site: SiteIndex; base: string }
  | { kind: "request"; route: keyof Routes; body: string; changes: FileChanges };

export type FromWorker =
  | { kind: "starting"; progress: ProgressReply }
  | { kind: "started" }
  /** It is null once the solver is ready. */
  | { kind: "loading-solver"; progress: ProgressReply | null }
  /** Python waits for a file of the site, such as a faction. It is null once that has come. */
  | { kind: "fetching"; url: string | null }
  /** A file that did not come through the service worker. */
  | { kind: "downloaded"; url: string; content: Blob }
  | { kind: "progress"; job: string; progress: ProgressReply }
  | { kind: "answer"; answer: WorkerAnswer }
  /** The worker can answer no more. */
  | { kind: "failed"; answer: Answer };

export const refusal = (status: number, error: string): Answer => ({
  status,
  text: JSON.stringify({ error }),
});
