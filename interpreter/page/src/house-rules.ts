// Opening, starting and reviewing the rulebook file that is being worked on.
import { effect, signal, untracked } from "@preact/signals";
import { api } from "./api";
import { booksFrom, sameBook } from "./books";
import { built } from "./building";
import { currentRoster, roster, rules } from "./desk";
import { drafts, ruleDrafts } from "./drafts";
import type { Place, Review } from "./replies";
import { dialog, files, folderOf, following, isBundled, nameFrom, pane, tab } from "./shell";
import { changeHouseRules } from "./terms";

const PAUSE_MS = 150;

export const review = signal<Review | Error | null>(null);

export const reviewing = signal(false);

const home = () => folderOf(roster.path.peek());

function comeToRules(): void {
  dialog.value = null;
  tab.value = "rules";
  pane.value = "main";
}

export async function showRule({ file, line }: Place): Promise<void> {
  await rules.open(file);
  comeToRules();
  rules.editor.goTo(line);
}

export function isTaken(path: string): boolean {
  const paths = [...files.peek().map((file) => file.path), ...drafts.peek().map((doc) => doc.id)];
  return paths.some((each) => each.toLowerCase() === path.toLowerCase());
}

export function startRules(path: string, text: string): void {
  rules.show({ id: path, kind: "rules", path, text, saved: null, version: null });
  comeToRules();
}

export function playWith(path: string): void {
  const name = nameFrom(home(), path);
  if (name) changeHouseRules((names) => [...names.filter((each) => each !== name), name]);
}

export function freePath(stem: string): string {
  let path = `${home()}${stem}.orbat`;
  for (let number = 2; isTaken(path); number++) path = `${home()}${stem}-${number}.orbat`;
  return path;
}

/** For the open roster's book, which plays with them at once. */
export function startHouseRules(path = freePath("house-rules")): void {
  const book = built.peek()?.header.rulebook;
  const words = path.replace(/.*\/|\.orbat$/g, "").replace(/[-_]/g, " ");
  const title = JSON.stringify(words.charAt(0).toUpperCase() + words.slice(1));
  const heading = `variant ${title}${book ? ` of ${JSON.stringify(book)}` : ""}`;
  startRules(path, `${heading}\n\n# Write only what you change.\n`);
  if (book) playWith(path);
  rules.editor.goTo(Infinity);
}

/** Copies a rule into the roster's own house rules, starting some if it has none. */
export async function changeRule(wording: string, source: Place): Promise<void> {
  const named = built.peek()?.header.variants ?? [];
  const own = booksFrom(home(), "variant").filter((each) => !isBundled(each.path));
  const last = own.find((each) => sameBook(each.name, named.at(-1) ?? ""));
  if (last?.path === source.file) return showRule(source);
  if (last) await rules.open(last.path);
  else startHouseRules();
  comeToRules();
  const text = `${rules.doc.peek()?.text.trimEnd()}\n\nreplace ${wording.replace(/^replace /, "")}`;
  rules.editor.replace(`${text}\n`);
  rules.editor.goTo(text.split("\n").length);
}

export const hasErrors = ({ problems }: Review): boolean =>
  problems.some((each) => each.severity === "error");

function showReview(reply: Review | Error | null): void {
  review.value = reply;
  const problems = reply instanceof Error ? [] : (reply?.problems ?? []);
  rules.editor.mark(
    problems
      .filter((problem) => problem.file === rules.path.peek())
      .map(({ start, end, severity, message, hint }) => ({
        from: start,
        to: end,
        severity,
        message: `${message} ${hint ?? ""}`,
      })),
  );
}

/** The mistakes are shown first, because the differences can take seconds. */
async function askForReview(stop: AbortSignal): Promise<Review | null> {
  const [path, sent] = [rules.path.peek(), currentRoster()];
  if (!path || isBundled(path)) return null;
  const first = await api.lint(path, sent, false, stop);
  if (stop.aborted || hasErrors(first)) return first;
  const last = review.peek();
  showReview(last && !(last instanceof Error) ? { ...last, problems: first.problems } : first);
  return api.lint(path, sent, true, stop);
}

export function followRules(): void {
  let asking = new AbortController();
  const ask = following(
    () => askForReview(asking.signal),
    (reply) => {
      if (asking.signal.aborted) return;
      showReview(reply);
      reviewing.value = false;
    },
    PAUSE_MS,
  );
  effect(() => {
    rules.id.value;
    review.value = null;
  });
  effect(() => {
    rules.changes.value;
    // Not the roster's verdict, whose coming would cut short a review of the very same texts.
    [roster.doc.value, ruleDrafts.value, files.value];
    asking.abort();
    if (tab.value !== "rules") return;
    reviewing.value = true;
    asking = new AbortController();
    untracked(ask);
  });
}
