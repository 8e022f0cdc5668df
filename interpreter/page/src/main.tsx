// Starts the page: restores drafts and open documents, and installs the keyboard shortcuts.
import { type ComponentChild, render } from "preact";
import { api, ownFolder } from "./api/client";
import { site, sitePath } from "./api/site";
import { activeEditor, App } from "./app";
import { ErrorMessage } from "./components";
import { ignoreSecondClicks } from "./double-clicks";
import { acceptDrops } from "./files/drag-and-drop";
import { listFiles, watchFolder } from "./files/folder";
import { save } from "./files/save";
import { hasPendingEdits, watchSaved } from "./files/saved";
import { watchRules } from "./rules/lint";
import { watchLinks } from "./share/received-dialog";
import { startSite } from "./site/main";
import { moveClashesAside } from "./site/storage/own-work";
import { watchForNextVisit } from "./site/storage/remembered-replies";
import { hasUnstoredFiles } from "./site/storage/stored-files";
import { hasUnstoredDrafts, recoverDrafts } from "./state/drafts";
import { openRoster, openRules } from "./state/open-documents";
import { watchRoster } from "./state/roster-sync";
import { openStorage } from "./state/storage";
import { dialog, notifyError, tab } from "./state/ui";

function show(content: ComponentChild): void {
  const root = document.getElementById("app") as HTMLElement;
  root.replaceChildren();
  render(content, root);
}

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
  if (site) startSite(site);
  const { folder } = await api.about();
  ownFolder.value = folder;
  await listFiles();
  // Several sites may be at one host, and their workers all have the same folder.
  openStorage(site ? sitePath : folder);
  // The other tab may have saved the draft.
  recoverDrafts(() => listFiles(false).catch(notifyError));
  if (site) await moveClashesAside(site).catch(notifyError);
  await Promise.all([openRoster.restore(), openRules.restore()]);
  watchFolder();
  watchRoster();
  watchRules();
  watchSaved();
  if (site) watchForNextVisit();
  acceptDrops();
  ignoreSecondClicks();
  addEventListener("keydown", handleShortcut);
  addEventListener("beforeunload", (event) => {
    if (hasUnstoredDrafts.peek() || hasUnstoredFiles.peek() || hasPendingEdits.peek()) event.preventDefault();
  });
  if (site) watchLinks();
  show(<App />);
}

start().catch((error) => show(<ErrorMessage error={error} />));
