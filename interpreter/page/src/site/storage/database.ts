// The site's IndexedDB. Players have their work in it, so later releases must open it: see docs/architecture.md.
import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import { sitePath } from "../../api/site";

export interface Schema extends DBSchema {
  /** The bytes of each of the player's files, by its path in the workbench's folder. */
  files: { key: string; value: Uint8Array };
  /** For each of those paths, the revision in which the file was last written. */
  revisions: { key: string; value: string };
  /** `revision` is a random text, which is new after every change. One that only deletes files removes it. */
  state: { key: "revision"; value: string };
  /** What Python last answered, as pairs of a request and its status and reply. It may be thrown away. */
  replies: {
    key: "latest";
    value: { inputs: string; answers: [string, { status: number; text: string }][] };
  };
}

let opened: Promise<IDBPDatabase<Schema>> | null = null;

const open = async () =>
  openDB<Schema>(`orbat:${sitePath}`, 1, {
    upgrade(database) {
      for (const name of ["files", "revisions", "state", "replies"] as const)
        database.createObjectStore(name);
    },
    // Another tab has a later release, or the player is clearing the site's data.
    blocking: (_old, _new, event) => (event.target as IDBDatabase).close(),
  });

/** Rejects if storage is denied or full. */
export async function withDatabase<Result>(
  use: (database: IDBPDatabase<Schema>) => Promise<Result>,
): Promise<Result> {
  const attempt = () => (opened ??= open()).then(use);
  const first = attempt();
  const used = opened;
  return first.catch(() => {
    // Safari drops the connection of a tab that has been in the background.
    if (opened === used) opened = null;
    void used?.then((database) => database.close()).catch(() => {});
    return attempt();
  });
}
