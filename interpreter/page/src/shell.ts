// What the whole page shares: where the user is, what there is to open, and things to tell them.
import { signal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { api, type Sent } from "./api";
import { keywords } from "./highlighting";
import type { Listed } from "./replies";

export const BUNDLED = "bundled:";

export const tab = signal<"army" | "rules" | "organiser">("army");
/** On a narrow screen, the one part that is shown. */
export const pane = signal<"catalogue" | "main" | "standing" | "text">("main");
export const files = signal<Listed[]>([]);
export const dialog = signal<ComponentChild>(null);
export const notice = signal<{ text: string; bad: boolean } | null>(null);

let fading = 0;

export function tell(text: string, bad = false): void {
  notice.value = { text, bad };
  clearTimeout(fading);
  if (!bad) fading = setTimeout(() => (notice.value = null), 3000);
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
export const complain = (error: unknown): void => tell(messageOf(error), true);

export async function listFiles(): Promise<void> {
  const reply = await api.files();
  for (const word of reply.keywords) keywords.add(word);
  files.value = reply.files;
}

export const isBundled = (path: string): boolean => path.startsWith(BUNDLED);
export const baseName = (path: string): string => path.replace(/.*[/:]/, "");
export const folderOf = (path: string | null): string => path?.match(/.*\//)?.[0] ?? "";

/** What a roster in the folder `home` calls this rulebook file, if it can reach it at all. */
export function nameFrom(home: string, path: string): string | null {
  const name = isBundled(path) ? baseName(path) : path.startsWith(home) ? path.slice(home.length) : null;
  return name && name.replace(/\.orbat$/, "");
}

export function asSent(file: File, name = file.name): Promise<Sent> {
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

/** Asks again after each change, and shows only the answer to the latest question. */
export function following<Reply>(
  ask: () => Promise<Reply>,
  show: (reply: Reply | Error) => void,
  delay: number,
): () => void {
  let turn = 0;
  let asked = 0;
  let waiting = 0;
  let timer = 0;
  async function send() {
    // A slow answer does not hold up the next question, but no more pile up behind it.
    if (waiting >= 2 || asked === turn) return;
    const mine = (asked = turn);
    waiting++;
    const reply = await ask().catch((error: Error) => error);
    waiting--;
    if (mine === turn) show(reply);
    else void send();
  }
  return () => {
    turn++;
    clearTimeout(timer);
    timer = setTimeout(send, delay);
  };
}
