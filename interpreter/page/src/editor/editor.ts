// The CodeMirror text editor. Changes made by clicks also go through it, so its history is the page's Undo.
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
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { signal } from "@preact/signals";
import { highlighting } from "./highlighting";

export type DocumentKind = keyof typeof highlighting;

const LABELS = { roster: "Roster text", rules: "Rules text" };
const setHighlight = StateEffect.define<number[]>();
const lineHighlight = Decoration.line({ class: "highlighted" });
const highlightedLines = StateField.define({
  create: () => Decoration.none,
  update(lines, change) {
    const starts = change.effects.find((effect) => effect.is(setHighlight))?.value as number[] | undefined;
    return starts
      ? Decoration.set(starts.map((start) => lineHighlight.range(start)))
      : lines.map(change.changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

export class Editor {
  readonly view = new EditorView();
  readonly canUndo = signal(false);
  readonly canRedo = signal(false);

  constructor(
    private readonly kind: DocumentKind,
    private readonly onChange: (text: string) => void,
  ) {}

  /** Shows another document, and clears the undo history. */
  load(text: string, readOnly: boolean): void {
    const extensions = [
      lineNumbers(),
      history(),
      // Tab is left to the browser, so that the keyboard can always leave the editor.
      keymap.of([...defaultKeymap, ...historyKeymap]),
      highlighting[this.kind],
      highlightedLines,
      EditorView.lineWrapping,
      EditorState.readOnly.of(readOnly),
      EditorView.contentAttributes.of({ "aria-label": LABELS[this.kind] }),
      EditorView.updateListener.of((update) => {
        this.canUndo.value = undoDepth(update.state) > 0;
        this.canRedo.value = redoDepth(update.state) > 0;
        if (update.docChanged) this.onChange(update.state.doc.toString());
      }),
    ];
    this.view.setState(EditorState.create({ doc: text, extensions }));
    this.canUndo.value = this.canRedo.value = false;
  }

  /** Replaces the text as one undo step. Only the part that differs changes, so the cursor stays put. */
  replace(given: string): void {
    const text = this.view.state.toText(given).toString();
    const old = this.view.state.doc.toString();
    if (old === text) return;
    const shorter = Math.min(old.length, text.length);
    let [from, tail] = [0, 0];
    while (from < shorter && old[from] === text[from]) from++;
    while (tail < shorter - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    this.view.dispatch({
      changes: { from, to: old.length - tail, insert: text.slice(from, text.length - tail) },
      annotations: isolateHistory.of("full"),
    });
  }

  undo = () => void undo(this.view);
  redo = () => void redo(this.view);

  get cursor(): number {
    return this.view.state.selection.main.head;
  }

  moveCursor(position: number): void {
    const anchor = Math.min(position, this.view.state.doc.length);
    this.view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: "center" }),
    });
  }

  line(number: number) {
    const { doc } = this.view.state;
    return doc.line(Math.max(1, Math.min(number, doc.lines)));
  }

  highlightLines(lines: [number, number] | null): void {
    const [first, last] = lines ?? [1, 0];
    const starts = Array.from({ length: last - first + 1 }, (_, step) => this.line(first + step).from);
    this.view.dispatch({ effects: setHighlight.of(starts) });
  }

  /** Scrolls to a line. It waits for the next frame, because the editor may still be hidden. */
  goTo(number: number): void {
    requestAnimationFrame(() => {
      const { from, to } = this.line(number);
      this.highlightLines([number, number]);
      this.view.dispatch({
        selection: { anchor: to },
        effects: EditorView.scrollIntoView(from, { y: "center" }),
      });
      this.view.focus();
    });
  }

  showDiagnostics(diagnostics: Diagnostic[]): void {
    const { length } = this.view.state.doc;
    const inside = diagnostics.filter((each) => each.to <= length);
    this.view.dispatch(setDiagnostics(this.view.state, inside));
  }
}
