// Starts the page: restores drafts and open documents, and installs the keyboard shortcuts.
import { render } from "preact";
import { api } from "./api/client";
import { activeEditor, App } from "./app";
import { ErrorMessage } from "./components";
import { acceptDrops } from "./files/drag-and-drop";
import { listFiles } from "./files/folder";
import { save } from "./files/save";
import { watchRules } from "./rules/lint";
import { lastOpen, recoverDrafts } from "./state/drafts";
import { openRoster, openRules } from "./state/open-documents";
import { rebuild, watchRoster } from "./state/roster-sync";
import { dialog, tab } from "./state/ui";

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

/** Files may have been changed while another window had the focus. */
function reloadFiles(): void {
  for (const openDoc of [openRoster, openRules]) void openDoc.refresh();
  listFiles().then(rebuild, rebuild);
}

async function start(): Promise<void> {
  const [{ folder }] = await Promise.all([api.about(), listFiles()]);
  recoverDrafts(folder, (id, doc) => {
    for (const openDoc of [openRoster, openRules].filter((each) => each.id.peek() === id))
      if (doc) openDoc.replaceWith(doc, false);
      else void openDoc.refresh();
  });
  for (const [kind, openDoc] of [
    ["roster", openRoster],
    ["rules", openRules],
  ] as const) {
    const id = lastOpen(kind);
    // The file may have been deleted, and then the page starts with nothing open.
    if (id) await openDoc.open(id).catch(() => openDoc.show(null));
  }
  watchRoster();
  watchRules();
  acceptDrops();
  addEventListener("keydown", handleShortcut);
  addEventListener("focus", reloadFiles);
  render(<App />, root);
}

start().catch((error) => render(<ErrorMessage error={error} />, root));
