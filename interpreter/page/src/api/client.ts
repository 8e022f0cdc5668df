// Every call from the page to Python goes through this file. docs/workbench.md describes the routes.
import { signal } from "@preact/signals";
import { randomId } from "./site";
import type {
  ChangeRequest,
  ImportRequest,
  ProgressReply,
  StartRequest,
  RosterEdit,
  RosterRequest,
  Routes,
  SentFile,
  PrintRequest,
} from "./types";

/** Leads to a pick by indexes: [2, 0] is the first pick inside the third row. */
export type PickPath = number[];
/** Unsaved rulebook texts by path. */
export type Drafts = Record<string, string>;

/** A request that failed. `status` is the HTTP status, or 0 if the server did not answer. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

const PROGRESS_MS = 300;
const [OTHER_FOLDER, STOPPING] = [421, 503];

/** How the latest request fared. A workbench that was started again may be serving another folder. */
export const connection = signal<"connected" | "stopped" | "other-folder">("connected");
/** The folder that the page was loaded for. The server refuses requests that are meant for another. */
export const ownFolder = signal<string | null>(null);

/** A route's status, and its reply as JSON. */
export interface Answer {
  status: number;
  text: string;
}

/** Takes a request to Python. It rejects if the request is aborted, or if nothing answers. */
export type Transport = (route: keyof Routes, body: string, signal?: AbortSignal) => Promise<Answer>;

let transport: Transport = async (route, body, signal) => {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`api/${route}`, { method: "POST", signal, headers, body });
  const text = await response.text();
  if (response.status !== 500) return { status: response.status, text };
  const error = "Orbat has met a fault of its own. Its terminal says more.";
  return { status: 500, text: JSON.stringify({ error }) };
};

export function setTransport(other: Transport): void {
  transport = other;
}

async function post<Route extends keyof Routes>(
  route: Route,
  request: Routes[Route]["request"],
  signal?: AbortSignal,
): Promise<Routes[Route]["reply"]> {
  const expected_folder = route === "about" ? null : ownFolder.peek();
  let response: Answer;
  try {
    response = await transport(route, JSON.stringify({ ...request, expected_folder }), signal);
  } catch {
    if (!signal?.aborted) connection.value = "stopped";
    throw new ApiError("Orbat is not answering. Start it again with `orbat serve`.", 0);
  }
  if (response.status === OTHER_FOLDER) connection.value = "other-folder";
  else if (response.status === STOPPING) connection.value = "stopped";
  else if (expected_folder) connection.value = "connected";
  const reply = JSON.parse(response.text);
  if (response.status !== 200) throw new ApiError(reply.error, response.status);
  return reply;
}

const call =
  <Route extends keyof Routes>(route: Route) =>
  (request: Routes[Route]["request"], signal?: AbortSignal) =>
    post(route, request, signal);

export type OnProgress = (progress: ProgressReply) => void;

/** Runs a long job, and meanwhile asks how far it has got. */
async function withProgress<Reply>(run: (job: string) => Promise<Reply>, onProgress: OnProgress) {
  const job = randomId();
  let isRunning = true;
  async function poll() {
    // If the server has gone, the job's own request says so.
    const progress = isRunning && (await post("progress", { job }).catch(() => null));
    if (!isRunning) return;
    if (progress) onProgress(progress);
    setTimeout(poll, PROGRESS_MS);
  }
  setTimeout(poll, PROGRESS_MS);
  return run(job).finally(() => (isRunning = false));
}

export const api = {
  about: () => post("about", {}),
  files: () => post("files", {}),
  read: (file: SentFile) => post("read", file),
  save: (path: string, text: string, version: string | null) => post("save", { path, text, version }),
  uses: (roster: RosterRequest, file: string | null) => post("uses", { ...roster, file }),
  rename: (roster: RosterRequest, file: string | null, to: string) => post("rename", { ...roster, file, to }),
  compare: (path: string, text: string) => post("compare", { path, text }),
  newRulebook: (path: string) => post("new", { path }),
  build: (roster: RosterRequest, focus: PickPath | null, edits: RosterEdit[], withArmy = true) =>
    post("build", { ...roster, focus, edits, with_army: withArmy }),
  changeRule: (request: ChangeRequest) => post("change", request),
  start: (request: StartRequest) => post("start", request),
  rosz: (roster: RosterRequest) => post("rosz", roster),
  games: () => post("games", {}),
  identify: (files: SentFile[]) => post("identify", { files }),
  getGame: (game: string, onProgress: OnProgress, signal: AbortSignal) =>
    withProgress((job) => post("get", { game, job }, signal), onProgress),
  importGame: (request: ImportRequest, onProgress: OnProgress, signal: AbortSignal) =>
    withProgress((job) => post("import", { ...request, job }, signal), onProgress),
  explain: (roster: RosterRequest) => post("check", { ...roster, explain: true }),
  print: (roster: RosterRequest, format: PrintRequest["format"]) => post("print", { ...roster, format }),
  lint: (file: string, roster: RosterRequest, compare: boolean, signal: AbortSignal) =>
    post("lint", { ...roster, file, compare }, signal),
  solve: (job: "fix" | "fill", roster: RosterRequest, seed: number, signal: AbortSignal) =>
    post(job, { ...roster, seed }, signal),
  link: call("link"),
  openLink: call("link_open"),
  keepLink: call("link_keep"),
  events: call("events"),
  eventTerms: call("event_terms"),
  enterLists: call("event_enter"),
  editPlayer: call("event_edit"),
  eventTable: call("event_table"),
  dismissChanges: call("event_dismiss"),
  eventPlayer: call("event_player"),
  eventExport: call("event_export"),
  ownItems: call("own_items"),
  usersOfOwn: call("own_users"),
  moveOwn: call("own_move"),
  followMoves: call("own_follow"),
  deleteOwn: call("own_delete"),
  restoreOwn: call("own_restore"),
};
