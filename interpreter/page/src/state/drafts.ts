// The owner of every document's text. A change from the editor, a save, the disk or another tab goes through
// `apply`, and all else is derived. An unsaved document is a draft, which is stored and shared with other tabs.
import { batch, computed, type ReadonlySignal, signal } from "@preact/signals";
import type { Drafts } from "../api/client";
import type { ReadReply } from "../api/types";
import type { DocumentKind } from "../editor/editor";
import { isReadOnly } from "../files/folder";
import { browserStore, ownKey, tabStore } from "./storage";
import { notifyWhile } from "./ui";

/** Users have drafts stored in this shape, so it must not change. */
export interface Doc {
  /** Its path, or `new:` and a random id if it has no file yet. */
  id: string;
  kind: DocumentKind;
  path: string | null;
  text: string;
  /** The file's text. Null if there is no file, or if it is no longer the one that the text started from. */
  saved: string | null;
  /** The server's hash of the file that the text started from. */
  version: string | null;
}

const DRAFT = "draft:";

const draftList = signal<Doc[]>([]);
const shown = { roster: signal<Doc | null>(null), rules: signal<Doc | null>(null) };
/** The drafts that the browser refused to store. */
const unstoredIds = signal<string[]>([]);

export const drafts: ReadonlySignal<Doc[]> = draftList;
export const shownDocuments: Record<DocumentKind, ReadonlySignal<Doc | null>> = shown;
export const hasUnstoredDrafts = computed(() => unstoredIds.value.length > 0);

const ruleDraftsJson = computed(() =>
  JSON.stringify(
    Object.fromEntries(drafts.value.filter((doc) => doc.kind === "rules").map((doc) => [doc.id, doc.text])),
  ),
);
/** The unsaved rulebook texts by path. Going through JSON means that it changes only when a text does. */
export const ruleDrafts = computed<Drafts>(() => JSON.parse(ruleDraftsJson.value));

export const isUnsaved = (doc: Doc): boolean => doc.text !== doc.saved;
export const draftOf = (id: string): Doc | undefined => drafts.peek().find((each) => each.id === id);

/** The document as it is now, if it is open or has a draft. */
export const documentOf = (id: string): Doc | undefined =>
  [shown.roster.peek(), shown.rules.peek()].find((each) => each?.id === id) ?? draftOf(id);

/** The document that had this id is now `doc`, which may have a new id. Null means that it is gone. */
function apply(id: string, doc: Doc | null): void {
  const isSame = (each: Doc | null) => each !== null && (each.id === id || each.id === doc?.id);
  const others = drafts.peek().filter((each) => !isSame(each));
  batch(() => {
    draftList.value =
      doc && isUnsaved(doc) ? [...others, doc].sort((a, b) => a.id.localeCompare(b.id)) : others;
    for (const slot of Object.values(shown)) if (isSame(slot.peek())) slot.value = doc;
  });
}

/** Changes a document in all tabs. `id` is its old id, if it has been saved under a new name. */
export function putDocument(doc: Doc, id = doc.id): void {
  const isDraft = isUnsaved(doc);
  const isStored = !isDraft || browserStore.write(DRAFT + doc.id, doc);
  if (draftOf(id) && (!isDraft || id !== doc.id)) {
    // Other tabs are told the last value of a key that is removed, and so learn what became of the draft.
    browserStore.write(DRAFT + id, doc);
    browserStore.write(DRAFT + id, null);
  }
  apply(id, doc);
  const wasUnstored = unstoredIds.peek().includes(doc.id);
  const others = unstoredIds.peek().filter((each) => each !== id && each !== doc.id);
  unstoredIds.value = isStored ? others : [...others, doc.id];
  if (!isStored && !wasUnstored)
    notifyWhile(
      "This browser will not keep your draft, so save it before you close the page.",
      hasUnstoredDrafts,
    );
}

/** Records what is now in a document's file, or null if the file is gone. Unsaved changes are never lost. */
export function noteFile(id: string, file: ReadReply | null): void {
  const doc = documentOf(id);
  if (!doc) return;
  const now = withFile(doc, file);
  if (now.saved === doc.saved && now.version === doc.version) return;
  // Each tab looks at the disk for itself. Storing a draft again could undo what is being typed in another.
  if (isUnsaved(doc) && isUnsaved(now)) apply(id, now);
  else putDocument(now);
}

export function withFile(doc: Doc, file: ReadReply | null): Doc {
  if (file && (!isUnsaved(doc) || file.text === doc.text))
    return { ...doc, text: file.text, saved: file.text, version: file.version };
  return { ...doc, saved: file && file.version === doc.version ? file.text : null };
}

/** Puts a document on the screen in place of the one of its kind, whose draft is kept. */
export function showDocument(kind: DocumentKind, doc: Doc | null): void {
  batch(() => {
    if (doc && isUnsaved(doc) && doc !== draftOf(doc.id)) putDocument(doc);
    shown[kind].value = doc;
  });
}

/** What is left of a document without its unsaved changes. */
const reverted = (doc: Doc): Doc | null =>
  doc.path && doc.saved !== null ? { ...doc, text: doc.saved } : null;

export function discardDraft(id: string): void {
  const doc = draftOf(id);
  browserStore.write(DRAFT + id, null);
  unstoredIds.value = unstoredIds.peek().filter((each) => each !== id);
  if (doc) apply(id, reverted(doc));
}

/** Makes the open documents and the unsaved rules into drafts of another folder, and has them open there. */
export function copyToFolder(folder: string): void {
  const open = [shown.roster.peek(), shown.rules.peek()].flatMap((doc) =>
    doc && !isReadOnly(doc.id) ? doc : [],
  );
  const docs = [...open, ...drafts.peek().filter((doc) => doc.kind === "rules")];
  const clash = docs.find((doc) => (browserStore.read<Doc>(DRAFT + doc.id, folder) ?? doc).text !== doc.text);
  if (clash) throw new Error(`That folder has unsaved changes of its own to ${clash.path ?? "this army"}.`);
  for (const doc of docs)
    if (!browserStore.write(DRAFT + doc.id, { ...doc, saved: null, version: null }, folder))
      throw new Error("This browser has no room for a copy of your work.");
  for (const doc of open) tabStore.write(`open:${doc.kind}`, doc.id, folder);
}

/** Loads this folder's drafts, and follows other tabs. `onEnd` is called when one of those ends a draft. */
export function recoverDrafts(onEnd: () => void): void {
  const idIn = (key: string | null) => (key?.startsWith(DRAFT) ? key.slice(DRAFT.length) : null);
  for (const id of browserStore.keys().flatMap((key) => idIn(key) ?? []))
    apply(id, browserStore.read<Doc>(DRAFT + id));
  addEventListener("storage", ({ key, oldValue, newValue }) => {
    const id = idIn(ownKey(key));
    if (id === null) return;
    // What is stored now may be newer than the event.
    const stored = browserStore.read<Doc>(DRAFT + id);
    if (stored) return apply(id, stored);
    if (newValue !== null || oldValue === null) return;
    const last: Doc = JSON.parse(oldValue);
    if (last.id !== id) apply(id, browserStore.read<Doc>(DRAFT + last.id) ?? last);
    else apply(id, isUnsaved(last) ? reverted(last) : last);
    onEnd();
  });
}
