// The two texts that are open, a roster and a rulebook file, each in its editor.
import { computed, signal } from "@preact/signals";
import { api, type Roster } from "./api";
import { type Doc, drafts, forget, isUnsaved, keep, noteOpen, ruleDrafts } from "./drafts";
import { Editor, type Kind } from "./editor";
import { isBundled } from "./shell";

export class Slot {
  readonly doc = signal<Doc | null>(null);
  readonly id = computed(() => this.doc.value?.id ?? null);
  readonly path = computed(() => this.doc.value?.path ?? null);
  readonly editor: Editor;
  /** Rises with each change that the interpreter has yet to see. */
  readonly changes = signal(0);
  private openings = 0;

  constructor(private readonly kind: Kind) {
    this.editor = new Editor(kind, (text, judged) => {
      const doc = this.doc.peek();
      if (doc && doc.text !== text) this.set({ ...doc, text });
      if (!judged) this.changes.value++;
    });
  }

  show(doc: Doc | null): void {
    this.openings++;
    this.editor.load(doc?.text ?? "", isBundled(doc?.path ?? ""));
    if (doc) this.set(doc);
    else this.doc.value = null;
    noteOpen(this.kind, doc?.id ?? null);
    this.changes.value++;
  }

  /** A roster that has no file yet. */
  start(text: string, saved: string | null = null): void {
    this.show({ id: `new:${crypto.randomUUID()}`, kind: this.kind, path: null, text, saved, version: null });
  }

  /** Its draft, if it has one. A bundled or a BattleScribe roster opens as a copy. */
  async open(id: string): Promise<void> {
    if (id === this.id.peek()) return;
    const draft = drafts.peek().find((each) => each.id === id);
    if (draft) return this.show(draft);
    const mine = ++this.openings;
    const { text, version } = await api.read({ path: id });
    if (mine !== this.openings) return;
    const isCopy = this.kind === "roster" && (isBundled(id) || version === null);
    if (!isCopy) return this.show({ id, kind: this.kind, path: id, text, saved: text, version });
    this.start(text, text);
    noteOpen(this.kind, id);
  }

  /** Follows the file on disk, unless that would lose something typed. */
  async refresh(): Promise<void> {
    const before = this.doc.peek();
    if (!before?.path || isBundled(before.path)) return;
    const disk = await api.read({ path: before.path }).catch(() => null);
    if (disk && this.doc.peek() === before && (!isUnsaved(before) || disk.text === before.text))
      this.adopt({ ...before, text: disk.text, saved: disk.text, version: disk.version });
  }

  /** Another state of the text that is open. Undo brings the old one back. */
  adopt(doc: Doc, isOurs = true): void {
    // Another tab's draft is kept already, and storing it again could undo what was typed there since.
    if (isOurs) this.set(doc);
    else this.doc.value = doc;
    this.editor.replace(doc.text);
  }

  private set(doc: Doc): void {
    this.doc.value = doc;
    keep(doc);
    if (isUnsaved(doc)) noteOpen(this.kind, doc.id);
  }
}

export const roster = new Slot("roster");
export const rules = new Slot("rules");
export const slots = { roster, rules };

export function currentRoster(): Roster {
  const doc = roster.doc.peek();
  return { text: doc?.text ?? "", path: doc?.path ?? null, drafts: ruleDrafts.peek() };
}

/** `version` is that of the file to replace. What is typed while the save is under way stays a draft. */
export async function write(doc: Doc, path: string, version: string | null): Promise<void> {
  const reply = await api.save(path, doc.text, version);
  const slot = slots[doc.kind];
  const isOpen = slot.id.peek() === doc.id;
  const latest = (isOpen ? slot.doc.peek() : drafts.peek().find((each) => each.id === doc.id)) ?? doc;
  const saved = { ...latest, id: path, path, saved: doc.text, version: reply.version };
  if (path !== doc.id) forget(doc.id);
  if (!isOpen) return keep(saved);
  slot.adopt(saved);
  noteOpen(doc.kind, path);
  if (path !== doc.id) slot.changes.value++;
}
