// Keeps the page in step with the roster's text. The text is the only copy of the army: the server turns each
// click into a change to the text, and replies with the verdict and everything that the page draws.
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { api, type PickPath } from "../api/client";
import type { ArmyRow, ArmyView, BuildReply, ListedFile, RosterEdit, RosterRequest } from "../api/types";
import { latestOnly } from "../api/latest-only";
import { files } from "../files/folder";
import { currentRoster, openRoster, openRules, rosterRequest } from "./open-documents";
import { remembered } from "./storage";
import { notifyError, tab } from "./ui";

/** How long a verdict may lag behind the text. Hiding it at once would make it flicker with each key. */
const GRACE_MS = 250;

/** All that a reply depends on. Each reply is kept with its inputs, which tell whether it is still true. */
interface Inputs {
  showCount: number;
  roster: RosterRequest;
  /** Stands for the files on disk, since they are listed again when they change. */
  files: ListedFile[];
  focus: PickPath | null;
  /** The verdict comes sooner without the rows and menus, which only the Army tab draws. */
  withArmy: boolean;
}

/** The row that is open. While it is null, the server chooses. */
const focus = remembered<PickPath | null>("focus", null);
const inputs = computed<Inputs>(() => ({
  showCount: openRoster.showCount.value,
  roster: rosterRequest.value,
  files: files.value,
  focus: focus.value,
  withArmy: tab.value === "army",
}));

/** The latest reply or failure. A failure keeps the reply before it, so that the army stays on screen. */
const answer = signal<{
  inputs: Inputs;
  error: Error | null;
  build: BuildReply | null;
  army: ArmyView | null;
} | null>(null);
const ownAnswer = computed(() =>
  openRoster.id.value && answer.value?.inputs.showCount === openRoster.showCount.value ? answer.value : null,
);
/** The edits that have no reply yet. The first one has been sent. */
const queue = signal<(() => RosterEdit)[]>([]);
let sending: Promise<void> | null = null;

/** The server's latest reply about the open roster. It may be out of date: see `currentBuild`. */
export const latestBuild = computed(() => ownAnswer.value?.build ?? null);
/** The latest army that could be drawn. It stays on screen while a half-typed rule does not load. */
export const shownArmy = computed(() => ownAnswer.value?.army ?? null);
/** Why the current text could not be checked, such as a stopped server. */
export const buildError = computed(() => ownAnswer.value?.error ?? null);
export const hasQueuedEdits = computed(() => queue.value.length > 0);

const isVerdictCurrent = computed(() => {
  const [was, now] = [ownAnswer.value?.inputs, inputs.value];
  return was?.roster === now.roster && was.files === now.files;
});
/** Whether the army has to be drawn, but was not asked for with the latest reply. */
export const isArmyAwaited = computed(() => inputs.value.withArmy && !ownAnswer.value?.inputs.withArmy);
const needsBuild = computed(() => {
  const was = ownAnswer.value?.inputs;
  const isCurrent = was && isVerdictCurrent.value && samePath(was.focus, focus.value) && !isArmyAwaited.value;
  return openRoster.id.value !== null && !isCurrent;
});
const isComparing = computed(() => openRoster.isComparing.value || openRules.isComparing.value);
export const isBuilding = computed(() => needsBuild.value || hasQueuedEdits.value || isComparing.value);
const isVerdictSure = computed(() => isVerdictCurrent.value && !isComparing.value);
/** Whether the latest verdict has been out of date for long enough to mislead, and so must not be shown. */
export const isVerdictLate = signal(false);

export const samePath = (a: PickPath | null, b: PickPath | null): boolean => a?.join() === b?.join();
export const allRows = (rows: ArmyRow[]): ArmyRow[] =>
  rows.flatMap((row) => [row, ...allRows(row.rows ?? [])]);

/** Whether the text has changed since the rows were drawn, so that a click could hit the wrong one. */
const rowsAreStale = () => latestBuild.peek()?.text !== openRoster.text.peek();

function showBuild(asked: Inputs, reply: BuildReply | Error): void {
  const [build, army] = [latestBuild.peek(), shownArmy.peek()];
  if (reply instanceof Error) return void (answer.value = { inputs: asked, error: reply, build, army });
  const shownFocus = reply.army?.focus ?? asked.focus;
  batch(() => {
    if (focus.peek() === asked.focus) focus.value = shownFocus;
    answer.value = {
      inputs: { ...asked, focus: shownFocus },
      error: null,
      // The server tidies line endings, but the rows are those of the text that was sent.
      build: { ...reply, text: asked.roster.text },
      army: reply.army ?? army,
    };
  });
  const { editor } = openRoster;
  editor.highlightLines(
    allRows(reply.army?.rows ?? []).find((row) => samePath(row.at, shownFocus))?.lines ?? null,
  );
  editor.showDiagnostics(
    reply.report.findings.flatMap(({ line, severity, message }) => {
      if (!line) return [];
      const { text, to } = editor.line(line);
      return { from: to - text.trimStart().length, to, severity, message };
    }),
  );
}

