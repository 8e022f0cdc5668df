// Saving. A file that has changed on disk is replaced only when the user says so.
import { computed } from "@preact/signals";
import { useState } from "preact/hooks";
import { api, Refusal } from "./api";
import { sameBook } from "./books";
import { built, settled } from "./building";
import { roster, rules, slots, write } from "./desk";
import { type Doc, drafts } from "./drafts";
import { closeDialog, Dialog, Field, Trouble, useAnswer, Waiting } from "./parts";
import { complain, dialog, listFiles, tell } from "./shell";

/** What Save writes: the rules that are open or that the roster names, and then the roster. */
export const toSave = computed(() => {
  const { rulebook = "", variants = [] } = built.value?.header ?? {};
  const isUsed = (doc: Doc) =>
    doc.id === rules.id.value || [rulebook, ...variants].some((name) => sameBook(name, doc.id));
  const own = roster.doc.value;
  const unsaved = own && (!own.path || own.text !== own.saved) ? [own] : [];
  return [...drafts.value.filter((doc) => doc.kind === "rules" && isUsed(doc)), ...unsaved];
});

let saving = false;

export async function save(): Promise<void> {
  if (saving) return;
  saving = true;
  try {
    await settled();
    for (const doc of toSave.peek()) {
      if (!doc.path) return void (dialog.value = <SaveAs doc={doc} />);
      if (!(await saveTo(doc, doc.path, doc.version))) return;
    }
  } catch (error) {
    complain(error);
  } finally {
    saving = false;
  }
}

async function saveTo(doc: Doc, path: string, version: string | null): Promise<boolean> {
  try {
    await write(doc, path, version);
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 409)) throw error;
    dialog.value = <Conflict key={Date.now()} doc={doc} path={path} why={error.message} />;
    return false;
  }
  closeDialog();
  tell(`Saved ${path}.`);
  listFiles().catch(complain);
  return true;
}

function SaveAs({ doc }: { doc: Doc }) {
  const suffix = doc.kind === "roster" ? ".roster" : ".orbat";
  const title = (built.peek()?.header.army ?? "")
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
        <Trouble error={error} />
        <footer>
          <button class="primary">Save</button>
        </footer>
      </form>
    </Dialog>
  );
}

export async function saveCopy(): Promise<void> {
  await settled();
  const doc = roster.doc.peek();
  if (doc) dialog.value = <SaveAs doc={doc} />;
}

function Conflict({ doc, path, why }: { doc: Doc; path: string; why: string }) {
  const disk = useAnswer(() => api.read({ path }), []);
  const [error, setError] = useState<unknown>(null);
  const theirs = disk instanceof Error ? null : disk;
  function takeTheirs() {
    if (!theirs) return;
    const taken = { ...doc, text: theirs.text, saved: theirs.text, version: theirs.version };
    const slot = slots[doc.kind];
    // It is opened first, so that Undo can bring the draft back.
    if (slot.id.peek() !== doc.id) slot.show(doc);
    slot.adopt(taken);
    closeDialog();
  }
  return (
    <Dialog title="Not saved yet" wide>
      <p>{why}</p>
      {!disk && <Waiting>Reading it…</Waiting>}
      <div class="versions">
        <section>
          <h3>On disk</h3>
          <pre tabIndex={0}>{theirs?.text}</pre>
        </section>
        <section>
          <h3>Yours</h3>
          <pre tabIndex={0}>{doc.text}</pre>
        </section>
      </div>
      <Trouble error={error ?? (disk instanceof Error && disk)} />
      <footer>
        {theirs && path === doc.path && <button onClick={takeTheirs}>Use the one on disk</button>}
        {theirs && (
          <button onClick={() => saveTo(doc, path, theirs.version).catch(setError)}>
            Replace it with mine
          </button>
        )}
        <button class="primary" onClick={() => (dialog.value = <SaveAs doc={{ ...doc, path }} />)}>
          Keep both
        </button>
      </footer>
    </Dialog>
  );
}
