// The two documents that can be open at once, a roster and a rulebook file, each with its own editor.
import { computed, signal } from "@preact/signals";
import { api } from "../api/client";
import type { RosterRequest } from "../api/types";
import { type DocumentKind, Editor } from "../editor/editor";
import { isBundled } from "../files/folder";
import { discardDraft, type Doc, drafts, isUnsaved, rememberOpen, ruleDrafts, storeDraft } from "./drafts";

export class OpenDocument {
  readonly doc = signal<Doc | null>(null);
  readonly id = computed(() => this.doc.value?.id ?? null);
  readonly path = computed(() => this.doc.value?.path ?? null);
  readonly editor: Editor;
  /** Increases with each change that the server has not checked yet. */
  readonly changes = signal(0);
  /** Lets a slow `open` notice that another document has been opened since. */
  private openCount = 0;

  constructor(private readonly kind: DocumentKind) {
    this.editor = new Editor(kind, (text, isChecked) => {
      const doc = this.doc.peek();
      if (doc && doc.text !== text) this.set({ ...doc, text });
      if (!isChecked) this.changes.value++;
    });
  }

  show(doc: Doc | null): void {
    this.openCount++;
    this.editor.load(doc?.text ?? "", isBundled(doc?.path ?? ""));
    if (doc) this.set(doc);
    else this.doc.value = null;
    rememberOpen(this.kind, doc?.id ?? null);
    this.changes.value++;
  }

  /** Starts a roster that has no file yet. */
  start(text: string, saved: string | null = null): void {
    this.show({ id: `new:${crypto.randomUUID()}`, kind: this.kind, path: null, text, saved, version: null });
  }

  /** Opens the draft if there is one, or else the file. A bundled or BattleScribe roster opens as a copy. */
  async open(id: string): Promise<void> {
    if (id === this.id.peek()) return;
    const draft = drafts.peek().find((each) => each.id === id);
    if (draft) return this.show(draft);
    const count = ++this.openCount;
    const { text, version } = await api.read({ path: id });
    if (count !== this.openCount) return;
    const isCopy = this.kind === "roster" && (isBundled(id) || version === null);
    if (!isCopy) return this.show({ id, kind: this.kind, path: id, text, saved: text, version });
    this.start(text, text);
    rememberOpen(this.kind, id);
  }

  /** Reloads the file from disk, unless that would lose unsaved changes. */
  async refresh(): Promise<void> {
    const before = this.doc.peek();
    if (!before?.path || isBundled(before.path)) return;
    const disk = await api.read({ path: before.path }).catch(() => null);
    if (disk && this.doc.peek() === before && (!isUnsaved(before) || disk.text === before.text))
      this.replaceWith({ ...before, text: disk.text, saved: disk.text, version: disk.version });
  }

  /** Replaces the open document with another version of it. Undo brings the old text back. */
  replaceWith(doc: Doc, isFromThisTab = true): void {
    // Another tab's draft is stored already, and storing it again could undo what was typed there since.
    if (isFromThisTab) this.set(doc);
    else this.doc.value = doc;
    this.editor.replace(doc.text);
  }

  private set(doc: Doc): void {
    this.doc.value = doc;
    storeDraft(doc);
    if (isUnsaved(doc)) rememberOpen(this.kind, doc.id);
  }
}

export const openRoster = new OpenDocument("roster");
export const openRules = new OpenDocument("rules");
export const openDocuments = { roster: openRoster, rules: openRules };

export function currentRoster(): RosterRequest {
  const doc = openRoster.doc.peek();
  return { text: doc?.text ?? "", path: doc?.path ?? null, drafts: ruleDrafts.peek() };
}

/** Saves over the file with this `version`. Anything typed while the save is under way stays a draft. */
export async function writeDocument(doc: Doc, path: string, version: string | null): Promise<void> {
  const reply = await api.save(path, doc.text, version);
  const openDoc = openDocuments[doc.kind];
  const isOpen = openDoc.id.peek() === doc.id;
  const latest = (isOpen ? openDoc.doc.peek() : drafts.peek().find((each) => each.id === doc.id)) ?? doc;
  const saved = { ...latest, id: path, path, saved: doc.text, version: reply.version };
  if (path !== doc.id) discardDraft(doc.id);
  if (!isOpen) return storeDraft(saved);
  openDoc.replaceWith(saved);
  rememberOpen(doc.kind, path);
  if (path !== doc.id) openDoc.changes.value++;
}
