// Saving. A file that has changed on disk is replaced only when the user says so, and a roster keeps its rules.
import { api, ApiError, connection } from "../api/client";
import type { RenameReply } from "../api/types";
import { closeDialog } from "../components";
import { type Doc, documentOf, draftOf, putDocument } from "../state/drafts";
import { currentRoster, openDocuments, openRoster, openRules } from "../state/open-documents";
import { flushEdits } from "../state/roster-sync";
import { dialog, notify, notifyError } from "../state/ui";
import { listFiles } from "./folder";
import { ConflictDialog, OtherFolderDialog, SaveAsDialog } from "./save-dialogs";
import { toSave } from "./saved";

const [NAME_REFUSED, CONFLICT] = [403, 409];

let isSaving = false;

const hasStatus = (error: unknown, status: number): error is ApiError =>
  error instanceof ApiError && error.status === status;

/** `written` are the paths that a dialog has just saved, which the notice names too. */
export async function save(written: string[] = []): Promise<void> {
  if (isSaving) return;
  isSaving = true;
  try {
    await flushEdits();
    await Promise.all([openRoster.refresh(), openRules.refresh()]);
    if (connection.peek() === "other-folder") return askAboutFolder();
    for (const doc of await toSave()) {
      if (!doc.path) return void (dialog.value = <SaveAsDialog id={doc.id} />);
      if (!(await saveInPlace(doc, doc.path))) return;
      written = [...written, doc.path];
    }
    if (written.length) notify(`Saved ${new Intl.ListFormat("en-GB").format(new Set(written))}.`);
  } catch (error) {
    if (connection.peek() === "other-folder") askAboutFolder();
    else notifyError(error);
  } finally {
    isSaving = false;
    if (written.length) listFiles(false).catch(notifyError);
  }
}

export async function saveCopy(): Promise<void> {
  await flushEdits();
  const id = openRoster.id.peek();
  if (id) dialog.value = <SaveAsDialog id={id} />;
}

const askAboutFolder = (): void => void (dialog.value = <OtherFolderDialog />);

async function saveInPlace(doc: Doc, path: string): Promise<boolean> {
  try {
    return await write(doc, path, doc.version);
  } catch (error) {
    // Rules that have never been saved have no other way to get a new name.
    if (!hasStatus(error, NAME_REFUSED) || doc.version) throw error;
    dialog.value = <SaveAsDialog id={doc.id} />;
    return false;
  }
}

/** Saves over the file with this `version`, or asks if it has another. What is typed meanwhile stays a draft. */
async function write(doc: Doc, path: string, version: string | null, text = doc.text): Promise<boolean> {
  try {
    const reply = await api.save(path, text, version);
    const latest = documentOf(doc.id) ?? doc;
    const shown = latest.text === doc.text ? text : latest.text;
    putDocument({ ...latest, id: path, path, text: shown, saved: text, version: reply.version }, doc.id);
    return true;
  } catch (error) {
    if (!hasStatus(error, CONFLICT)) throw error;
    dialog.value = <ConflictDialog key={Date.now()} id={doc.id} path={path} why={error.message} />;
    return false;
  }
}

function existing(id: string): Doc {
  const doc = documentOf(id);
  if (!doc) throw new Error("These changes have been saved or discarded in another tab.");
  return doc;
}

/** Asks what else must change if the document is saved under this path, so that the verdict stays the same. */
export async function planFor(id: string, path: string): Promise<RenameReply> {
  if (path !== id && draftOf(path))
    throw new Error(`${path} has unsaved changes of its own. Choose another name.`);
  return api.rename(currentRoster(), existing(id).kind === "rules" ? id : null, path);
}

/** Saves a document under a path that a dialog has chosen, and then goes on with whatever else is unsaved. */
export async function saveAs(id: string, path: string, version: string | null): Promise<void> {
  try {
    const [doc, rosterText] = [existing(id), currentRoster().text];
    const plan = await planFor(id, path);
    if (plan.is_name_needed) return await keepTheirsAs(doc, path);
    if (!(await write(doc, path, version, doc.kind === "roster" ? plan.text : doc.text))) return;
    if (openRoster.id.peek() && currentRoster().text === rosterText) openRoster.editor.replace(plan.text);
    for (const { source, path, text } of plan.copies) {
      putDocument({ id: path, kind: "rules", path, text, saved: null, version: null });
      if (openRules.id.peek() === source) await openRules.open(path);
    }
    closeDialog();
    await save([path]);
  } catch (error) {
    if (connection.peek() !== "other-folder") throw error;
    askAboutFolder();
  }
}

/** Other rulebooks use this one by its name, so the version on disk is the one that gets the new name. */
async function keepTheirsAs(doc: Doc, path: string): Promise<void> {
  const theirs = await api.read({ path: doc.id });
  await api.save(path, theirs.text, null);
  if (!(await write(doc, doc.id, theirs.version))) return;
  closeDialog();
  await save([doc.id, path]);
}

/** The document is opened first, so that Undo can bring the draft back. */
export async function takeTheirs(id: string): Promise<void> {
  const [{ text, version }, doc] = [await api.read({ path: id }), existing(id)];
  await openDocuments[doc.kind].open(id);
  putDocument({ ...doc, text, saved: text, version });
  closeDialog();
}
