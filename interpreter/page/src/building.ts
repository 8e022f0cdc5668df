// Keeps what is drawn in step with the roster's text, and sends each click to become a change in that text.
import { batch, effect, signal, untracked } from "@preact/signals";
import { api, Refusal, type Roster } from "./api";
import { currentRoster, roster } from "./desk";
import { ruleDrafts } from "./drafts";
import type { Army, Built, Edit, Row, Way } from "./replies";
import { complain, following, tell } from "./shell";

const RETRY_MS = 2000;

export const built = signal<Built | null>(null);
/** The last that could be drawn, which stays in sight while a rule is half-written. */
export const army = signal<Army | null>(null);
/** Why the text as it stands has not been judged. */
export const trouble = signal<Error | null>(null);
export const busy = signal(false);

let focus: Way = [];
/** Whether the text has changed since the rows were drawn, so that a click could hit the wrong one. */
let shifted = false;
/** Rises with everything that makes an answer on its way out of date. */
let turn = 0;
let retrying = 0;
let sending: Promise<void> | null = null;
/** The clicks that have no answer yet. The first is on its way. */
const queue: (() => Edit)[] = [];

export const sameWay = (a: Way, b: Way): boolean => a.join() === b.join();
export const everyRow = (rows: Row[]): Row[] => rows.flatMap((row) => [row, ...everyRow(row.rows ?? [])]);

function show(reply: Built | Error): void {
  clearTimeout(retrying);
  busy.value = queue.length > 0;
  if (reply instanceof Error) {
    trouble.value = reply;
    if (reply instanceof Refusal && reply.status === 0) retrying = setTimeout(ask, RETRY_MS);
    return;
  }
  shifted = false;
  focus = reply.army?.focus ?? focus;
  batch(() => {
    built.value = reply;
    army.value = reply.army ?? army.peek();
    trouble.value = null;
  });
  const { editor } = roster;
  editor.light(everyRow(reply.army?.rows ?? []).find((row) => sameWay(row.at, focus))?.lines ?? null);
  editor.mark(
    reply.report.findings.flatMap(({ line, severity, message }) => {
      if (!line) return [];
      const { text, to } = editor.line(line);
      return { from: to - text.trimStart().length, to, severity, message };
    }),
  );
}

const ask = following(
  async () => ({
    asked: turn,
    reply: await api.build(currentRoster(), focus, []).catch((error: Error) => error),
  }),
  (answer) => answer instanceof Error || answer.asked !== turn || show(answer.reply),
  0,
);

export function rebuild(): void {
  if (!roster.doc.peek()) return;
  turn++;
  busy.value = true;
  ask();
}

export function openRow(way: Way): void {
  focus = way;
  rebuild();
}

/** Clicks are sent one at a time. A function is called when its turn comes, to see the latest figures. */
export function edit(click: Edit | (() => Edit)): void {
  const made = typeof click === "function" ? click : () => click;
  const first = made();
  if (
    first.do !== "header" &&
    first.at.length &&
    (shifted || queue.some((each) => moves(each(), first.at)))
  ) {
    if (!sending) rebuild();
    return tell("The list was changing just then. Please click again.", true);
  }
  queue.push(made);
  sending ??= sendEdits();
}

/** Whether, once that click is answered, the way may lead to another pick. */
function moves(click: Edit, way: Way): boolean {
  if (click.do === "header" || click.do === "count") return false;
  if (click.do === "remove" || click.do === "copy") return true;
  // A new unit goes last, but an option can take the place of another.
  const force = everyRow(army.peek()?.rows ?? []).find((row) => row.rows && sameWay(row.at, click.at));
  const depth = click.at.length;
  return depth > 0 && !force && way.length > depth && sameWay(way.slice(0, depth), click.at);
}

/** Waits until the text has all that was clicked, and what was typed in a box of the form. */
export async function settled(): Promise<void> {
  const box = document.activeElement;
  if (box instanceof HTMLInputElement && box.closest(".main")) {
    box.blur();
    box.focus();
  }
  await sending;
}

export const settledRoster = (): Promise<Roster> => settled().then(currentRoster);

export const setHeader = (name: string, value: string): void => edit({ do: "header", name, value });

async function sendEdits(): Promise<void> {
  busy.value = true;
  for (let next = queue[0]; next; next = queue[0]) {
    const [mine, sent, changes] = [++turn, currentRoster(), roster.changes.peek()];
    try {
      const reply = await api.build(sent, focus, [next()]);
      if (changes !== roster.changes.peek())
        throw new Error("You typed meanwhile, so that click was left out.");
      queue.shift();
      roster.editor.replace(reply.text, true);
      shifted = true;
      if (mine === turn) show(reply);
      else rebuild();
    } catch (error) {
      queue.length = 0;
      complain(error);
      rebuild();
    }
  }
  sending = null;
}

export function followRoster(): void {
  effect(() => {
    roster.id.value;
    queue.length = 0;
    focus = [];
    built.value = army.value = null;
  });
  effect(() => {
    roster.changes.value;
    shifted = true;
    untracked(rebuild);
  });
  effect(() => {
    ruleDrafts.value;
    untracked(rebuild);
  });
}
