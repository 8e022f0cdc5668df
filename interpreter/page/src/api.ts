// The page's only way to the interpreter. To run with no server, change `send` and nothing else.
import type { Built, Edit, Explanation, Listed, Report, Results, Review, Solved, Way } from "./replies";

/** A `status` of 0 means that no answer came. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

async function send<Reply>(route: string, request: object, signal?: AbortSignal): Promise<Reply> {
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
    throw new Refusal("Orbat is not answering. Start it again with `orbat serve`.", 0);
  }
  if (response.status === 500)
    throw new Refusal("Orbat has met a fault of its own. Its terminal says more.", 500);
  const reply = JSON.parse(text);
  if (!response.ok) throw new Refusal(reply.error, response.status);
  return reply;
}

export type Drafts = Record<string, string>;
export type Sent = { path: string } | { name: string; data: string };
export interface Roster {
  text: string;
  path: string | null;
  drafts: Drafts;
}
export interface Terms {
  rulebook: string | null;
  variants: string[] | null;
  points: string | null;
}

export const api = {
  about: () => send<{ folder: string }>("about", {}),
  files: () => send<{ files: Listed[]; keywords: string[] }>("files", {}),
  read: (file: Sent) => send<{ text: string; version: string | null }>("read", file),
  save: (path: string, text: string, version: string | null) =>
    send<{ version: string }>("save", { path, text, version }),
  newRulebook: (path: string) => send<{ text: string }>("new", { path }),
  build: (roster: Roster, focus: Way, edits: Edit[]) => send<Built>("build", { ...roster, focus, edits }),
  explain: (roster: Roster) =>
    send<Report & { explanation: Explanation }>("check", { ...roster, explain: true }),
  print: (roster: Roster, format: "html" | "txt" | "md") =>
    send<{ text: string }>("print", { ...roster, format }),
  lint: (file: string, roster: Roster, compare: boolean, signal: AbortSignal) =>
    send<Review>("lint", { ...roster, file, compare }, signal),
  solve: (job: "fix" | "fill", roster: Roster, seed: number, signal: AbortSignal) =>
    send<Solved>(job, { ...roster, seed }, signal),
  event: (rosters: Sent[], terms: Terms, drafts: Drafts, signal: AbortSignal) =>
    send<Results>("event", { rosters, ...terms, drafts }, signal),
};
