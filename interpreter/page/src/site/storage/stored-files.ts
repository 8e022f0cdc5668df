// The player's own files. The page owns them, keeps them in IndexedDB, and hands each worker a copy.
import { computed, signal } from "@preact/signals";
import type { Answer } from "../../api/client";
import { randomId } from "../../api/site";
import type { Routes } from "../../api/types";
import { withDatabase } from "./database";
import { type FileChanges, refusal, type WorkerAnswer } from "../messages";

/** Bytes by path. Neither a map nor its bytes is ever changed, so both can be compared by identity. */
export type Files = ReadonlyMap<string, Uint8Array>;

interface Stored {
  revision: string;
  revisions: ReadonlyMap<string, string>;
  files: Files;
}

/** Changes that the browser would not store, and the revisions of the stored files that they were made over. */
interface Unstored {
  changes: FileChanges;
  over: Stored["revisions"];
}

const NOT_STORED = 507;

const stored = signal<Stored>({ revision: "", revisions: new Map(), files: new Map() });
/** By the file or folder at the top, since an event or a game is stored whole or not at all. */
const unstored = signal<ReadonlyMap<string, Unstored>>(new Map());

/** Why the browser last refused to store something. */
export const storageProblem = signal<"full" | "denied" | null>(null);
export const hasUnstoredFiles = computed(() => unstored.value.size > 0);

const current = computed(() => ({
  revision: unstored.value.size ? randomId() : stored.value.revision,
  files: [...unstored.value.values()].reduce(
    (files, { changes }) => withChanges(files, changes),
    stored.value.files,
  ),
}));

export const topOf = (path: string): string => path.replace(/\/.*/s, "");

export function withChanges<Value>(
  before: ReadonlyMap<string, Value>,
  changes: ReadonlyMap<string, Value | null>,
): ReadonlyMap<string, Value> {
  if (!changes.size) return before;
  const after = new Map(before);
  for (const [path, value] of changes) value === null ? after.delete(path) : after.set(path, value);
  return after;
}

export function changesBetween(before: Files, after: Files): FileChanges {
  const changes: FileChanges = new Map();
  if (before === after) return changes;
  for (const path of before.keys()) if (!after.has(path)) changes.set(path, null);
  for (const [path, bytes] of after) if (before.get(path) !== bytes) changes.set(path, bytes);
  return changes;
}

let lastUse: Promise<unknown> = Promise.resolve();

/** Reads and writes take turns, so that an older reading never replaces a newer. */
function inTurn<Result>(use: () => Promise<Result>): Promise<Result> {
  const result = lastUse.then(use);
  lastUse = result.catch(() => {});
  return result;
}

function noteRefusal(error: unknown): void {
  storageProblem.value = (error as Error | null)?.name === "QuotaExceededError" ? "full" : "denied";
}

/** Unless another tab has changed something, this reads one short text. */
const readStored = (): Promise<Stored> =>
  withDatabase(async (database) => {
    const known = stored.peek();
    const transaction = database.transaction(["state", "revisions", "files"]);
    transaction.done.catch(() => {});
    const latest = await transaction.objectStore("state").get("revision");
    if (latest === known.revision) return known;
    const revisions = await revisionsIn(transaction.objectStore("revisions"));
    const revision = latest ?? JSON.stringify([...revisions]);
    if (revision === known.revision) return known;
    const files = [...revisions].map(async ([path, written]) => {
      const isKnown = known.revisions.get(path) === written;
      const bytes = isKnown ? known.files.get(path) : await transaction.objectStore("files").get(path);
      return [path, bytes ?? new Uint8Array()] as const;
    });
    return { revision, revisions, files: new Map(await Promise.all(files)) };
  });

async function revisionsIn(store: { getAllKeys(): Promise<string[]>; getAll(): Promise<string[]> }) {
  const [paths, revisions] = await Promise.all([store.getAllKeys(), store.getAll()]);
  return new Map(paths.map((path, at) => [path, revisions[at] ?? ""]));
}

/** The files as this tab last saw them. */
export const knownFiles = (): Files => current.peek().files;

/** The files as they are now in every tab. `revision` stands for all of them. */
export const currentFiles = (): Promise<{ revision: string; files: Files }> =>
  inTurn(async () => {
    await readStored().then((now) => (stored.value = now), noteRefusal);
    return current.peek();
  });

