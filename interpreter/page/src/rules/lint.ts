// Lints the open rulebook file as it is typed, and compares it with the rules that it changes.
import { effect, signal, untracked } from "@preact/signals";
import { api } from "../api/client";
import type { LintReply } from "../api/types";
import { latestOnly } from "../api/latest-only";
import { files, isReadOnly } from "../files/folder";
import { currentRoster, openRules, rosterRequest } from "../state/open-documents";
import { tab } from "../state/ui";

const PAUSE_MS = 150;

export const lintReply = signal<LintReply | Error | null>(null);
export const isLinting = signal(false);

export const hasErrors = ({ problems }: LintReply): boolean =>
  problems.some((each) => each.severity === "error");

function showLint(reply: LintReply | Error | null): void {
  lintReply.value = reply;
  const problems = reply instanceof Error ? [] : (reply?.problems ?? []);
  openRules.editor.showDiagnostics(
    problems
      .filter((problem) => problem.file === openRules.path.peek())
      .map(({ start, end, severity, message, hint }) => ({
        from: start,
        to: end,
        severity,
        message: `${message} ${hint ?? ""}`,
      })),
  );
}

/** Asks twice: for the problems alone, which are shown at once, and then for the slower comparison. */
async function requestLint(stop: AbortSignal): Promise<LintReply | null> {
  const [path, sent] = [openRules.path.peek(), currentRoster()];
  if (!path || isReadOnly(path)) return null;
  const first = await api.lint(path, sent, false, stop);
  if (stop.aborted || hasErrors(first)) return first;
  const last = lintReply.peek();
  showLint(last && !(last instanceof Error) ? { ...last, problems: first.problems } : first);
  return api.lint(path, sent, true, stop);
}

export function watchRules(): void {
  let controller = new AbortController();
  const ask = latestOnly(
    () => requestLint(controller.signal),
    (reply) => {
      if (controller.signal.aborted) return;
      showLint(reply);
      isLinting.value = false;
    },
    PAUSE_MS,
  );
  effect(() => {
    openRules.id.value;
    lintReply.value = null;
  });
  effect(() => {
    // Depend on the texts, not on the verdict: its arrival would restart a lint of the same texts.
    [openRules.path.value, rosterRequest.value, files.value];
    controller.abort();
    if (tab.value !== "rules") return;
    isLinting.value = true;
    controller = new AbortController();
    untracked(ask);
  });
}
