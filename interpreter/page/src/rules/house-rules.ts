// Opens and creates rulebook files, and copies a rule into the roster's house rules.
import type { SourceLine } from "../api/report";
import { changeHouseRules } from "../army/header-form";
import { files, folderOf, headerName, isBundled } from "../files/folder";
import { availableBooks, sameBook } from "../files/rulebooks";
import { drafts } from "../state/drafts";
import { openRoster, openRules } from "../state/open-documents";
import { latestBuild } from "../state/roster-sync";
import { dialog, pane, tab } from "../state/ui";

const rosterFolder = () => folderOf(openRoster.path.peek());

function showRulesTab(): void {
  dialog.value = null;
  tab.value = "rules";
  pane.value = "main";
}

export async function showRule({ file, line }: SourceLine): Promise<void> {
  await openRules.open(file);
  showRulesTab();
  openRules.editor.goTo(line);
}

export function isPathTaken(path: string): boolean {
  const paths = [...files.peek().map((file) => file.path), ...drafts.peek().map((doc) => doc.id)];
  return paths.some((each) => each.toLowerCase() === path.toLowerCase());
}

export function startRules(path: string, text: string): void {
  openRules.show({ id: path, kind: "rules", path, text, saved: null, version: null });
  showRulesTab();
}

/** Puts these house rules last in the roster's header. */
export function enableHouseRules(path: string): void {
  const name = headerName(rosterFolder(), path);
  if (name) changeHouseRules((names) => [...names.filter((each) => each !== name), name]);
}

export function freePath(stem: string): string {
  let path = `${rosterFolder()}${stem}.orbat`;
  for (let number = 2; isPathTaken(path); number++) path = `${rosterFolder()}${stem}-${number}.orbat`;
  return path;
}

/** Starts house rules for the open roster's rulebook and adds them to its header, unless a book is `chosen`. */
export function startHouseRules(path = freePath("house-rules"), chosen = ""): void {
  const book = chosen || latestBuild.peek()?.header.rulebook;
  const words = path.replace(/.*\/|\.orbat$/g, "").replace(/[-_]/g, " ");
  const title = JSON.stringify(words.charAt(0).toUpperCase() + words.slice(1));
  const heading = `variant ${title}${book ? ` of ${JSON.stringify(book)}` : ""}`;
  startRules(path, `${heading}\n\n# Write only what you change.\n`);
  if (book && !chosen) enableHouseRules(path);
  openRules.editor.goTo(Infinity);
}

/** Copies a rule into the roster's own house rules, starting some if it has none. */
export async function changeRule(wording: string, source: SourceLine): Promise<void> {
  const named = latestBuild.peek()?.header.variants ?? [];
  const own = availableBooks(rosterFolder(), "variant").filter((each) => !isBundled(each.path));
  const last = own.find((each) => sameBook(each.name, named.at(-1) ?? ""));
  if (last?.path === source.file) return showRule(source);
  if (last) await openRules.open(last.path);
  else startHouseRules();
  showRulesTab();
  const text = `${openRules.doc.peek()?.text.trimEnd()}\n\nreplace ${wording.replace(/^replace /, "")}`;
  openRules.editor.replace(`${text}\n`);
  openRules.editor.goTo(text.split("\n").length);
}
