// Saving, with its dialogs. A file that has changed on disk is replaced only when the user says so.
import { computed } from "@preact/signals";
import { useState } from "preact/hooks";
import { api, ApiError } from "../api/client";
import { closeDialog, Dialog, ErrorMessage, Field, Progress, useReply } from "../components";
import { type Doc, drafts, putDocument } from "../state/drafts";
import { openDocuments, openRoster, openRules, writeDocument } from "../state/open-documents";
import { flushEdits, latestBuild } from "../state/roster-sync";
import { dialog, notify, notifyError } from "../state/ui";
import { listFiles } from "./folder";
import { sameBook } from "./rulebooks";

/** What Save writes: the rules that are open or that the roster names, and then the roster. */
export const toSave = computed(() => {
  const { rulebook = "", variants = [] } = latestBuild.value?.header ?? {};
  const isUsed = (doc: Doc) =>
    doc.id === openRules.id.value || [rulebook, ...variants].some((name) => sameBook(name, doc.id));
  const own = openRoster.doc.value;
  const unsaved = own && (!own.path || own.text !== own.saved) ? [own] : [];
  return [...drafts.value.filter((doc) => doc.kind === "rules" && isUsed(doc)), ...unsaved];
});

let saving = false;

export async function save(): Promise<void> {
  if (saving) return;
  saving = true;
  try {
    await flushEdits();
    for (const doc of toSave.peek()) {
      if (!doc.path) return void (dialog.value = <SaveAsDialog doc={doc} />);
      if (!(await saveTo(doc, doc.path, doc.version))) return;
    }
  } catch (error) {
    notifyError(error);
  } finally {
    saving = false;
  }
}

async function saveTo(doc: Doc, path: string, version: string | null): Promise<boolean> {
  try {
    await writeDocument(doc, path, version);
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 409)) throw error;
    dialog.value = <ConflictDialog key={Date.now()} doc={doc} path={path} why={error.message} />;
    return false;
  }
  closeDialog();
  notify(`Saved ${path}.`);
  listFiles().catch(notifyError);
  return true;
}

function SaveAsDialog({ doc }: { doc: Doc }) {
  const suffix = doc.kind === "roster" ? ".roster" : ".orbat";
  const title = (latestBuild.peek()?.header.army ?? "")
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu)
    ?.join("-");
  const [name, setName] = useState(
    doc.path?.replace(suffix, `-2${suffix}`) ?? `${title ?? "my-army"}${suffix}`,
  );
  const [error, setError] = useState<unknown>(null);
  function submit(event: Event) {
    event.preventDefault();
    const path = name.trim().endsWith(suffix) ? name.trim() : name.trim() + suffix;
    if (path !== doc.id && drafts.peek().some((each) => each.id === path))
      setError(`${path} has unsaved changes of its own. Choose another name.`);
    else saveTo(doc, path, null).catch(setError);
  }
  return (
    <Dialog title="Save as">
      <form onSubmit={submit}>
        <Field label="File name">
          {(id) => (
            <input
              id={id}
              autofocus
              required
              value={name}
              onInput={(event) => setName(event.currentTarget.value)}
            />
          )}
        </Field>
        <ErrorMessage error={error} />
        <footer>
          <button class="primary">Save</button>
        </footer>
      </form>
    </Dialog>
  );
}

export async function saveCopy(): Promise<void> {
  await flushEdits();
  const doc = openRoster.doc.peek();
  if (doc) dialog.value = <SaveAsDialog doc={doc} />;
}

function ConflictDialog({ doc, path, why }: { doc: Doc; path: string; why: string }) {
  const disk = useReply(() => api.read({ path }), []);
  const [error, setError] = useState<unknown>(null);
  const onDisk = disk instanceof Error ? null : disk;
  function loadDiskVersion() {
    if (!onDisk) return;
    const diskDoc = { ...doc, text: onDisk.text, saved: onDisk.text, version: onDisk.version };
    const openDoc = openDocuments[doc.kind];
    // It is opened first, so that Undo can bring the draft back.
    if (openDoc.id.peek() !== doc.id) openDoc.show(doc);
    putDocument(diskDoc);
    closeDialog();
  }
  return (
    <Dialog title="Not saved yet" wide>
      <p>{why}</p>
      {!disk && <Progress>Reading it…</Progress>}
      <div class="versions">
        <section>
          <h3>On disk</h3>
          <pre tabIndex={0}>{onDisk?.text}</pre>
        </section>
        <section>
          <h3>Yours</h3>
          <pre tabIndex={0}>{doc.text}</pre>
        </section>
      </div>
      <ErrorMessage error={error ?? (disk instanceof Error && disk)} />
      <footer>
        {onDisk && path === doc.path && <button onClick={loadDiskVersion}>Use the one on disk</button>}
        {onDisk && (
          <button onClick={() => saveTo(doc, path, onDisk.version).catch(setError)}>
            Replace it with mine
          </button>
        )}
        <button class="primary" onClick={() => (dialog.value = <SaveAsDialog doc={{ ...doc, path }} />)}>
          Keep both
        </button>
      </footer>
    </Dialog>
  );
}
