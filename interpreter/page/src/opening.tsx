// Starting a roster, and opening one.
import { useState } from "preact/hooks";
import { api } from "./api";
import { BookOptions, booksFrom } from "./books";
import { built } from "./building";
import { roster, slots } from "./desk";
import { type Doc, drafts, forget, keepPasted, lastPasted, ruleDrafts } from "./drafts";
import { closeDialog, Dialog, Field, FileButton, Trouble } from "./parts";
import type { Edit } from "./replies";
import { asSent, baseName, complain, files, isBundled, pane, tab } from "./shell";

function comeToArmy(): void {
  closeDialog();
  tab.value = "army";
  pane.value = "main";
}

export async function openFile(file: File): Promise<void> {
  if (file.name.toLowerCase().endsWith(".orbat"))
    throw new Error("To use a rulebook, put it in the workbench's folder.");
  roster.start((await api.read(await asSent(file))).text);
  comeToArmy();
}

export function NewRoster() {
  const books = booksFrom("", "rulebook");
  const last = books.find((book) => book.name === built.peek()?.header.rulebook);
  const [error, setError] = useState<unknown>(null);
  async function start(form: FormData) {
    const [text, rulebook] = [String(form.get("list")), String(form.get("Rulebook"))];
    const blank = { text, path: null, drafts: ruleDrafts.peek() };
    const { header } = await api.build(blank, [], []);
    if (!header.rulebook && !rulebook) throw new Error("Choose a rulebook.");
    // What was typed in the form wins over the list's own header. The rulebook may be only the last one used.
    const edits = ["Army", ...(header.rulebook ? [] : ["Rulebook"]), "Points"]
      .map((name): Edit & { value: string } => ({ do: "header", name, value: String(form.get(name)).trim() }))
      .filter(({ value }) => value);
    roster.start((await api.build(blank, [], edits)).text);
    keepPasted("");
    comeToArmy();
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
          {(id) => <input id={id} name="Points" class="figure" inputMode="decimal" placeholder="Optional" />}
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
            defaultValue={lastPasted()}
            onInput={(event) => keepPasted(event.currentTarget.value)}
            placeholder="Optional: from a forum, a word processor or an app"
          />
        )}
      </Field>
      <Trouble error={error} />
      <footer>
        <button class="primary">Start</button>
      </footer>
    </form>
  );
}

export function Library() {
  const [error, setError] = useState<unknown>(null);
  const open = (id: string, kind: Doc["kind"] = "roster") =>
    slots[kind].open(id).then(() => {
      comeToArmy();
      if (kind === "rules") tab.value = "rules";
    }, setError);
  const shelves = [false, true].map((bundled) =>
    files.value.filter((file) => file.kind === "roster" && isBundled(file.path) === bundled),
  );
  return (
    <div class="library">
      <Trouble error={error} />
      {drafts.value.length > 0 && <h3>Not saved yet</h3>}
      <ul>
        {drafts.value.map((doc) => (
          <li key={doc.id}>
            <button class="ware" onClick={() => open(doc.id, doc.kind)}>
              <span class="name">{doc.path ?? doc.text.match(/^Army: *(.+)/im)?.[1] ?? "Unnamed army"}</span>{" "}
              <span class="price">{doc.text.trim().split("\n").length} lines</span>
            </button>
            <button class="link" onClick={() => discard(doc)}>
              Discard
            </button>
          </li>
        ))}
      </ul>
      {shelves.map(
        (shelf, place) =>
          shelf.length > 0 && (
            <>
              <h3>{place ? "Examples" : "In your folder"}</h3>
              <ul>
                {shelf.map(({ path, title, of }) => (
                  <li key={path}>
                    <button class="ware" onClick={() => open(path)}>
                      <span class="name">{title || baseName(path)}</span>{" "}
                      <span class="price">{place ? of : path}</span>
                    </button>
                  </li>
                ))}
              </ul>
            </>
          ),
      )}
      <footer>
        <span class="soft">Or drop a list or a .rosz on the page.</span>
        <FileButton label="Choose a file…" onFiles={([file]) => file && openFile(file).catch(setError)} />
      </footer>
    </div>
  );
}

function discard(doc: Doc): void {
  if (!confirm("Throw away these unsaved changes?")) return;
  const slot = slots[doc.kind];
  forget(doc.id);
  if (slot.id.peek() !== doc.id) return;
  slot.show(null);
  if (doc.path && doc.version) slot.open(doc.path).catch(complain);
}

export const NewDialog = () => (
  <Dialog title="New army">
    <NewRoster />
  </Dialog>
);

export const OpenDialog = () => (
  <Dialog title="Open">
    <Library />
  </Dialog>
);

export function Welcome() {
  return (
    <main class="welcome">
      <section aria-label="New army">
        <h2>Start an army</h2>
        <NewRoster />
      </section>
      <section aria-label="Open">
        <h2>Or open one</h2>
        <Library />
      </section>
    </main>
  );
}
