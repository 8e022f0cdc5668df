// The dialog in which a player backs up, restores, renames and deletes what a site keeps for them.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api } from "../../api/client";
import type { OwnItem, RestoreReply } from "../../api/types";
import { Dialog, ErrorMessage, Field, FileButton, Progress, useReply } from "../../components";
import { baseName, files } from "../../files/folder";
import { dialog, notifyError } from "../../state/ui";
import { backUp, restore } from "./backup";
import { remove, rename } from "./own-work";
import { storageProblem } from "./stored-files";

const HEADINGS = { army: "Armies", rules: "House rules and rulebooks", event: "Events", game: "Games" };
const PATHS_NAMED = 8;

export function YourWorkButtons() {
  return (
    <div class="backup-buttons">
      <BackUpButton />
      <button onClick={() => (dialog.value = <YourWorkDialog />)}>Restore, rename or delete…</button>
    </div>
  );
}

export const BackUpButton = () => <button onClick={() => backUp().catch(notifyError)}>Back up</button>;

/** `dropped` is a backup that was dropped on the page. */
export function YourWorkDialog({ dropped }: { dropped?: File }) {
  const reply = useReply(() => api.ownItems({}), [], files.value);
  const isPersistent = useReply(async () => Boolean(await navigator.storage?.persisted?.()), []);
  const [restored, setRestored] = useState<RestoreReply | Error | "restoring" | null>(null);
  function restoreFrom(file: File | undefined) {
    if (!file) return;
    setRestored("restoring");
    restore(file).then(setRestored, setRestored);
  }
  useLayoutEffect(() => restoreFrom(dropped), [dropped]);
  const items = reply instanceof Error ? [] : (reply?.items ?? []);
  return (
    <Dialog title="Your work">
      <p class="muted">
        {storageProblem.value
          ? "This browser is not storing all of your work, so back it up."
          : isPersistent === true
            ? "Your work is only in this browser, which keeps it until you clear this site's data."
            : "Your work is only in this browser, which may clear it to make room, or after a long time unused."}{" "}
        A backup is a zip of all of it, saved or not.
      </p>
      <div class="backup-buttons">
        <BackUpButton />
        <FileButton label="Restore a backup…" onFiles={([file]) => restoreFrom(file)} />
      </div>
      {restored === "restoring" ? (
        <Progress>Restoring…</Progress>
      ) : restored instanceof Error ? (
        <ErrorMessage error={restored} />
      ) : (
        restored && <RestoreReport {...restored} />
      )}
      {!reply && <Progress>Listing your work…</Progress>}
      <ErrorMessage error={reply instanceof Error && reply} />
      {Object.entries(HEADINGS).map(([kind, heading]) => {
        const ofKind = items.filter((item) => item.kind === kind);
        return (
          ofKind.length > 0 && (
            <section key={kind} class="own-items" aria-label={heading}>
              <h3>{heading}</h3>
              <ul>
                {ofKind.map((item) => (
                  <ItemRow key={item.path} item={item} />
                ))}
              </ul>
            </section>
          )
        );
      })}
    </Dialog>
  );
}

function listed(paths: string[]): string {
  const more = paths.length > PATHS_NAMED ? [`${paths.length - PATHS_NAMED} more`] : [];
  return new Intl.ListFormat("en-GB").format([...paths.slice(0, PATHS_NAMED), ...more]);
}

function RestoreReport({ added, renamed, known, left_out }: RestoreReply) {
  return (
    <div class="caution restore-report" role="status">
      {added.length > 0 && <p>Restored {listed(added)}.</p>}
      {Object.entries(renamed).map(([from, to]) => (
        <p>
          There is another {from} here, so the backup's is restored as {to}.
        </p>
      ))}
      {known.length > 0 && <p>You already had {listed(known)}.</p>}
      {left_out.length > 0 && (
        <p>Left out, since Orbat cannot use a file of that name: {listed(left_out)}.</p>
      )}
    </div>
  );
}

/** An event goes by the name that it was given, and all else by that of its file or folder. */
const nameOf = ({ path, kind, title }: OwnItem): string =>
  kind === "event" ? title || path : kind === "game" ? baseName(path) : baseName(path).replace(/\.\w+$/, "");

function ItemRow({ item }: { item: OwnItem }) {
  const [doing, setDoing] = useState<"renaming" | "deleting" | null>(null);
  const [name, end] = [nameOf(item), () => setDoing(null)];
  const detail = item.kind === "event" || item.path.includes("/") ? item.path : item.title;
  return (
    <li aria-label={name}>
      <span class="name" dir="auto">
        {name} <small class="muted">{detail}</small>
      </span>
      {!doing && (
        <>
          <button onClick={() => setDoing("renaming")}>Rename</button>
          <button onClick={() => setDoing("deleting")}>Delete</button>
        </>
      )}
      {doing === "renaming" && <RenameForm item={item} onEnd={end} />}
      {doing === "deleting" && <DeleteForm item={item} onEnd={end} />}
    </li>
  );
}

interface FormProps {
  item: OwnItem;
  onEnd: () => void;
}

function RenameForm({ item, onEnd }: FormProps) {
  const box = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    box.current?.focus();
    box.current?.select();
  }, []);
  return (
    <ItemForm label="Rename it" action={() => rename(item, box.current?.value ?? "")} onEnd={onEnd}>
      <Field label="New name">
        {(id) => <input id={id} ref={box} required autocomplete="off" defaultValue={nameOf(item)} />}
      </Field>
    </ItemForm>
  );
}

function DeleteForm({ item, onEnd }: FormProps) {
  const users = useReply(() => api.usersOfOwn({ path: item.path }), []);
  const paths = users instanceof Error ? [] : users?.paths;
  if (!paths) return <Progress>Looking for what uses it…</Progress>;
  return (
    <ItemForm label="Delete it" action={() => remove(item)} onEnd={onEnd}>
      <p class="caution">
        {paths.length > 0 && `${listed(paths)} cannot be checked without it. `}
        {item.kind === "event" && "The players' lists go with it. "}
        Only a backup can bring it back.
      </p>
    </ItemForm>
  );
}

function ItemForm(props: {
  label: string;
  action: () => Promise<void>;
  onEnd: () => void;
  children: ComponentChildren;
}) {
  const [outcome, setOutcome] = useState<"working" | Error | null>(null);
  function submit(event: Event) {
    event.preventDefault();
    setOutcome("working");
    props.action().then(props.onEnd, setOutcome);
  }
  return (
    <form onSubmit={submit}>
      {props.children}
      <ErrorMessage error={outcome instanceof Error && outcome} />
      <footer>
        <button type="button" onClick={props.onEnd}>
          Cancel
        </button>
        <button class="primary" disabled={outcome === "working"}>
          {props.label}
        </button>
      </footer>
    </form>
  );
}