/** Checks the roster as it is now. The reply is shown only if nothing has changed meanwhile. */
async function build(): Promise<void> {
  if (!needsBuild.peek()) return;
  const asked = inputs.peek();
  const reply = await api.build(asked.roster, asked.focus, [], asked.withArmy).catch((error: Error) => error);
  if (asked === inputs.peek()) showBuild(asked, reply);
}

async function buildUntilCurrent(): Promise<void> {
  while (openRoster.id.peek() && !isVerdictCurrent.peek()) await build();
  if (buildError.peek()) throw buildError.peek();
}

/** The reply for the roster as it is once every click is in its text. Null if no roster is open. */
export async function currentBuild(): Promise<BuildReply | null> {
  await flushEdits();
  await buildUntilCurrent();
  return latestBuild.peek();
}

export function openRow(path: PickPath): void {
  focus.value = path;
}

/**
 * Edits are sent one at a time. Pass a function if the edit depends on the current state, as "one more model"
 * does: it is called again just before the edit is sent.
 */
export function queueEdit(edit: RosterEdit | (() => RosterEdit)): void {
  const makeEdit = typeof edit === "function" ? edit : () => edit;
  const { at = [] } = makeEdit();
  if (at.length && buildError.peek()) return refuseClick(buildError.peek());
  if (at.length && (rowsAreStale() || queue.peek().some((each) => mayMove(each(), at))))
    return refuseClick("The list was changing just then. Please click again.");
  queue.value = [...queue.peek(), makeEdit];
  sending ??= sendEdits();
}

function refuseClick(why: unknown): void {
  // Drawing the same army again puts back a box that the click has ticked or filled in.
  const last = answer.peek();
  if (last?.build) answer.value = { ...last, build: { ...last.build }, army: last.army && { ...last.army } };
  notifyError(why);
}

/** Whether `path` may lead to a different pick once this edit has been applied. */
function mayMove(edit: RosterEdit, path: PickPath): boolean {
  if (edit.do === "header") return false;
  if (edit.do === "remove" || edit.do === "copy") return true;
  const { at = [] } = edit;
  // A change to one of several like units gives the others a row of their own.
  const parted = allRows(shownArmy.peek()?.rows ?? []).find((row) => row.copies > 1 && isWithin(at, row.at));
  if (parted && !isWithin(path, parted.at)) return true;
  // A new unit may go between two others, and a new option can replace another.
  return edit.do !== "count" && path.length > at.length && isWithin(path, at);
}

const isWithin = (path: PickPath, outer: PickPath) => samePath(path.slice(0, outer.length), outer);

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
  for (let next = queue.peek()[0]; next; next = queue.peek()[0]) {
    try {
      await sendEdit(next);
    } catch (error) {
      queue.value = [];
      refuseClick(error);
    }
  }
  sending = null;
}

async function sendEdit(makeEdit: () => RosterEdit): Promise<void> {
  const { showCount, roster } = inputs.peek();
  // The edit may be worked out from the latest reply, so that has to be about this text.
  if (rowsAreStale()) await buildUntilCurrent();
  const asked = inputs.peek();
  const reply = await api.build(asked.roster, asked.focus, [makeEdit()], asked.withArmy);
  const now = inputs.peek();
  if (now.showCount !== showCount) return;
  if (now.roster.text !== roster.text) throw new Error("You typed meanwhile, so that click was left out.");
  batch(() => {
    queue.value = queue.peek().slice(1);
    openRoster.editor.replace(reply.text);
    const isSame = now.roster === asked.roster;
    showBuild({ ...asked, roster: isSame ? currentRoster() : { ...asked.roster, text: reply.text } }, reply);
  });
}

/** Checks the roster again whenever anything that its reply depends on changes. */
export function watchRoster(): void {
  const requestBuild = latestOnly(build, () => {}, 0);
  let shownCount = openRoster.showCount.peek();
  openRoster.showCount.subscribe((count) => {
    if (count === shownCount) return;
    shownCount = count;
    queue.value = [];
    focus.value = null;
  });
  effect(() => {
    inputs.value;
    if (needsBuild.value) untracked(requestBuild);
  });
  effect(() => {
    isVerdictLate.value = false;
    if (isVerdictSure.value) return;
    const timer = setTimeout(() => (isVerdictLate.value = true), GRACE_MS);
    return () => clearTimeout(timer);
  });
}
