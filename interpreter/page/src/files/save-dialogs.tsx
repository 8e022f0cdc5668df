// The questions that saving may ask: which name, which version, and which folder.
import { useEffect, useRef, useState } from "preact/hooks";
import { api, ownFolder } from "../api/client";
import { site } from "../api/site";
import type { RenameReply } from "../api/types";
import { closeDialog, Dialog, ErrorMessage, Field, Progress, useReply } from "../components";
import { copyToFolder, documentOf, drafts } from "../state/drafts";
import { openRoster } from "../state/open-documents";
import { latestBuild } from "../state/roster-sync";
import { dialog } from "../state/ui";
import { files, folderOf } from "./folder";
import { planFor, saveAs, takeTheirs } from "./save";

/** How many unchanged lines are shown on each side of a difference. */
const CONTEXT_LINES = 3;
/** A text with more lines than this is cut down to its differences. */
const MAX_WHOLE_LINES = 200;
/** Where the saved version of a file is. */
const WHERE_SAVED = site ? "already saved" : "on disk";

/** Runs one action of a dialog at a time, and keeps its error. */
function useAction() {
  const [error, setError] = useState<unknown>(null);
  const isRunning = useRef(false);
  function run(action: () => Promise<unknown>) {
    if (isRunning.current) return;
    isRunning.current = true;
    action()
      .catch(setError)
      .finally(() => (isRunning.current = false));
  }
  return { error, run, clearError: () => setError(null) };
}

function suggestedPath(taken: string | null, suffix: string): string {
  const title = (latestBuild.peek()?.header.army ?? "").toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu);
  if (!taken) return (title?.join("-") ?? "my-army") + suffix;
  const numbered = (number: number) => `${taken.slice(0, -suffix.length)}-${number}${suffix}`;
  let number = 2;
  while (files.peek().some((file) => file.path === numbered(number))) number++;
  return numbered(number);
}

/** `taken` is the path that the suggested name is to be like. */
export function SaveAsDialog({ id, taken }: { id: string; taken?: string }) {
  const doc = documentOf(id);
  const suffix = doc?.kind === "rules" ? ".orbat" : ".roster";
  const [name, setName] = useState(() => suggestedPath(taken ?? doc?.path ?? null, suffix));
  const { error, run, clearError } = useAction();
  const typed = name.trim().replaceAll("\\", "/");
  const path = typed.toLowerCase().endsWith(suffix) ? typed : typed + suffix;
  // A mistake in the name is not reported until Save is clicked, since the name may be half typed.
  const plan = useReply(() => planFor(id, path), [folderOf(path)]);
  function submit(event: Event) {
    event.preventDefault();
    run(() => saveAs(id, path, null));
  }
  return (
    <Dialog title="Save as">
      <form onSubmit={submit}>
        <Field label="File name">
          {(field) => (
            <input
              id={field}
              autofocus
              required
              value={name}
              onInput={(event) => {
                setName(event.currentTarget.value);
                clearError();
              }}
            />
          )}
        </Field>
        {plan && !(plan instanceof Error) && <PlanNote id={id} plan={plan} />}
        <ErrorMessage error={error} />
        <footer>
          <button class="primary">Save</button>
        </footer>
      </form>
    </Dialog>
  );
}

function PlanNote({ id, plan: { text, copies, is_name_needed } }: { id: string; plan: RenameReply }) {
  if (is_name_needed)
    return (
      <p class="caution">
        Other rules use {id}, so yours keeps that name. The one {WHERE_SAVED} gets this name.
      </p>
    );
  if (copies.length)
    return (
      <p class="caution">
        A roster finds its rules in its own folder, so these will be copied there:{" "}
        {copies.map((copy) => copy.source).join(", ")}.
      </p>
    );
  return text === openRoster.text.value ? null : (
    <p class="caution">The roster's header will be changed, so that it still finds your rules.</p>
  );
}

export function ConflictDialog({ id, path, why }: { id: string; path: string; why: string }) {
  const text = (drafts.value.find((each) => each.id === id) ?? documentOf(id))?.text ?? "";
  const reply = useReply(() => api.compare(path, text), [text]);
  const compared = reply instanceof Error ? null : reply;
  const { error, run } = useAction();
  return (
    <Dialog title="Not saved yet" wide>
      <p>{why} The lines that differ are marked.</p>
      {!reply && <Progress>Reading it…</Progress>}
      <div class="versions">
        <Version title={site ? "Already saved" : "On disk"} lines={compared?.theirs ?? []} />
        <Version title="Yours" lines={compared?.mine ?? []} />
      </div>
      <ErrorMessage error={error ?? (reply instanceof Error && reply)} />
      <footer>
        {compared && path === id && (
          <button onClick={() => run(() => takeTheirs(id))}>Use the one {WHERE_SAVED}</button>
        )}
        {compared && (
          <button onClick={() => run(() => saveAs(id, path, compared.version))}>Replace it with mine</button>
        )}
        <button class="primary" onClick={() => (dialog.value = <SaveAsDialog id={id} taken={path} />)}>
          Keep both
        </button>
      </footer>
    </Dialog>
  );
}

function Version({ title, lines }: { title: string; lines: [string, boolean][] }) {
  const box = useRef<HTMLPreElement>(null);
  useEffect(() => box.current?.querySelector("mark")?.scrollIntoView({ block: "nearest" }), [lines]);
  const isShown = (at: number) =>
    lines.length <= MAX_WHOLE_LINES ||
    lines.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some(([, differs]) => differs);
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <pre ref={box} tabIndex={0}>
        {lines.flatMap(([line, differs], at) => {
          if (!isShown(at)) return at === 0 || isShown(at - 1) ? "…\n" : [];
          return differs ? <mark>{`${line}\n`}</mark> : `${line}\n`;
        })}
      </pre>
    </section>
  );
}

export function OtherFolderDialog() {
  const reply = useReply(api.about, []);
  const folder = reply instanceof Error ? null : reply?.folder;
  const { error, run } = useAction();
  async function takeWork(to: string) {
    copyToFolder(to);
    location.reload();
  }
  return (
    <Dialog title="The workbench is in another folder">
      <p>
        Nothing has been saved. Your work belongs to <code>{ownFolder.value}</code>, but the workbench now
        runs in <code>{folder ?? "…"}</code>.
      </p>
      <p>
        To save it where it belongs, start the workbench in that folder again. Or take a copy to the new
        folder, and save it there. Either way, this browser keeps your unsaved changes for the old folder.
      </p>
      <ErrorMessage error={error ?? (reply instanceof Error && reply)} />
      <footer>
        {folder && <button onClick={() => run(() => takeWork(folder))}>Take a copy to the new folder</button>}
        <button class="primary" autofocus onClick={closeDialog}>
          Not now
        </button>
      </footer>
    </Dialog>
  );
}
