// A backup is a zip of the player's own files as they would be in a folder. Making one needs no Python.
import { strToU8, zipSync } from "fflate";
import { api } from "../../api/client";
import { site } from "../../api/site";
import type { RestoreReply } from "../../api/types";
import { download, encodeFile, freePath, listFiles } from "../../files/folder";
import { type Doc, drafts, noteFile } from "../../state/drafts";
import { notify } from "../../state/ui";
import { textsOf } from "./own-work";
import { currentFiles } from "./stored-files";

/** As in base/limits.py. It is checked here too, because a larger file could not even be sent to Python. */
const MAX_BYTES = 100_000_000;
const LONGEST_STEM = 60;
const NAME = "orbat-backup";

/** Only its name tells it from a zip of an event's lists. */
export const isBackup = (file: File): boolean => site !== null && file.name.startsWith(NAME);

/** A draft goes beside its file, where its header means the same. */
function pathOfDraft(doc: Doc, files: Map<string, Uint8Array>): string {
  if (doc.path && !files.has(doc.path)) return doc.path;
  const title = doc.text.match(/^Army: *(.+)/im)?.[1]?.slice(0, LONGEST_STEM) ?? "";
  const stem =
    title
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-") ?? "army";
  return freePath(doc.path ?? `${stem}.roster`, "-unsaved", (path) => files.has(path));
}

export async function backUp(): Promise<void> {
  const files = new Map((await currentFiles()).files);
  for (const doc of drafts.peek()) files.set(pathOfDraft(doc, files), strToU8(doc.text));
  if (!files.size) return notify("You have nothing to back up yet.");
  // Swedish writes a date as year, month and day.
  const name = `${NAME}-${new Date().toLocaleDateString("sv")}.zip`;
  download(name, zipSync(Object.fromEntries(files)));
}

export async function restore(backup: File): Promise<RestoreReply> {
  if (backup.size > MAX_BYTES) throw new Error(`${backup.name} is larger than the limit of 100 MB.`);
  const reply = await api.restoreOwn({ file: await encodeFile(backup), texts: textsOf(drafts.peek()) });
  // A draft that had no file is saved now, if the backup had the same text.
  for (const { id, path } of drafts.peek())
    if (path && reply.added.includes(path)) noteFile(id, await api.read({ path }));
  await listFiles();
  return reply;
}
