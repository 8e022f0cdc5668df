// The Organiser tab: an event's terms, the ways to add lists to it, and its results.
import { useLayoutEffect, useState } from "preact/hooks";
import { api } from "../api/client";
import { site } from "../api/site";
import type { ExportRequest, PlayerRow, TableReply } from "../api/types";
import { closeDialog, Dialog, ErrorMessage, Field, FileButton, Message, Progress } from "../components";
import { download, files } from "../files/folder";
import { storageProblem } from "../site/storage/stored-files";
import { ruleDrafts } from "../state/drafts";
import { remembered } from "../state/storage";
import { dialog, notifyError } from "../state/ui";
import {
  change,
  changeCount,
  editPlayer,
  enterFiles,
  eventPath,
  filesBeingSent,
  followTable,
  isStale,
  type NamedFile,
  notes,
  openEvent,
  table,
  waitingFiles,
} from "./event-state";
import { EventTable } from "./event-table";
import { EventTerms, GamesButton, StartEvent } from "./event-terms";
import { isPlayerShown, replaceShownList } from "./player-dialog";

const CHANGES_NAMED = 5;
const DOWNLOADS = [
  ["messages", "All messages", "messages.txt"],
  ["html", "Web page", "results.html"],
  ["csv", "Spreadsheet", "results.csv"],
] as const;

const pastedList = remembered("pasted-list", { player: "", text: "" });

/** One file that is dropped on a player's list is the corrected list. */
export async function addRosters(named: NamedFile[]): Promise<void> {
  const [first, second] = named;
  if (isPlayerShown.peek() && first && !second) return void (await replaceShownList(first[0]));
  closeDialog();
  if (eventPath() && !(table.peek() instanceof Error)) return enterFiles(named);
  waitingFiles.value = [...waitingFiles.peek(), ...named];
  openEvent("");
}

const addChosenFiles = (chosen: File[]) =>
  addRosters(chosen.map((file) => [file, file.webkitRelativePath || file.name])).catch(notifyError);

export function OrganiserTab() {
  const path = eventPath();
  return <main class="organiser">{path ? <OpenEvent key={path} path={path} /> : <StartEvent />}</main>;
}

function OpenEvent({ path }: { path: string }) {
  useLayoutEffect(() => {
    const controller = new AbortController();
    void followTable(path, controller.signal);
    return () => controller.abort();
  }, [changeCount.value, files.value]);
  // The rules may be changed on another tab, and the old verdicts must not greet the user on their return.
  useLayoutEffect(() => () => void (table.value = null), []);
  const event = table.value instanceof Error ? null : table.value;
  const unsaved = Object.keys(ruleDrafts.value);
  return (
    <>
      <header class="event-summary">
        <div>
          <h2 dir="auto">{event?.name ?? "Event"}</h2>
          {!storageProblem.value && (
            <p class="muted small">
              Every change is kept at once, in {site ? "this browser" : `the folder ${path}`}.
            </p>
          )}
        </div>
        <div class="buttons">
          <GamesButton />
          <button onClick={() => openEvent("")}>Other events</button>
        </div>
      </header>
      {table.value instanceof Error && <ErrorMessage error={table.value} />}
      {!table.value && <Progress>Opening the event…</Progress>}
      {event && <EventTerms path={path} event={event} />}
      {event && <Dropzone isEmpty={!event.rows.length} />}
      <ErrorMessage error={event?.problem} />
      {unsaved.length > 0 && (
        <p class="caution">
          An event uses the rules as they are saved. Your changes to {unsaved.join(", ")} are not saved yet.
        </p>
      )}
      <Notes />
      {event && <Results event={event} />}
    </>
  );
}

function Dropzone({ isEmpty }: { isEmpty: boolean }) {
  return (
    <div class={`dropzone ${isEmpty ? "is-empty" : ""}`}>
      <p>
        {matchMedia("(hover: none)").matches
          ? "Add the players' lists, or a zip of them."
          : "Drop the players' lists here, or a folder or zip of them."}
      </p>
      <FileButton label="Choose files…" many onFiles={addChosenFiles} />
      <FileButton label="Choose a folder…" folder onFiles={addChosenFiles} />
      <button onClick={() => (dialog.value = <PasteDialog />)}>Paste a list…</button>
    </div>
  );
}

function PasteDialog() {
  const [outcome, setOutcome] = useState<"adding" | Error | null>(null);
  const pasted = pastedList.value;
  function add(submit: Event) {
    submit.preventDefault();
    if (outcome === "adding") return;
    setOutcome("adding");
    change((event) => api.enterLists({ event, ...pasted })).then(() => {
      pastedList.value = { player: "", text: "" };
      closeDialog();
    }, setOutcome);
  }
  return (
    <Dialog title="Paste a list">
      <form onSubmit={add}>
        <Field label="Player">
          {(id) => (
            <input
              id={id}
              autofocus
              autocomplete="off"
              value={pasted.player}
              onInput={(event) => (pastedList.value = { ...pasted, player: event.currentTarget.value })}
            />
          )}
        </Field>
        <Field label="Their list">
          {(id) => (
            <textarea
              id={id}
              class="list-text"
              spellcheck={false}
              value={pasted.text}
              onInput={(event) => (pastedList.value = { ...pasted, text: event.currentTarget.value })}
            />
          )}
        </Field>
        <ErrorMessage error={outcome instanceof Error && outcome} />
        <footer>
          <button class="primary">Add the list</button>
        </footer>
      </form>
    </Dialog>
  );
}

