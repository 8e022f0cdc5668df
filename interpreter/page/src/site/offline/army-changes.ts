// Has Python check each of the player's armies under two versions of the site, and lists those that differ.
import { api } from "../../api/client";
import type { Verdict } from "../../api/report";
import { site } from "../../api/site";
import type { BuildReply, BuildRequest, RosterRequest, SiteIndex } from "../../api/types";
import { isReadOnly } from "../../files/folder";
import { drafts, ruleDrafts } from "../../state/drafts";
import { PythonWorker } from "../transport";

interface Army {
  path: string | null;
  text: string;
  isDraft: boolean;
}

export interface Result {
  name: string;
  verdict: Verdict;
  price: string;
  errors: string[];
}

/** A result is null if that version could not check the army, as when its faction was never downloaded. */
export interface ArmyChange {
  army: Army;
  before: Result | null;
  after: Result | null;
}

export interface Comparison {
  changes: ArmyChange[];
  unchanged: number;
}

/** A file with unsaved changes counts twice, since the player may go on with either text. */
export async function savedArmies(): Promise<Army[]> {
  const armies: Army[] = [];
  for (const { path, kind } of (await api.files()).files.filter((file) => !isReadOnly(file.path))) {
    // A file that cannot be read has no verdict to change.
    const file = kind === "roster" && (await api.read({ path }).catch(() => null));
    if (file) armies.push({ path, text: file.text, isDraft: false });
  }
  for (const { kind, path, text } of drafts.peek())
    if (kind === "roster") armies.push({ path, text, isDraft: true });
  return armies;
}

function resultOf({ header, report, totals }: BuildReply): Result {
  return {
    name: header.army,
    verdict: report.verdict,
    price: totals.map(({ spent, currency }) => `${spent} ${currency}`).join(", "),
    errors: report.findings.flatMap(({ severity, message }) => (severity === "error" ? message : [])),
  };
}

async function buildIn(worker: PythonWorker, roster: RosterRequest, abort: AbortSignal) {
  const request: BuildRequest = { ...roster, with_army: false };
  const answer = await worker.ask("build", JSON.stringify(request), abort);
  return answer.status === 200 ? (JSON.parse(answer.text) as BuildReply) : null;
}

/** Any version but the page's own gets a worker for as long as this takes. */
async function checkAll(
  armies: Army[],
  version: SiteIndex,
  abort: AbortSignal,
  onArmy: () => void,
): Promise<(Result | null)[]> {
  const worker = version.version === site?.version ? null : new PythonWorker(version);
  const results = [];
  try {
    for (const { path, text } of armies) {
      abort.throwIfAborted();
      const roster = { path, text, drafts: ruleDrafts.peek() };
      const reply = await (worker
        ? buildIn(worker, roster, abort)
        : api.build(roster, null, [], false).catch(() => null));
      results.push(reply && resultOf(reply));
      onArmy();
    }
  } finally {
    worker?.end();
  }
  return results;
}

export async function compareArmies(
  older: SiteIndex,
  newer: SiteIndex,
  abort: AbortSignal,
  onPercent: (percent: number) => void,
): Promise<Comparison> {
  const armies = await savedArmies();
  let done = 0;
  const onArmy = () => onPercent((50 * ++done) / armies.length);
  // One after the other, because a phone has little memory.
  const before = await checkAll(armies, older, abort, onArmy);
  const after = await checkAll(armies, newer, abort, onArmy);
  const changes = armies
    .map((army, at) => ({ army, before: before[at] ?? null, after: after[at] ?? null }))
    .filter(({ before: was, after: now }) => !was || was.verdict !== now?.verdict || was.price !== now.price);
  return { changes, unchanged: armies.length - changes.length };
}
