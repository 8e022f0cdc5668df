// What the user is looking at: the tab, the pane, the dialog and the notice.
import { signal } from "@preact/signals";
import type { ComponentChild } from "preact";

export const tab = signal<"army" | "rules" | "organiser">("army");
/** On a narrow screen, the one pane that is shown. */
export const pane = signal<"catalogue" | "main" | "findings" | "text">("main");
export const dialog = signal<ComponentChild>(null);
export const notice = signal<{ text: string; isError: boolean } | null>(null);

let hideTimer = 0;

/** An error stays until it is dismissed. Any other notice goes after three seconds. */
export function notify(text: string, isError = false): void {
  notice.value = { text, isError };
  clearTimeout(hideTimer);
  if (!isError) hideTimer = setTimeout(() => (notice.value = null), 3000);
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
export const notifyError = (error: unknown): void => notify(messageOf(error), true);