/** Stores all of the changes, or none if any file or folder that they touch is no longer as in `over`. */
const write = ({ changes, over }: Unstored): Promise<boolean> =>
  withDatabase(async (database) => {
    const transaction = database.transaction(["state", "revisions", "files"], "readwrite", {
      durability: "strict",
    });
    transaction.done.catch(() => {});
    const [files, revisions] = [transaction.objectStore("files"), transaction.objectStore("revisions")];
    const now = await revisionsIn(revisions);
    const tops = new Set([...changes.keys()].map(topOf));
    const touched = [...now.keys(), ...over.keys()].filter((path) => tops.has(topOf(path)));
    if (touched.some((path) => now.get(path) !== over.get(path))) return false;
    const revision = randomId();
    try {
      await Promise.all([
        ...[...changes].map(async ([path, bytes]) => (bytes ? files.put(bytes, path) : files.delete(path))),
        ...[...changes].map(async ([path, bytes]) =>
          bytes ? revisions.put(revision, path) : revisions.delete(path),
        ),
      ]);
    } catch (error) {
      // Some may have been taken, and it is all or nothing.
      if (!transaction.error) transaction.abort();
      throw transaction.error ?? error;
    }
    // When its storage is full, Chromium allows a transaction only if it does nothing but delete.
    const [state, isWriting] = [transaction.objectStore("state"), [...changes.values()].some(Boolean)];
    await Promise.all([
      isWriting ? state.put(revision, "revision") : state.delete("revision"),
      transaction.done,
    ]);
    const written = new Map([...changes].map(([path, bytes]) => [path, bytes && revision]));
    // Another tab may have changed other files, so the next reading must still compare each.
    stored.value = {
      revision: randomId(),
      revisions: withChanges(stored.peek().revisions, written),
      files: withChanges(stored.peek().files, changes),
    };
    return true;
  });

function byTop(changes: FileChanges): Map<string, FileChanges> {
  const groups = new Map<string, FileChanges>();
  for (const [path, bytes] of changes)
    groups.set(topOf(path), (groups.get(topOf(path)) ?? new Map()).set(path, bytes));
  return groups;
}

function forgetUnstored(tops: Iterable<string>): void {
  unstored.value = withChanges(unstored.peek(), new Map([...tops].map((top) => [top, null])));
}

/** Keeps changes in memory, in place of those that it had for the same files and folders. */
function keepUnstored({ changes, over }: Unstored): void {
  const groups = [...byTop(changes)].map(([top, group]) => {
    // Deleting what was never stored leaves nothing to store.
    const written = new Map([...group].filter(([, bytes]) => bytes));
    const before = new Map([...over].filter(([path]) => topOf(path) === top));
    return [top, written.size ? { changes: written, over: before } : null] as const;
  });
  unstored.value = withChanges(unstored.peek(), new Map(groups));
}

async function store(made: Unstored, isSave: boolean): Promise<"kept" | "outdated" | "refused"> {
  const tops = [...byTop(made.changes).keys()];
  const earlier = tops.flatMap((top) => unstored.peek().get(top) ?? []);
  const changes = new Map([...earlier.flatMap((each) => [...each.changes]), ...made.changes]);
  const over = new Map([
    ...[...made.over].filter(([path]) => !unstored.peek().has(topOf(path))),
    ...earlier.flatMap((each) => [...each.over]),
  ]);
  const isWritten = await write({ changes, over }).catch(noteRefusal);
  if (isWritten) {
    forgetUnstored(tops);
    await storeTheRest();
    askForPersistence();
    return "kept";
  }
  if (isWritten === false && !earlier.length) return "outdated";
  // A text that is not saved stays a draft, which is safer than a file that only seems to be saved.
  // A file that only seemed to be deleted or renamed would be back after a reload.
  if (isSave || [...changes].some(([path, bytes]) => !bytes && over.has(path))) return "refused";
  keepUnstored({ changes, over });
  return "kept";
}

/** There may be room for them by now. */
async function storeTheRest(): Promise<void> {
  for (const [top, each] of unstored.peek()) if (await write(each).catch(noteRefusal)) forgetUnstored([top]);
  if (!hasUnstoredFiles.peek()) storageProblem.value = null;
}

let hasAskedForPersistence = false;

/** Firefox puts the question to the player, so it waits until they have something to lose. */
function askForPersistence(): void {
  if (!hasAskedForPersistence) void navigator.storage?.persist?.().catch(() => {});
  hasAskedForPersistence = true;
}

/**
 * Runs a request on the current files, and gives its answer once what it changed is stored. If another tab or
 * worker has changed the same files meanwhile, it is run again on theirs. A request that fails changes nothing.
 */
export async function withStoredFiles(
  route: keyof Routes,
  run: (files: Files) => Promise<WorkerAnswer>,
): Promise<Answer> {
  for (;;) {
    await currentFiles();
    const over = stored.peek().revisions;
    const { changes, ...answer } = await run(current.peek().files);
    if (answer.status !== 200 || !changes?.size) return answer;
    const outcome = await inTurn(() => store({ changes, over }, route === "save"));
    if (outcome === "kept") return answer;
    if (outcome === "refused")
      return refusal(NOT_STORED, "That was not done, because this browser would not store it.");
  }
}
