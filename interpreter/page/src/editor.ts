// A text editor. Its history is the only undo there is: a click's change goes through it too.
import {
  defaultKeymap,
  history,
  historyKeymap,
  isolateHistory,
  redo,
  redoDepth,
  undo,
  undoDepth,
} from "@codemirror/commands";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { signal } from "@preact/signals";
import { highlighting } from "./highlighting";

export type Kind = keyof typeof highlighting;

const LABELS = { roster: "Roster text", rules: "Rules text" };
const fromServer = Annotation.define<boolean>();
const setLit = StateEffect.define<number[]>();
const litLine = Decoration.line({ class: "lit" });
const lit = StateField.define({
  create: () => Decoration.none,
  update(lines, change) {
    const starts = change.effects.find((effect) => effect.is(setLit))?.value as number[] | undefined;
    return starts ? Decoration.set(starts.map((start) => litLine.range(start))) : lines.map(change.changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

export class Editor {
  readonly view = new EditorView();
  readonly canUndo = signal(false);
  readonly canRedo = signal(false);

  /** `changed` is told whether the new text has been judged already. */
  constructor(
    private readonly kind: Kind,
    private readonly changed: (text: string, judged: boolean) => void,
  ) {}

  /** Starts afresh, with no history. */
  load(text: string, readOnly: boolean): void {
    const extensions = [
      lineNumbers(),
      history(),
      // Tab is left to the browser, so that the keyboard can always leave the editor.
      keymap.of([...defaultKeymap, ...historyKeymap]),
      highlighting[this.kind],
      lit,
      EditorView.lineWrapping,
      EditorState.readOnly.of(readOnly),
      EditorView.contentAttributes.of({ "aria-label": LABELS[this.kind] }),
      EditorView.updateListener.of((update) => {
        this.canUndo.value = undoDepth(update.state) > 0;
        this.canRedo.value = redoDepth(update.state) > 0;
        const judged = update.transactions.every((each) => each.annotation(fromServer));
        if (update.docChanged) this.changed(update.state.doc.toString(), judged);
      }),
    ];
    this.view.setState(EditorState.create({ doc: text, extensions }));
    this.canUndo.value = this.canRedo.value = false;
  }

  /** One step to undo. Only the part that differs is replaced, so the cursor stays where it is. */
  replace(text: string, judged = false): void {
    const old = this.view.state.doc.toString();
    if (old === text) return;
    const most = Math.min(old.length, text.length);
    let [from, tail] = [0, 0];
    while (from < most && old[from] === text[from]) from++;
    while (tail < most - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    this.view.dispatch({
      changes: { from, to: old.length - tail, insert: text.slice(from, text.length - tail) },
      annotations: [isolateHistory.of("full"), fromServer.of(judged)],
    });
  }

  undo = () => void undo(this.view);
  redo = () => void redo(this.view);

  line(number: number) {
    const { doc } = this.view.state;
    return doc.line(Math.max(1, Math.min(number, doc.lines)));
  }

  light(lines: [number, number] | null): void {
    const [first, last] = lines ?? [1, 0];
    const starts = Array.from({ length: last - first + 1 }, (_, step) => this.line(first + step).from);
    this.view.dispatch({ effects: setLit.of(starts) });
  }

  /** After the page has been drawn, since the editor may be only now coming into sight. */
  goTo(number: number): void {
    requestAnimationFrame(() => {
      const { from, to } = this.line(number);
      this.light([number, number]);
      this.view.dispatch({
        selection: { anchor: to },
        effects: EditorView.scrollIntoView(from, { y: "center" }),
      });
      this.view.focus();
    });
  }

  mark(diagnostics: Diagnostic[]): void {
    const { length } = this.view.state.doc;
    const inside = diagnostics.filter((each) => each.to <= length);
    this.view.dispatch(setDiagnostics(this.view.state, inside));
  }
}
