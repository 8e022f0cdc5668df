// The browser's storage. Keys start with the workbench's folder, because any folder may be served at one address.
// Users have drafts stored under these keys, so their form must not change.
import { type Signal, signal } from "@preact/signals";

let prefix = "";
const prefixOf = (folder: string) => `orbat:${JSON.stringify(folder)}:`;

/** Storage may be full or switched off, and then merely naming it throws. So nothing here fails. */
class Store {
  constructor(private readonly storage: () => Storage) {}

  read<Value>(key: string, folder?: string): Value | null {
    try {
      return JSON.parse(this.storage().getItem(fullKey(key, folder)) ?? "null");
    } catch {
      return null;
    }
  }

  /** Returns whether it worked. Null removes the key. */
  write(key: string, value: unknown, folder?: string): boolean {
    try {
      if (value === null) this.storage().removeItem(fullKey(key, folder));
      else this.storage().setItem(fullKey(key, folder), JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  }

  keys(): string[] {
    try {
      return Object.keys(this.storage()).flatMap((key) => ownKey(key) ?? []);
    } catch {
      return [];
    }
  }
}

const fullKey = (key: string, folder?: string) => (folder ? prefixOf(folder) : prefix) + key;
/** The key without its folder, or null if it is another folder's. */
export const ownKey = (key: string | null): string | null =>
  key?.startsWith(prefix) ? key.slice(prefix.length) : null;

/** Shared by all tabs, and kept when the browser closes. */
export const browserStore = new Store(() => localStorage);
/** This tab's own. It survives a reload. */
export const tabStore = new Store(() => sessionStorage);

const rememberedSignals = new Map<string, Signal<unknown>>();

/** A signal that keeps its value when the page is reloaded. Call it at the top level of a module. */
export function remembered<Value>(key: string, initial: Value): Signal<Value> {
  const made = signal(initial);
  rememberedSignals.set(key, made);
  return made;
}

export function openStorage(folder: string): void {
  prefix = prefixOf(folder);
  for (const [key, each] of rememberedSignals) {
    each.value = tabStore.read(key) ?? each.peek();
    each.subscribe((value) => tabStore.write(key, value));
  }
}
