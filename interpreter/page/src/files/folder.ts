// The files in the workbench's folder and their paths, and helpers for uploads and downloads.
import { signal } from "@preact/signals";
import { api, connection } from "../api/client";
import type { ListedFile, ListedGame, TitledName, SentFile } from "../api/types";
import { keywords } from "../editor/highlighting";

const BUNDLED = "bundled:";
const FETCHED = "game:";
const POLL_MS = 2000;

/**
 * The rosters and rulebooks that the server last listed. It gets a new value whenever a file may have changed
 * on disk, so anything that was worked out from the files should depend on it.
 */
export const files = signal<ListedFile[]>([]);
/** The imported games, both in the folder and fetched, and those that can be fetched by name. */
export const games = signal<ListedGame[]>([]);
export const published = signal<TitledName[]>([]);
let lastListing = "";

/** Unless `isForced`, `files` stays as it is if no file has changed. */
export async function listFiles(isForced = true): Promise<void> {
  const reply = await api.files();
  for (const word of reply.keywords) keywords.add(word);
  const listing = JSON.stringify(reply);
  if (!isForced && listing === lastListing) return;
  files.value = reply.files;
  lastListing = listing;
  ({ games: games.value, published: published.value } = await api.games());
}

/** Notices files that other programs change, and a server that has stopped or has been started again. */
export function watchFolder(): void {
  // A failure shows in `connection`, and the next attempt comes soon.
  const look = (isForced: boolean) => listFiles(isForced).catch(() => {});
  async function poll() {
    if (!document.hidden) await look(false);
    setTimeout(poll, POLL_MS);
  }
  setTimeout(poll, POLL_MS);
  // Installed games are not listed, and one may have been updated in a terminal.
  addEventListener("focus", () => look(true));
  let last = connection.peek();
  connection.subscribe((state) => {
    if (state !== last && state !== "stopped") files.value = [...files.peek()];
    last = state;
  });
}

/** Whether the file came with Orbat or with a fetched game. */
export const isBundled = (path: string): boolean => path.startsWith(BUNDLED) || path.startsWith(FETCHED);
export const isReadOnly = (path: string): boolean =>
  isBundled(path) || files.peek().some((file) => file.published && file.path === path);
export const baseName = (path: string): string => path.replace(/.*[/:]/, "");
export const folderOf = (path: string | null): string => path?.match(/.*\//)?.[0] ?? "";

/** The path with an ending on its name, and with a number too if that is needed to make it free. */
export function freePath(path: string, ending: string, isTaken: (path: string) => boolean): string {
  const [, stem, suffix] = path.match(/^(.*?)(\.(?:roster|orbat|rosz?)|)$/is) ?? [];
  for (let number = 1; ; number++) {
    const free = `${stem}${ending}${number > 1 ? `-${number}` : ""}${suffix}`;
    if (!isTaken(free)) return free;
  }
}

/** The name for this rulebook file in the header of a roster in `folder`, or null if it is out of reach. */
export function headerName(folder: string, path: string): string | null {
  const start = [FETCHED, folder].find((each) => path.startsWith(each));
  const name = path.startsWith(BUNDLED)
    ? baseName(path)
    : start === undefined
      ? null
      : path.slice(start.length);
  return name && name.replace(/\.orbat$/, "");
}

export function encodeFile(file: File, name = file.name): Promise<SentFile> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name, data: String(reader.result).split(",")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${name} cannot be read.`));
    reader.readAsDataURL(new Blob([file]));
  });
}

export function download(name: string, content: BlobPart): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
