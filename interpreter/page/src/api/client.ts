// Every call from the page to the server goes through this file. docs/workbench.md describes the routes.
import type { Explanation, Report } from "./report";
import type {
  BuildReply,
  EventReply,
  LintReply,
  ListedFile,
  PickPath,
  RosterEdit,
  SolveReply,
} from "./types";

/** A request that failed. `status` is the HTTP status, or 0 if the server did not answer. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

async function post<Reply>(route: string, request: object, signal?: AbortSignal): Promise<Reply> {
  let response: Response, text: string;
  try {
    response = await fetch(`api/${route}`, {
      method: "POST",
      signal,
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(request),
    });
    text = await response.text();
  } catch {
    throw new ApiError("Orbat is not answering. Start it again with `orbat serve`.", 0);
  }
  if (response.status === 500)
    throw new ApiError("Orbat has met a fault of its own. Its terminal says more.", 500);
  const reply = JSON.parse(text);
  if (!response.ok) throw new ApiError(reply.error, response.status);
  return reply;
}

export type Drafts = Record<string, string>;
export type SentFile = { path: string } | { name: string; data: string };
export interface RosterRequest {
  text: string;
  path: string | null;
  drafts: Drafts;
}
export interface TermsRequest {
  rulebook: string | null;
  variants: string[] | null;
  points: string | null;
}

export const api = {
  about: () => post<{ folder: string }>("about", {}),
  files: () => post<{ files: ListedFile[]; keywords: string[] }>("files", {}),
  read: (file: SentFile) => post<{ text: string; version: string | null }>("read", file),
  save: (path: string, text: string, version: string | null) =>
    post<{ version: string }>("save", { path, text, version }),
  newRulebook: (path: string) => post<{ text: string }>("new", { path }),
  build: (roster: RosterRequest, focus: PickPath, edits: RosterEdit[]) =>
    post<BuildReply>("build", { ...roster, focus, edits }),
  explain: (roster: RosterRequest) =>
    post<Report & { explanation: Explanation }>("check", { ...roster, explain: true }),
  print: (roster: RosterRequest, format: "html" | "txt" | "md") =>
    post<{ text: string }>("print", { ...roster, format }),
  lint: (file: string, roster: RosterRequest, compare: boolean, signal: AbortSignal) =>
    post<LintReply>("lint", { ...roster, file, compare }, signal),
  solve: (job: "fix" | "fill", roster: RosterRequest, seed: number, signal: AbortSignal) =>
    post<SolveReply>(job, { ...roster, seed }, signal),
  event: (rosters: SentFile[], terms: TermsRequest, drafts: Drafts, signal: AbortSignal) =>
    post<EventReply>("event", { rosters, ...terms, drafts }, signal),
};
