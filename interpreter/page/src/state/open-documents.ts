// The two documents that can be open at once, a roster and a rulebook file. Each has an editor that follows it.
import { batch, computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import { api, ApiError } from "../api/client";
import { randomId } from "../api/site";
import type { ReadReply, RosterRequest } from "../api/types";
import { type DocumentKind, Editor } from "../editor/editor";
import { files, isReadOnly } from "../files/folder";
import {
  type Doc,
  documentOf,
  draftOf,
  isUnsaved,
  noteFile,
  putDocument,
  ruleDrafts,
  showDocument,
  shownDocuments,
  withFile,
} from "./drafts";
import { browserStore, tabStore } from "./storage";

/** The statuses which say that a file is gone, or is no longer text that can be read. */
const NO_FILE = [403, 404, 413, 422];

/** Null if there is no such file to read. */
const readFile = (path: string): Promise<ReadReply | null> =>
  api.read({ path }).catch((error) => {
    if (error instanceof ApiError && NO_FILE.includes(error.status)) return null;
    throw error;
  });

export class OpenDocument {
  readonly doc: ReadonlySignal<Doc | null>;
  readonly id = computed(() => this.doc.value?.id ?? null);
  readonly path = computed(() => this.doc.value?.path ?? null);
  readonly text = computed(() => this.doc.value?.text ?? "");
  /** Increases when another document is shown, but not when this one is saved under a new name. */
  readonly showCount = signal(0);
  readonly editor: Editor;
  /** The listing of the folder after which the document was last compared with its file. */
  private readonly comparedFiles = signal(files.peek());
  /** Until that is done, the server may be using a file that differs from the text on the screen. */
  readonly isComparing = computed(() => this.comparedFiles.value !== files.value);
  /** Lets a slow `open` notice that another document has been asked for since. */
  private openCount = 0;

  constructor(private readonly kind: DocumentKind) {
    this.doc = shownDocuments[kind];
    this.editor = new Editor(kind, (text) => {
      const doc = this.doc.peek();
      if (doc && doc.text !== text) putDocument({ ...doc, text });
    });
  }

  show(doc: Doc | null): void {
    this.openCount++;
    batch(() => {
      this.editor.load(doc?.text ?? "", isReadOnly(doc?.path ?? ""));
      showDocument(this.kind, doc);
      this.showCount.value++;
    });
  }

  /** Starts a roster that has no file yet. */
  start(text: string, saved: string | null = null): void {
    this.show({ id: `new:${randomId()}`, kind: this.kind, path: null, text, saved, version: null });
  }

  /** Opens the draft if there is one, or else the file. A bundled or BattleScribe roster opens as a copy. */
  async open(id: string): Promise<void> {
    if (id === this.id.peek()) return;
    const count = ++this.openCount;
    const file = draftOf(id) ? null : await api.read({ path: id });
    if (count !== this.openCount) return;
    // Another tab may have started a draft during the read.
    const draft = draftOf(id);
    if (draft) {
      this.show(draft);
      void this.refresh();
    } else if (file) {
      const { text, version } = file;
      if (this.kind === "roster" && (isReadOnly(id) || version === null)) this.start(text, text);
      else this.show({ id, kind: this.kind, path: id, text, saved: text, version });
    }
  }

  /** Reopens what this tab had open before a reload. A new tab opens what was opened last in any tab. */
  async restore(): Promise<void> {
    const [openKey, copyKey] = [this.openKey, `copy:${this.kind}`];
    const id = tabStore.read<string>(openKey) ?? browserStore.read<string>(openKey);
    const copy = tabStore.read<Doc>(copyKey);
    // If the file has been deleted, this tab's copy may be the last one.
    if (copy?.id === id && !draftOf(copy.id))
      this.show(copy.path ? withFile(copy, await readFile(copy.path)) : copy);
    else if (id) await this.open(id).catch(() => this.show(null));
    effect(() => {
      for (const store of [tabStore, browserStore]) store.write(openKey, this.id.value ?? "");
    });
    effect(() => {
      const doc = this.doc.value;
      // An older copy must not outlive one that is too large to store.
      tabStore.write(copyKey, null);
      if (doc && !isUnsaved(doc)) tabStore.write(copyKey, doc);
    });
    this.restoreCursor();
    this.text.subscribe((text) => this.editor.replace(text));
    effect(() => {
      const listed = files.value;
      void untracked(() => this.refresh()).then(() => {
        if (listed === files.peek()) this.comparedFiles.value = listed;
      });
    });
  }

  /** Makes `restore` open a file that has been moved at its new path. */
  restoreAs(moved: (id: string) => string): void {
    for (const store of [tabStore, browserStore]) {
      const id = store.read<string>(this.openKey);
      if (id) store.write(this.openKey, moved(id));
    }
  }

  private get openKey(): string {
    return `open:${this.kind}`;
  }

  private restoreCursor(): void {
    const key = `cursor:${this.kind}`;
    this.editor.moveCursor(tabStore.read<number>(key) ?? 0);
    addEventListener("pagehide", () => tabStore.write(key, this.editor.cursor));
  }

  /** Compares the document with its file. If the server does not answer, that waits for the next listing. */
  async refresh(): Promise<void> {
    const before = this.doc.peek();
    if (!before?.path || isReadOnly(before.path)) return;
    const file = await readFile(before.path).catch(() => undefined);
    // After a save, what was read may be older than the document.
    if (file !== undefined && documentOf(before.id)?.version === before.version) noteFile(before.id, file);
  }
}

export const openRoster = new OpenDocument("roster");
export const openRules = new OpenDocument("rules");
export const openDocuments = { roster: openRoster, rules: openRules };

/** The roster and the unsaved rules, as a request has them. It changes only when one of their texts does. */
export const rosterRequest = computed<RosterRequest>(() => ({
  text: openRoster.text.value,
  path: openRoster.path.value,
  drafts: ruleDrafts.value,
}));

export const currentRoster = (): RosterRequest => rosterRequest.peek();
