// Keeps the page in step with the roster's text. The text is the only copy of the army: the server turns each
// click into a change to the text, and replies with the verdict and everything that the page draws.
import { batch, effect, signal, untracked } from "@preact/signals";
import { api, ApiError, type PickPath } from "../api/client";
import type { ArmyRow, ArmyView, BuildReply, RosterEdit, RosterRequest } from "../api/types";
import { latestOnly } from "../api/latest-only";
import { ruleDrafts } from "./drafts";
import { currentRoster, openRoster } from "./open-documents";
import { notify, notifyError } from "./ui";

const RETRY_MS = 2000;

/** The server's latest reply about the open roster. */
export const latestBuild = signal<BuildReply | null>(null);
/** The latest army that could be drawn. It stays on screen while a half-typed rule does not load. */
export const shownArmy = signal<ArmyView | null>(null);
/** Why the current text could not be checked, such as a stopped server. */
export const buildError = signal<Error | null>(null);
export const isBuilding = signal(false);

/** The row that is open. */
let focus: PickPath = [];
/** Whether the text has changed since the rows were drawn, so that a click could hit the wrong one. */
let rowsAreStale = false;
/** Increases with every change, so that a reply to an earlier request can be recognised and ignored. */
let generation = 0;
let retryTimer = 0;
let sending: Promise<void> | null = null;
/** The edits that have no reply yet. The first one has been sent. */
const queue: (() => RosterEdit)[] = [];

export const samePath = (a: PickPath, b: PickPath): boolean => a.join() === b.join();
export const allRows = (rows: ArmyRow[]): ArmyRow[] =>
  rows.flatMap((row) => [row, ...allRows(row.rows ?? [])]);

function showBuild(reply: BuildReply | Error): void {
  clearTimeout(retryTimer);
  isBuilding.value = queue.length > 0;
  if (reply instanceof Error) {
    buildError.value = reply;
    if (reply instanceof ApiError && reply.status === 0) retryTimer = setTimeout(requestBuild, RETRY_MS);
    return;
  }
  rowsAreStale = false;
  focus = reply.army?.focus ?? focus;
  batch(() => {
    latestBuild.value = reply;
    shownArmy.value = reply.army ?? shownArmy.peek();
    buildError.value = null;
  });
  const { editor } = openRoster;
  editor.highlightLines(
    allRows(reply.army?.rows ?? []).find((row) => samePath(row.at, focus))?.lines ?? null,
  );
  editor.showDiagnostics(
    reply.report.findings.flatMap(({ line, severity, message }) => {
      if (!line) return [];
      const { text, to } = editor.line(line);
      return { from: to - text.trimStart().length, to, severity, message };
    }),
  );
}

const requestBuild = latestOnly(
  async () => ({
    sentAt: generation,
    reply: await api.build(currentRoster(), focus, []).catch((error: Error) => error),
  }),
  (result) => result instanceof Error || result.sentAt !== generation || showBuild(result.reply),
  0,
);

export function rebuild(): void {
  if (!openRoster.doc.peek()) return;
  generation++;
  isBuilding.value = true;
  requestBuild();
}

export function openRow(path: PickPath): void {
  focus = path;
  rebuild();
}

/**
 * Edits are sent one at a time. Pass a function if the edit depends on the current state, as "one more model"
 * does: it is called again just before the edit is sent.
 */
export function queueEdit(edit: RosterEdit | (() => RosterEdit)): void {
  const makeEdit = typeof edit === "function" ? edit : () => edit;
  const { at = [] } = makeEdit();
  if (at.length && (rowsAreStale || queue.some((each) => mayMove(each(), at)))) {
    if (!sending) rebuild();
    return notify("The list was changing just then. Please click again.", true);
  }
  queue.push(makeEdit);
  sending ??= sendEdits();
}

/** Whether `path` may lead to a different pick once this edit has been applied. */
function mayMove(edit: RosterEdit, path: PickPath): boolean {
  if (edit.do === "header" || edit.do === "count") return false;
  if (edit.do === "remove" || edit.do === "copy") return true;
  const { at = [] } = edit;
  // A new unit is added at the end and moves nothing, but a new option can replace another.
  const force = allRows(shownArmy.peek()?.rows ?? []).find((row) => row.rows && samePath(row.at, at));
  const depth = at.length;
  return depth > 0 && !force && path.length > depth && samePath(path.slice(0, depth), at);
}

/** Commits the input that is being typed in, and waits until every queued edit is in the text. */
export async function flushEdits(): Promise<void> {
  const input = document.activeElement;
  if (input instanceof HTMLInputElement && input.closest(".main-pane")) {
    input.blur();
    input.focus();
  }
  await sending;
}

export const rosterAfterEdits = (): Promise<RosterRequest> => flushEdits().then(currentRoster);

export const setHeader = (name: string, value: string): void => queueEdit({ do: "header", name, value });

async function sendEdits(): Promise<void> {
  isBuilding.value = true;
  for (let next = queue[0]; next; next = queue[0]) {
    const [sentAt, sent, changes] = [++generation, currentRoster(), openRoster.changes.peek()];
    try {
      const reply = await api.build(sent, focus, [next()]);
      if (changes !== openRoster.changes.peek())
        throw new Error("You typed meanwhile, so that click was left out.");
      queue.shift();
      openRoster.editor.replace(reply.text, true);
      rowsAreStale = true;
      if (sentAt === generation) showBuild(reply);
      else rebuild();
    } catch (error) {
      queue.length = 0;
      notifyError(error);
      rebuild();
    }
  }
  sending = null;
}

/** Checks the roster again whenever its text or an unsaved rulebook changes. */
export function watchRoster(): void {
  effect(() => {
    openRoster.id.value;
    queue.length = 0;
    focus = [];
    latestBuild.value = shownArmy.value = null;
  });
  effect(() => {
    openRoster.changes.value;
    rowsAreStale = true;
    untracked(rebuild);
  });
  effect(() => {
    ruleDrafts.value;
    untracked(rebuild);
  });
}
