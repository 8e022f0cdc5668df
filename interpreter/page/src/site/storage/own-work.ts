// Renames and deletes the player's own files, and keeps the open documents and the drafts in step with that.
import { api } from "../../api/client";
import type { FilesReply, GamesReply, MoveReply, OwnItem, SiteIndex } from "../../api/types";
import { freePath, isReadOnly, listFiles } from "../../files/folder";
import { eventPath, openEvent } from "../../organiser/event-state";
import { discardDraft, type Doc, documentOf, drafts, putDocument } from "../../state/drafts";
import { openDocuments } from "../../state/open-documents";
import { flushEdits } from "../../state/roster-sync";
import { remembered } from "../../state/storage";
import { changesBetween, type Files, knownFiles, withStoredFiles } from "./stored-files";

type Moves = MoveReply["moves"];

/** A folder with one of these files is a game or an event, and is moved whole. */
const WHOLE_FOLDER_FILES = ["battlescribe/index.json", "event.toml"];

/** The player's files that an update has made take another name, until they have been told. */
export const movedAside = remembered<Moves>("moved-aside", {});

const isWithin = (path: string, item: string) => `${path}/`.startsWith(`${item}/`);

function pathAfter(moves: Moves, path: string): string {
  const [from, to] = Object.entries(moves).find(([item]) => isWithin(path, item)) ?? ["", ""];
  return to + path.slice(from.length);
}

/** The drafts, and the player's own documents that are open. */
function ownDocuments(): Doc[] {
  const open = Object.values(openDocuments).flatMap((each) => each.doc.peek() ?? []);
  return [...new Set([...drafts.peek(), ...open.filter((doc) => !isReadOnly(doc.id))])];
}

export const textsOf = (docs: Doc[]): Record<string, string> =>
  Object.fromEntries(docs.map((doc) => [doc.id, doc.text]));

/** Gives each document its new path and text. Its file may have changed too, and that is no conflict. */
async function moveDocuments(docs: Doc[], { moves, texts }: MoveReply): Promise<void> {
  for (const doc of docs) {
    const path = doc.path && pathAfter(moves, doc.path);
    const file = path && doc.saved !== null ? await api.read({ path }).catch(() => null) : null;
    const latest = documentOf(doc.id);
    if (!latest) continue;
    const text = latest.text === doc.text ? (texts[doc.id] ?? doc.text) : latest.text;
    const saved = file && { saved: file.text, version: file.version };
    putDocument({ ...latest, id: path ?? doc.id, path, text, ...saved }, doc.id);
  }
}

export async function rename({ path, kind }: OwnItem, name: string): Promise<void> {
  if (kind === "event") await api.eventTerms({ event: path, name });
  else {
    await flushEdits();
    const docs = ownDocuments();
    await moveDocuments(docs, await api.moveOwn({ path, name, texts: textsOf(docs) }));
  }
  await listFiles();
}

export async function remove({ path }: OwnItem): Promise<void> {
  await api.deleteOwn({ path });
  for (const { id, kind } of ownDocuments().filter((doc) => isWithin(doc.id, path))) {
    if (openDocuments[kind].id.peek() === id) openDocuments[kind].show(null);
    discardDraft(id);
  }
  if (eventPath() === path) openEvent("");
  await listFiles();
}

function itemOf(path: string, files: Files): string {
  const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
  return folders.find((each) => WHOLE_FOLDER_FILES.some((name) => files.has(`${each}/${name}`))) ?? path;
}

/** A new name for each file, draft, game or event of the player's whose path the site has too. */
function clashes(site: SiteIndex, files: Files): Moves {
  const listed: FilesReply = JSON.parse(site.replies.files ?? "");
  const { games }: GamesReply = JSON.parse(site.replies.games ?? "");
  const clubs = [...listed.files.map((file) => file.path), ...games.map((game) => game.name)];
  const own = [...files.keys(), ...drafts.peek().flatMap((doc) => doc.path ?? [])];
  const isAmong = (paths: string[], item: string) => paths.some((path) => isWithin(path, item));
  const items = [...new Set(own.map((path) => itemOf(path, files)))].filter((item) => isAmong(clubs, item));
  const isTaken = (path: string) => isAmong(clubs, path) || isAmong(own, path);
  return Object.fromEntries(items.map((item) => [item, freePath(item, "-mine", isTaken)]));
}

/** The player's files, games and events that this version of the site would rename. */
export const clashingItems = (site: SiteIndex): string[] => Object.keys(clashes(site, knownFiles()));

/** Call this before the documents are opened again. If it is cut short, the next visit finishes it. */
export async function moveClashesAside(site: SiteIndex): Promise<void> {
  const moves = clashes(site, knownFiles());
  if (!Object.keys(moves).length) return;
  // What names them follows first, since nothing would tell of a move that was already made.
  await api.followMoves({ moves });
  const { status, text } = await withStoredFiles("own_move", async (files) => {
    const moved = new Map([...files].map(([path, bytes]) => [pathAfter(moves, path), bytes]));
    // Another tab may have made the same moves, and saved a file since.
    if (moved.size < files.size) return { status: 200, text: "" };
    return { status: 200, text: "", changes: changesBetween(files, moved) };
  });
  if (status !== 200) throw new Error(JSON.parse(text).error);
  movedAside.value = { ...movedAside.peek(), ...moves };
  for (const each of Object.values(openDocuments)) each.restoreAs((id) => pathAfter(moves, id));
  // Python could not see the moved files before, and they may name each other.
  const docs = drafts.peek();
  await moveDocuments(docs, await api.followMoves({ moves, texts: textsOf(docs) }));
  await listFiles();
}
