// Answers a request that only reads with what Python answered before, so a returning player need not wait for it.
// A reply is used only for the same request, the same version of the site and the same files, so it is never stale.
import { effect } from "@preact/signals";
import { type Answer, api, type Transport } from "../../api/client";
import type { Routes, SiteIndex } from "../../api/types";
import { files } from "../../files/folder";
import { currentRoster, openRoster, openRules, rosterRequest } from "../../state/open-documents";
import { latestBuild } from "../../state/roster-sync";
import { withDatabase } from "./database";
import { currentFiles } from "./stored-files";

/** How long the requests with which the page opens may take. */
export const OPENING_MS = 1000;
const MAX_ANSWERS = 12;
/** How long the player must pause before the next visit is prepared for. */
const PAUSE_MS = 300;
/** That a file is missing is as lasting an answer as its text. */
const LASTING_STATUSES = [200, 404];

/** The answers are by request, with the one that was used last at the end. */
let table = { inputs: "", answers: new Map<string, Answer>() };
let isTableStored = true;

function onlyReads(route: keyof Routes, body: string): boolean {
  if (route === "build") return JSON.parse(body).edits.length === 0;
  if (route === "read") return Boolean(JSON.parse(body).path);
  return route === "about" || route === "files" || route === "games";
}

function remember(request: string, answer: Answer): void {
  const { answers } = table;
  if (!answers.delete(request)) isTableStored = false;
  answers.set(request, answer);
  for (const oldest of [...answers.keys()].slice(0, -MAX_ANSWERS)) answers.delete(oldest);
}

/** Python's stamp is made from the times of its files, which are new in each worker. */
const withStamp = (answer: Answer, stamp: string): Answer =>
  answer.status === 200 ? { ...answer, text: JSON.stringify({ ...JSON.parse(answer.text), stamp }) } : answer;

export function withRememberedReplies(site: SiteIndex, python: Transport): Transport {
  const loaded = withDatabase((database) => database.get("replies", "latest")).then(
    (stored) => stored && (table = { inputs: stored.inputs, answers: new Map(stored.answers) }),
    () => {},
  );
  let hasSentBuild = false;
  // The page opens with many requests in a row, and one look at the files does for those.
  let opening: ReturnType<typeof currentFiles> | null = currentFiles();
  setTimeout(() => (opening = null), OPENING_MS);

  const ask: Transport = (route, body, abort) => {
    opening = null;
    return python(route, body, abort);
  };

  return async (route, body, abort) => {
    if (!onlyReads(route, body)) return ask(route, body, abort);
    const [before] = await Promise.all([opening ?? currentFiles(), loaded]);
    const [inputs, request] = [`${site.version} ${before.revision}`, `${route} ${body}`];
    if (table.inputs !== inputs) table = { inputs, answers: new Map() };
    const known = table.answers.get(request);
    // Once the army is drawn, Python loads its rules, to be ready for the first click.
    if (known && route === "build" && !hasSentBuild)
      requestAnimationFrame(() => setTimeout(() => ask(route, body).catch(() => {})));
    hasSentBuild ||= route === "build";
    if (known) {
      remember(request, known);
      return known;
    }
    const published = before.files.size ? undefined : site.replies[route];
    const fresh = published ? { status: 200, text: published } : await ask(route, body, abort);
    const answer = route === "files" ? withStamp(fresh, before.revision) : fresh;
    const isSame =
      (await (opening ?? currentFiles())).revision === before.revision && table.inputs === inputs;
    if (isSame && LASTING_STATUSES.includes(answer.status)) remember(request, answer);
    return answer;
  };
}

/** Makes the requests that the page would make if it were opened now, and stores their answers. */
async function prepareNextVisit(): Promise<void> {
  const roster = currentRoster();
  const paths = [openRoster.path.peek(), openRules.path.peek()].filter((path) => path !== null);
  // A new tab has no row open, and a reloaded one has the same as now.
  const focuses = openRoster.id.peek() ? [null, latestBuild.peek()?.army?.focus ?? null] : [];
  const requests = [
    api.about,
    api.files,
    api.games,
    ...paths.map((path) => () => api.read({ path })),
    ...focuses.map((focus) => () => api.build(roster, focus, [])),
  ];
  for (const send of requests) {
    await send().catch(() => {});
    if (roster !== currentRoster()) return;
  }
  if (isTableStored) return;
  isTableStored = true;
  const stored = { inputs: table.inputs, answers: [...table.answers] };
  // Without them the next visit is only slower.
  await withDatabase((database) => database.put("replies", stored, "latest")).catch(() => {});
}

export function watchForNextVisit(): void {
  effect(() => {
    for (const each of [rosterRequest, openRules.path, files, latestBuild]) each.value;
    const timer = setTimeout(prepareNextVisit, PAUSE_MS);
    return () => clearTimeout(timer);
  });
}
