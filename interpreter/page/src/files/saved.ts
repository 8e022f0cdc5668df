// Whether all that the screen shows, and all that its verdict rests on, is on disk.
import { computed, effect, signal, untracked } from "@preact/signals";
import { api } from "../api/client";
import { latestOnly } from "../api/latest-only";
import { type Doc, drafts, isUnsaved } from "../state/drafts";
import { currentRoster, openRoster, openRules, rosterRequest } from "../state/open-documents";
import { hasQueuedEdits } from "../state/roster-sync";
import { files } from "./folder";

const unsavedOpen = computed(() =>
  [openRules.doc.value, openRoster.doc.value].flatMap((doc) =>
    doc && (!doc.path || isUnsaved(doc)) ? doc : [],
  ),
);
const closedRuleDrafts = computed(() =>
  drafts.value.filter((doc) => doc.kind === "rules" && doc.id !== openRules.id.value),
);

/** Only the server can tell which files a rulebook leads to. */
async function usedClosedDrafts(): Promise<Doc[]> {
  if (!closedRuleDrafts.peek().length) return [];
  const { paths } = await api.uses(currentRoster(), openRules.path.peek());
  return closedRuleDrafts.peek().filter((doc) => paths.includes(doc.id));
}

/** What Save writes: the unsaved rules that are used or open, and then the roster. */
export const toSave = async (): Promise<Doc[]> => [...(await usedClosedDrafts()), ...unsavedOpen.peek()];

/** Whether a box of the army's form has text that is not in the roster yet. */
const isTypingInBox = signal(false);
/** Changes that are neither in a file nor in a draft, and so would not survive a reload. */
export const hasPendingEdits = computed(() => isTypingInBox.value || hasQueuedEdits.value);

const usesInputs = computed(() => [rosterRequest.value, openRules.path.value, files.value]);
/** The inputs for which the server last said that no closed draft is used. */
const clearedInputs = signal<unknown>(null);
const mayUseClosedDraft = computed(
  () => closedRuleDrafts.value.length > 0 && clearedInputs.value !== usesInputs.value,
);

export const hasUnsavedWork = computed(
  () => hasPendingEdits.value || unsavedOpen.value.length > 0 || mayUseClosedDraft.value,
);

export function watchSaved(): void {
  const ask = latestOnly(
    async () => ({ inputs: usesInputs.peek(), used: await usedClosedDrafts() }),
    (reply) => {
      if (!(reply instanceof Error) && !reply.used.length) clearedInputs.value = reply.inputs;
    },
    0,
  );
  effect(() => {
    usesInputs.value;
    // While something that is open is unsaved, the answer would change nothing.
    if (!unsavedOpen.value.length && mayUseClosedDraft.value) untracked(ask);
  });
  addEventListener("input", ({ target }) => {
    isTypingInBox.value = (target as Element).matches(".columns .main-pane input[type=text]");
  });
  for (const type of ["change", "focusout"]) addEventListener(type, () => (isTypingInBox.value = false));
}
