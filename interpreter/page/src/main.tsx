// Starts the page: restores drafts and open documents, and installs the keyboard shortcuts.
import { render } from "preact";
import { api, ownFolder } from "./api/client";
import { activeEditor, App } from "./app";
import { ErrorMessage } from "./components";
import { ignoreSecondClicks } from "./double-clicks";
import { acceptDrops } from "./files/drag-and-drop";
import { listFiles, watchFolder } from "./files/folder";
import { save } from "./files/save";
import { hasPendingEdits, watchSaved } from "./files/saved";
import { watchRules } from "./rules/lint";
import { hasUnstoredDrafts, recoverDrafts } from "./state/drafts";
import { openRoster, openRules } from "./state/open-documents";
import { watchRoster } from "./state/roster-sync";
import { openStorage } from "./state/storage";
import { dialog, notifyError, tab } from "./state/ui";

const root = document.getElementById("app") as HTMLElement;

function handleShortcut(event: KeyboardEvent): void {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.defaultPrevented || dialog.peek()) return;
  const key = event.key.toLowerCase();
  const isTyping = (event.target as Element).matches("input:not([type=checkbox]), textarea, .cm-content");
  if (key === "s") void save();
  else if ((key === "z" || key === "y") && !isTyping && tab.peek() !== "organiser")
    activeEditor.peek()[key === "y" || event.shiftKey ? "redo" : "undo"]();
  else return;
  event.preventDefault();
}

async function start(): Promise<void> {
  const { folder } = await api.about();
  ownFolder.value = folder;
  await listFiles();
  openStorage(folder);
  // The other tab may have saved the draft.
  recoverDrafts(() => listFiles(false).catch(notifyError));
  await Promise.all([openRoster.restore(), openRules.restore()]);
  watchFolder();
  watchRoster();
  watchRules();
  watchSaved();
  acceptDrops();
  ignoreSecondClicks();
  addEventListener("keydown", handleShortcut);
  addEventListener("beforeunload", (event) => {
    if (hasUnstoredDrafts.peek() || hasPendingEdits.peek()) event.preventDefault();
  });
  render(<App />, root);
}

start().catch((error) => render(<ErrorMessage error={error} />, root));
