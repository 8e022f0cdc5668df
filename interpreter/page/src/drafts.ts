// Unsaved texts. The browser keeps each at every change, so a reload or a stopped server loses nothing.
import { computed, signal } from "@preact/signals";
import type { Drafts } from "./api";
import type { Kind } from "./editor";
import { tell } from "./shell";

/** `id` is its path, if it has one. `saved` and `version` are its file's, when that was last seen. */
export interface Doc {
  id: string;
  kind: Kind;
  path: string | null;
  text: string;
  saved: string | null;
  version: string | null;
}

export const isUnsaved = (doc: Doc): boolean => doc.text !== doc.saved;
export const drafts = signal<Doc[]>([]);

const ruleTexts = computed(() =>
  JSON.stringify(
    Object.fromEntries(drafts.value.filter((doc) => doc.kind === "rules").map((doc) => [doc.id, doc.text])),
  ),
);
/** By way of a text, so that it changes only when one of them does. */
export const ruleDrafts = computed<Drafts>(() => JSON.parse(ruleTexts.value));

let prefix = "";
const unkept = new Set<string>();

function stored<Value>(storage: () => Storage, key: string): Value | null {
  try {
    return JSON.parse(storage().getItem(key) ?? "null");
  } catch {
    return null;
  }
}

function store(storage: () => Storage, key: string, value: unknown): boolean {
  try {
    if (value === null) storage().removeItem(key);
    else storage().setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

const local = () => localStorage;
const session = () => sessionStorage;

function list(id: string, doc: Doc | null): void {
  const others = drafts.peek().filter((each) => each.id !== id);
  drafts.value = doc ? [...others, doc].sort((a, b) => a.id.localeCompare(b.id)) : others;
}

export function keep(doc: Doc): void {
  if (!isUnsaved(doc)) return forget(doc.id);
  list(doc.id, doc);
  if (store(local, `${prefix}draft:${doc.id}`, doc)) unkept.delete(doc.id);
  else if (!unkept.has(doc.id)) {
    unkept.add(doc.id);
    tell("This browser will not keep your draft, so save it before you close the page.", true);
  }
}

export function forget(id: string): void {
  list(id, null);
  unkept.delete(id);
  store(local, `${prefix}draft:${id}`, null);
}

/** Each tab comes back to what it had open, and a new one to what was opened last. */
export function noteOpen(kind: Kind, id: string | null): void {
  for (const storage of [session, local]) store(storage, `${prefix}open:${kind}`, id);
}

export function lastOpen(kind: Kind): string | null {
  return stored(session, `${prefix}open:${kind}`) ?? stored(local, `${prefix}open:${kind}`);
}

/** A list that is in the form for a new army, and is no roster yet. */
export const keepPasted = (text: string): void => void store(session, `${prefix}pasted`, text || null);
export const lastPasted = (): string => stored<string>(session, `${prefix}pasted`) ?? "";

/** Drafts belong to one folder. `elsewhere` hears of what another tab does to them. */
export function recoverDrafts(folder: string, elsewhere: (id: string, doc: Doc | null) => void): void {
  prefix = `orbat:${JSON.stringify(folder)}:`;
  const take = (key: string | null) => {
    if (!key?.startsWith(`${prefix}draft:`)) return;
    const [id, doc] = [key.slice(`${prefix}draft:`.length), stored<Doc>(local, key)];
    list(id, doc);
    elsewhere(id, doc);
  };
  try {
    Object.keys(localStorage).forEach(take);
  } catch {
    // Storage is switched off, which `keep` reports once there is something to lose.
  }
  addEventListener("storage", (event) => take(event.key));
  addEventListener("beforeunload", (event) => unkept.size && event.preventDefault());
}
