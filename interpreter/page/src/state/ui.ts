// What the user is looking at: the tab, the pane, the dialog and the notice.
import { computed, type ReadonlySignal, signal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { ApiError, connection } from "../api/client";
import { remembered } from "./storage";

const NOTICE_MS = 3000;

export const tab = remembered<"army" | "rules" | "organiser">("tab", "army");
/** On a narrow screen, the one pane that is shown. */
export const pane = remembered<"catalogue" | "main" | "findings" | "text">("pane", "main");
/** The text in the "Paste a list" box. */
export const pasted = remembered("pasted", "");
export const dialog = signal<ComponentChild>(null);

interface Notice {
  text: string;
  isError: boolean;
  /** The notice is shown while this is true. */
  lasts: ReadonlySignal<boolean>;
}

const lastNotice = signal<Notice | null>(null);
export const notice = computed(() => (lastNotice.value?.lasts.value ? lastNotice.value : null));
export const dismissNotice = (): void => void (lastNotice.value = null);

function isNoticeSelected(): boolean {
  const selection = getSelection();
  return selection?.type === "Range" && Boolean(selection.anchorNode?.parentElement?.closest(".notice"));
}

/** Counts the user's clicks, drops and key presses. */
const actionCount = signal(0);
for (const type of ["click", "drop", "keydown", "input"])
  addEventListener(
    type,
    // Selecting the notice's text, or copying it, is not moving on.
    () => isNoticeSelected() || actionCount.value++,
    { capture: true },
  );

/** A notice goes after three seconds. An error also waits until the user has done something else. */
export function notify(text: string, isError = false): void {
  const [isFresh, actions] = [signal(true), actionCount.peek()];
  setTimeout(() => (isFresh.value = false), NOTICE_MS);
  const lasts = computed(() => isFresh.value || (isError && actionCount.value === actions));
  lastNotice.value = { text, isError, lasts };
}

/** An error that goes when its cause does. */
export function notifyWhile(text: string, cause: ReadonlySignal<boolean>): void {
  let hasEnded = false;
  const lasts = computed(() => !(hasEnded ||= !cause.value));
  lastNotice.value = { text, isError: true, lasts };
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function notifyError(error: unknown): void {
  const state = connection.peek();
  if (!(error instanceof ApiError) || state === "connected") return notify(messageOf(error), true);
  notifyWhile(
    error.message,
    computed(() => connection.value === state),
  );
}
