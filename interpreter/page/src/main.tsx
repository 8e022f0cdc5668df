import { render } from "preact";
import { api } from "./api";
import { activeEditor, App } from "./app";
import { followRoster, rebuild } from "./building";
import { roster, rules } from "./desk";
import { lastOpen, recoverDrafts } from "./drafts";
import { acceptDrops } from "./dropping";
import { followRules } from "./house-rules";
import { Trouble } from "./parts";
import { save } from "./saving";
import { dialog, listFiles, tab } from "./shell";

const root = document.getElementById("app") as HTMLElement;

function shortcuts(event: KeyboardEvent): void {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.defaultPrevented || dialog.peek()) return;
  const key = event.key.toLowerCase();
  const isTyping = (event.target as Element).matches("input:not([type=checkbox]), textarea, .cm-content");
  if (key === "s") void save();
  else if ((key === "z" || key === "y") && !isTyping && tab.peek() !== "organiser")
    activeEditor.peek()[key === "y" || event.shiftKey ? "redo" : "undo"]();
  else return;
  event.preventDefault();
}

/** Files may have been changed in another window. */
function catchUp(): void {
  for (const slot of [roster, rules]) void slot.refresh();
  listFiles().then(rebuild, rebuild);
}

async function start(): Promise<void> {
  const [{ folder }] = await Promise.all([api.about(), listFiles()]);
  recoverDrafts(folder, (id, doc) => {
    for (const slot of [roster, rules].filter((each) => each.id.peek() === id))
      if (doc) slot.adopt(doc, false);
      else void slot.refresh();
  });
  for (const [kind, slot] of [
    ["roster", roster],
    ["rules", rules],
  ] as const) {
    const id = lastOpen(kind);
    // The file may be gone since, and then the page starts with nothing open.
    if (id) await slot.open(id).catch(() => slot.show(null));
  }
  followRoster();
  followRules();
  acceptDrops();
  addEventListener("keydown", shortcuts);
  addEventListener("focus", catchUp);
  render(<App />, root);
}

start().catch((error) => render(<Trouble error={error} />, root));
