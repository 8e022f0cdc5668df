// The files in the workbench's folder and their paths, and helpers for uploads and downloads.
import { signal } from "@preact/signals";
import { api } from "../api/client";
import type { ListedFile, SentFile } from "../api/types";
import { keywords } from "../editor/highlighting";

const BUNDLED = "bundled:";

/** The rosters and rulebooks that the server last listed. */
export const files = signal<ListedFile[]>([]);

export async function listFiles(): Promise<void> {
  const reply = await api.files();
  for (const word of reply.keywords) keywords.add(word);
  files.value = reply.files;
}

export const isBundled = (path: string): boolean => path.startsWith(BUNDLED);
export const baseName = (path: string): string => path.replace(/.*[/:]/, "");
export const folderOf = (path: string | null): string => path?.match(/.*\//)?.[0] ?? "";

/** The name for this rulebook file in the header of a roster in `folder`, or null if it is out of reach. */
export function headerName(folder: string, path: string): string | null {
  const name = isBundled(path) ? baseName(path) : path.startsWith(folder) ? path.slice(folder.length) : null;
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

export function download(name: string, text: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
