// The event that is open. It lives in the folder: each change is sent at once, and the table is read back.
import { signal } from "@preact/signals";
import { api } from "../api/client";
import type { PlayerEdit, SentFile, TableReply } from "../api/types";
import { encodeFile } from "../files/folder";
import { browserStore, remembered } from "../state/storage";

export type NamedFile = [File, string];

const REFRESH_MS = 4000;
// A request may be 30 MB, and base64 makes a file a third larger.
const BATCH_BYTES = 20_000_000;

/** The event's folder. It is empty while one is being chosen, and null until this tab has shown any. */
const chosenEvent = remembered<string | null>("event", null);
export const eventPath = (): string => chosenEvent.value ?? browserStore.read<string>("last-event") ?? "";

export const table = signal<TableReply | Error | null>(null);
/** True from a change until the table that follows from it has come. */
export const isStale = signal(false);
/** Counts the changes that were made here. */
export const changeCount = signal(0);
/** Why some files did not become rows. They stay until they are dismissed. */
export const notes = remembered<string[]>("event-notes", []);
/** Files that were dropped while no event was open. */
export const waitingFiles = signal<NamedFile[]>([]);
/** How many files are being sent. */
export const filesBeingSent = signal(0);

let changesUnderWay = 0;
let lastChange: Promise<unknown> = Promise.resolve();

export function openEvent(path: string): void {
  table.value = null;
  notes.value = [];
  chosenEvent.value = path;
  browserStore.write("last-event", path || null);
}

/** Sends changes one after another, so that they are made in the order of the clicks. */
export function change<Reply>(send: (event: string) => Promise<Reply>): Promise<Reply> {
  const event = eventPath();
  changesUnderWay++;
  isStale.value = true;
  const sent = lastChange
    .then(() => send(event))
    .finally(() => {
      changesUnderWay--;
      changeCount.value++;
    });
  lastChange = sent.catch(() => {});
  return sent;
}

export const editPlayer = (player: string, edit: PlayerEdit) =>
  change((event) => api.editPlayer({ event, player, edit })).then((reply) => {
    addNotes(reply.notes);
    return reply;
  });

/** Reads the table until `stop` is aborted: without a pause while lists are waiting, and then now and again. */
export async function followTable(event: string, stop: AbortSignal): Promise<void> {
  while (!stop.aborted) {
    const reply = await api.eventTable({ event }, stop).catch((error: Error) => error);
    if (stop.aborted) return;
    if (!changesUnderWay) {
      if (reply instanceof Error || JSON.stringify(reply) !== JSON.stringify(table.peek()))
        table.value = reply;
      isStale.value = false;
    }
    if (reply instanceof Error || !reply.waiting || changesUnderWay)
      do await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
      while (document.hidden && !stop.aborted);
  }
}

export function enterFiles(named: NamedFile[]): Promise<void> {
  filesBeingSent.value += named.length;
  return change(async (event) => {
    for (const batch of batches(named)) {
      await enterBatch(event, batch);
      filesBeingSent.value -= batch.length;
    }
  });
}

/** A failure becomes a note that names the files, and the other files are still sent. */
async function enterBatch(event: string, batch: NamedFile[]): Promise<void> {
  const files: SentFile[] = [];
  for (const [file, name] of batch) {
    if (file.size > BATCH_BYTES) addNotes([`Not added: ${name} is over 20 MB. If it is a zip, unpack it.`]);
    else
      await encodeFile(file, name).then(
        (sent) => files.push(sent),
        (error: Error) => addNotes([`Not added: ${error.message}`]),
      );
  }
  await api.enterLists({ event, files }).then(
    (reply) => addNotes(reply.notes),
    (error: Error) => addNotes([`Not added: ${files.map((each) => each.name).join(", ")}. ${error.message}`]),
  );
}

function batches(named: NamedFile[]): NamedFile[][] {
  const found: NamedFile[][] = [];
  let bytes = Infinity;
  for (const each of named) {
    bytes += each[0].size;
    if (bytes > BATCH_BYTES) {
      found.push([]);
      bytes = each[0].size;
    }
    found.at(-1)?.push(each);
  }
  return found;
}

function addNotes(added: string[]): void {
  notes.value = [...new Set([...notes.peek(), ...added])];
}
