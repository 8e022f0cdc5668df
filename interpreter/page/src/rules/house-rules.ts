// Opens and creates rulebook files, and copies a rule into the roster's house rules.
import { api } from "../api/client";
import type { Finding, SourceLine } from "../api/report";
import { changeHouseRules } from "../army/header-form";
import { files, folderOf, freePath, headerName } from "../files/folder";
import { drafts } from "../state/drafts";
import { currentRoster, openRoster, openRules } from "../state/open-documents";
import { latestBuild, rosterAfterEdits } from "../state/roster-sync";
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

export const newRulesPath = (stem: string): string =>
  freePath(`${rosterFolder()}${stem}.orbat`, "", isPathTaken);

/** Starts house rules for the open roster's rulebook and adds them to its header, unless a book is `chosen`. */
export function startHouseRules(path = newRulesPath("house-rules"), chosen = ""): void {
  const book = chosen || latestBuild.peek()?.header.rulebook;
  const words = path.replace(/.*\/|\.orbat$/g, "").replace(/[-_]/g, " ");
  const title = JSON.stringify(words.charAt(0).toUpperCase() + words.slice(1));
  const heading = `variant ${title}${book ? ` of ${JSON.stringify(book)}` : ""}`;
  startRules(path, `${heading}\n\n# Write only what you change.\n`);
  if (book && !chosen) enableHouseRules(path);
  openRules.editor.goTo(Infinity);
}

let isChanging = false;

/** Copies the finding's rule into the roster's own house rules, starting some if it has none. */
export async function changeRule({ message, line }: Finding): Promise<void> {
  if (isChanging) return;
  isChanging = true;
  try {
    const sent = await rosterAfterEdits();
    const reply = await api.changeRule({ ...sent, message, line, new_file: newRulesPath("house-rules") });
    if (!reply.is_new) await openRules.open(reply.file);
    if (currentRoster() !== sent)
      throw new Error("The roster or its rules changed meanwhile. Please try again.");
    if (reply.is_new) {
      startRules(reply.file, reply.text);
      enableHouseRules(reply.file);
    } else {
      showRulesTab();
      openRules.editor.replace(reply.text);
    }
    openRules.editor.goTo(reply.line);
  } finally {
    isChanging = false;
  }
}
