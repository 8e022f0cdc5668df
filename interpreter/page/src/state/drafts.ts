// Unsaved documents. Each change goes to the browser's storage, to survive a reload or a stopped server.
// Users have drafts stored under these keys and in the shape of `Doc`, so neither may change.
import { computed, signal } from "@preact/signals";
import type { Drafts } from "../api/client";
import type { DocumentKind } from "../editor/editor";
import { notify } from "./ui";

export interface Doc {
  /** Its path, or `new:` and a random id if it has no file yet. */
  id: string;
  kind: DocumentKind;
  path: string | null;
  text: string;
  /** The file's text when it was last read or saved. `version` is the server's hash of that. */
  saved: string | null;
  version: string | null;
}

export const isUnsaved = (doc: Doc): boolean => doc.text !== doc.saved;
export const drafts = signal<Doc[]>([]);

const ruleDraftsJson = computed(() =>
  JSON.stringify(
    Object.fromEntries(drafts.value.filter((doc) => doc.kind === "rules").map((doc) => [doc.id, doc.text])),
  ),
);
/** The unsaved rulebook texts by path. Going through JSON means that it changes only when a text does. */
export const ruleDrafts = computed<Drafts>(() => JSON.parse(ruleDraftsJson.value));

let prefix = "";
/** The drafts that the browser refused to store. */
const unstoredIds = new Set<string>();

function readStorage<Value>(storage: () => Storage, key: string): Value | null {
  try {
    return JSON.parse(storage().getItem(key) ?? "null");
  } catch {
    return null;
  }
}

function writeStorage(storage: () => Storage, key: string, value: unknown): boolean {
  try {
    if (value === null) storage().removeItem(key);
    else storage().setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

// These are functions because merely naming a storage throws if it is switched off.
const local = () => localStorage;
const session = () => sessionStorage;

function updateDraftList(id: string, doc: Doc | null): void {
  const others = drafts.peek().filter((each) => each.id !== id);
  drafts.value = doc ? [...others, doc].sort((a, b) => a.id.localeCompare(b.id)) : others;
}

export function storeDraft(doc: Doc): void {
  if (!isUnsaved(doc)) return discardDraft(doc.id);
  updateDraftList(doc.id, doc);
  if (writeStorage(local, `${prefix}draft:${doc.id}`, doc)) unstoredIds.delete(doc.id);
  else if (!unstoredIds.has(doc.id)) {
    unstoredIds.add(doc.id);
    notify("This browser will not keep your draft, so save it before you close the page.", true);
  }
}

export function discardDraft(id: string): void {
  updateDraftList(id, null);
  unstoredIds.delete(id);
  writeStorage(local, `${prefix}draft:${id}`, null);
}

/** After a reload, a browser tab reopens its own document. A new tab opens the one that was opened last. */
export function rememberOpen(kind: DocumentKind, id: string | null): void {
  for (const storage of [session, local]) writeStorage(storage, `${prefix}open:${kind}`, id);
}

export function lastOpen(kind: DocumentKind): string | null {
  return readStorage(session, `${prefix}open:${kind}`) ?? readStorage(local, `${prefix}open:${kind}`);
}

/** The text in the "Paste a list" box also survives a reload. */
export const storePasted = (text: string): void =>
  void writeStorage(session, `${prefix}pasted`, text || null);
export const lastPasted = (): string => readStorage<string>(session, `${prefix}pasted`) ?? "";

/** Loads this folder's drafts. `onChange` is called for each, and when another tab changes one. */
export function recoverDrafts(folder: string, onChange: (id: string, doc: Doc | null) => void): void {
  prefix = `orbat:${JSON.stringify(folder)}:`;
  const loadDraft = (key: string | null) => {
    if (!key?.startsWith(`${prefix}draft:`)) return;
    const [id, doc] = [key.slice(`${prefix}draft:`.length), readStorage<Doc>(local, key)];
    updateDraftList(id, doc);
    onChange(id, doc);
  };
  try {
    Object.keys(localStorage).forEach(loadDraft);
  } catch {
    // Storage is switched off, which `storeDraft` reports once there is something to lose.
  }
  addEventListener("storage", (event) => loadDraft(event.key));
  addEventListener("beforeunload", (event) => unstoredIds.size && event.preventDefault());
}