function Notes() {
  return notes.value.length ? (
    <div class="caution with-buttons" role="alert">
      <div>
        {notes.value.map((note) => (
          <p>{note}</p>
        ))}
      </div>
      <button onClick={() => (notes.value = [])}>Got it</button>
    </div>
  ) : null;
}

function Results({ event }: { event: TableReply }) {
  const { rows, removed, cautions } = event;
  const restore = (name: string) => editPlayer(name, { do: "restore" }).catch(notifyError);
  return (
    <>
      {(rows.length > 0 || filesBeingSent.value > 0) && <Summary event={event} />}
      <div class="event-results" aria-busy={isStale.value} inert={isStale.value}>
        <Corrections rows={rows.filter((row) => row.may_replace)} />
        <ChangedVerdicts rows={rows.filter((row) => row.checked?.was)} />
        {cautions.map((caution) => (
          <p class="caution">
            <Message text={caution} />
          </p>
        ))}
        {rows.length > 0 && <EventTable event={event} />}
        {removed.length > 0 && (
          <div class="buttons" role="group" aria-label="Removed players">
            {removed.map((name) => (
              <button key={name} class="link" onClick={() => restore(name)}>
                Put back {name}
              </button>
            ))}
          </div>
        )}
      </div>
    </>
  );
}

function Summary({ event: { name, rows, waiting, summary } }: { event: TableReply }) {
  const [sending, checked] = [filesBeingSent.value, rows.length - waiting];
  const isDone = !(sending || waiting || isStale.value);
  const save = (format: ExportRequest["format"], file: string) =>
    api.eventExport({ event: eventPath(), format }).then(({ text }) => download(`${name} ${file}`, text));
  return (
    <div class="event-summary">
      <div role="status" aria-label="Results" aria-busy={!isDone}>
        {isDone ? (
          summary.map((line, index) => (index ? <p class="muted small">{line}</p> : <b>{line}</b>))
        ) : sending ? (
          <p class="progress">
            <progress /> Adding {sending === 1 ? "a file" : `${sending} files`}…
          </p>
        ) : isStale.value ? (
          <p class="progress">
            <progress /> Checking…
          </p>
        ) : (
          <p class="progress">
            <progress value={checked} max={rows.length} /> Checked {checked} of {rows.length}…
          </p>
        )}
      </div>
      <div class="buttons" role="group" aria-label="Download">
        <span class="muted small">Download</span>
        {DOWNLOADS.map(([format, label, file]) => (
          <button disabled={!isDone} onClick={() => save(format, file).catch(notifyError)}>
            {label}
          </button>
        ))}
      </div>
    </div>
  );
}

/** Asks about one at a time, because a whole folder of corrections may have been dropped. */
function Corrections({ rows }: { rows: PlayerRow[] }) {
  const [first] = rows;
  if (!first) return null;
  const settle = (settled: PlayerRow[], action: "merge" | "separate") => () => {
    for (const { name, may_replace } of settled)
      editPlayer(name, { do: action, value: may_replace }).catch(notifyError);
  };
  return (
    <div class="caution with-buttons" role="group" aria-label="A name that came twice">
      <p>
        A second list came under the name of <b>{first.may_replace}</b>, and is shown as <b>{first.name}</b>.
        Is it their corrected list?
      </p>
      <button class="primary" onClick={settle([first], "merge")}>
        Yes, replace the old one
      </button>
      <button onClick={settle([first], "separate")}>No, it is another player's</button>
      {rows.length > 1 && <button onClick={settle(rows, "merge")}>Yes to all {rows.length}</button>}
    </div>
  );
}

function ChangedVerdicts({ rows }: { rows: PlayerRow[] }) {
  const dismiss = () => change((event) => api.dismissChanges({ event })).catch(notifyError);
  const changes = rows.map(({ name, checked }) => `${name} (now ${checked?.verdict})`);
  return rows.length ? (
    <div class="caution with-buttons" role="group" aria-label="Changed verdicts">
      <p>
        <b>{rows.length === 1 ? "1 verdict has" : `${rows.length} verdicts have`} changed:</b>{" "}
        {changes.slice(0, CHANGES_NAMED).join(", ")}
        {changes.length > CHANGES_NAMED && ", and others under Changed"}.
      </p>
      <button onClick={dismiss}>Clear the marks</button>
    </div>
  ) : null;
}
