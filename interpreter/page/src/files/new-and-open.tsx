// Starting a new roster and opening an existing one, both on the welcome screen and in dialogs.
import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { RosterEdit } from "../api/types";
import { closeDialog, Dialog, ErrorMessage, Field, FileButton } from "../components";
import { discardDraft, type Doc, drafts, ruleDrafts } from "../state/drafts";
import { openDocuments, openRoster } from "../state/open-documents";
import { latestBuild } from "../state/roster-sync";
import { notifyError, pane, pasted, tab } from "../state/ui";
import { baseName, encodeFile, files, isBundled } from "./folder";
import { availableBooks, BookOptions } from "./rulebooks";

function showArmyTab(): void {
  closeDialog();
  tab.value = "army";
  pane.value = "main";
}

export async function openFile(file: File): Promise<void> {
  if (file.name.toLowerCase().endsWith(".orbat"))
    throw new Error("To use a rulebook, put it in the workbench's folder.");
  openRoster.start((await api.read(await encodeFile(file))).text);
  showArmyTab();
}

export function NewRosterForm() {
  const books = availableBooks("", "rulebook");
  const last = books.find((book) => book.name === latestBuild.peek()?.header.rulebook);
  const [error, setError] = useState<unknown>(null);
  async function start(form: FormData) {
    const [text, rulebook] = [String(form.get("list")), String(form.get("Rulebook"))];
    const blank = { text, path: null, drafts: ruleDrafts.peek() };
    const { header } = await api.build(blank, [], []);
    if (!header.rulebook && !rulebook) throw new Error("Choose a rulebook.");
    // The form overrides the pasted list's header, except for the rulebook, which may just be preselected.
    const edits = ["Army", ...(header.rulebook ? [] : ["Rulebook"]), "Points"]
      .map((name): RosterEdit & { value: string } => ({
        do: "header",
        name,
        value: String(form.get(name)).trim(),
      }))
      .filter(({ value }) => value);
    openRoster.start((await api.build(blank, [], edits)).text);
    pasted.value = "";
    showArmyTab();
  }
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        start(new FormData(event.currentTarget)).catch(setError);
      }}
    >
      <div class="fields">
        <Field label="Rulebook">
          {(id) => (
            <select id={id} name="Rulebook" autofocus>
              <option value={last?.name ?? ""}>{last?.title ?? "Choose…"}</option>
              <BookOptions books={books.filter((book) => book !== last)} />
            </select>
          )}
        </Field>
        <Field label="Points">
          {(id) => (
            <input id={id} name="Points" class="number-input" inputMode="decimal" placeholder="Optional" />
          )}
        </Field>
      </div>
      <Field label="Army name">
        {(id) => <input id={id} name="Army" autocomplete="off" placeholder="Optional" />}
      </Field>
      <Field label="Paste a list">
        {(id) => (
          <textarea
            id={id}
            name="list"
            rows={4}
            defaultValue={pasted.peek()}
            onInput={(event) => (pasted.value = event.currentTarget.value)}
            placeholder="Optional: from a forum, a word processor or an app"
          />
        )}
      </Field>
      <ErrorMessage error={error} />
      <footer>
        <button class="primary">Start</button>
      </footer>
    </form>
  );
}

export function FileList() {
  const [error, setError] = useState<unknown>(null);
  const open = (id: string, kind: Doc["kind"] = "roster") =>
    openDocuments[kind].open(id).then(() => {
      showArmyTab();
      if (kind === "rules") tab.value = "rules";
    }, setError);
  const sections = [false, true].map((bundled) =>
    files.value.filter((file) => file.kind === "roster" && isBundled(file.path) === bundled),
  );
  return (
    <div class="file-list">
      <ErrorMessage error={error} />
      {drafts.value.length > 0 && <h3>Not saved yet</h3>}
      <ul>
        {drafts.value.map((doc) => (
          <li key={doc.id}>
            <button class="list-button" onClick={() => open(doc.id, doc.kind)}>
              <span class="name">{doc.path ?? doc.text.match(/^Army: *(.+)/im)?.[1] ?? "Unnamed army"}</span>{" "}
              <span class="price">{doc.text.trim().split("\n").length} lines</span>
            </button>
            <button class="link" onClick={() => discard(doc)}>
              Discard
            </button>
          </li>
        ))}
      </ul>
      {sections.map(
        (section, index) =>
          section.length > 0 && (
            <>
              <h3>{index ? "Examples" : "In your folder"}</h3>
              <ul>
                {section.map(({ path, title, of }) => (
                  <li key={path}>
                    <button class="list-button" onClick={() => open(path)}>
                      <span class="name">{title || baseName(path)}</span>{" "}
                      <span class="price">{index ? of : path}</span>
                    </button>
                  </li>
                ))}
              </ul>
            </>
          ),
      )}
      <footer>
        <span class="muted">Or drop a list or a .rosz on the page.</span>
        <FileButton label="Choose a file…" onFiles={([file]) => file && openFile(file).catch(setError)} />
      </footer>
    </div>
  );
}

function discard(doc: Doc): void {
  if (!confirm("Throw away these unsaved changes?")) return;
  const openDoc = openDocuments[doc.kind];
  const wasOpen = openDoc.id.peek() === doc.id;
  discardDraft(doc.id);
  const hasFile = files.peek().some((file) => file.path === doc.id);
  if (wasOpen && hasFile) openDoc.open(doc.id).catch(notifyError);
}

export const NewDialog = () => (
  <Dialog title="New army">
    <NewRosterForm />
  </Dialog>
);

export const OpenDialog = () => (
  <Dialog title="Open">
    <FileList />
  </Dialog>
);

export function Welcome() {
  return (
    <main class="welcome">
      <section aria-label="New army">
        <h2>Start an army</h2>
        <NewRosterForm />
      </section>
      <section aria-label="Open">
        <h2>Or open one</h2>
        <FileList />
      </section>
    </main>
  );
}
