// Small components and hooks that several parts of the page share.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Verdict } from "./api/report";
import type { MenuChoice } from "./api/types";
import type { Editor } from "./editor/editor";
import { dialog, messageOf } from "./state/ui";

const ICONS = {
  add: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  undo: "M9 5 4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  redo: "m15 5 5 5-5 5m5-5H10a5 5 0 0 0 0 10h3",
  note: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 11v5M12 8v.1",
  open: "m9 6 6 6-6 6",
  legal: "m5 12 5 5 9-10",
  illegal: "M6 6l12 12M18 6 6 18",
  undecided: "M8.5 9a3.5 3.5 0 1 1 5 3.2c-1 .5-1.5 1-1.5 2.3M12 18.5v.1",
};

export function Icon({ name }: { name: keyof typeof ICONS }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

/** The buttons for which each click of a double click counts. */
const REPEATING: (keyof typeof ICONS)[] = ["add", "minus", "undo", "redo"];

export function IconButton(props: {
  icon: keyof typeof ICONS;
  label: string;
  onClick: () => void;
  disabled?: boolean;
  "aria-expanded"?: boolean;
}) {
  const { icon, label, ...rest } = props;
  return (
    <button
      type="button"
      class="borderless square"
      data-repeats={REPEATING.includes(icon) || undefined}
      aria-label={label}
      title={label}
      {...rest}
    >
      <Icon name={icon} />
    </button>
  );
}

/** A choice of a menu. Where there is no pointer to hover with, a button beside it shows its note. */
export function ChoiceRow({ choice, children }: { choice: MenuChoice; children: ComponentChildren }) {
  const [isShown, setShown] = useState(false);
  return (
    <>
      <div class="choice-row">
        {children}
        {choice.note && (
          <IconButton
            icon="note"
            label={`Note on ${choice.label}`}
            aria-expanded={isShown}
            onClick={() => setShown(!isShown)}
          />
        )}
      </div>
      {isShown && <p class="note">{choice.note}</p>}
    </>
  );
}

export function ChoiceLabel({ choice: { label, swap, price } }: { choice: MenuChoice }) {
  return (
    <>
      <span class="name">
        {label} {swap && <small class="swap">{swap}</small>}
      </span>{" "}
      <span class="price">{price}</span>
    </>
  );
}

export function VerdictBadge({ verdict }: { verdict: Verdict }) {
  return (
    <span class={`verdict-badge ${verdict}`}>
      <Icon name={verdict} />
      {verdict[0]?.toUpperCase() + verdict.slice(1)}
    </span>
  );
}

/** Shows a message from the interpreter, with text between backticks as code. */
export function Message({ text }: { text: string }) {
  return <>{text.split(/`([^`]*)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>;
}

export function Field({ label, children }: { label: string; children: (id: string) => ComponentChildren }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children(id)}
    </div>
  );
}

interface EntryProps {
  value: string;
  onCommit: (value: string) => void;
  id?: string;
  class?: string;
  placeholder?: string;
  disabled?: boolean;
  inputMode?: "numeric" | "decimal";
  "aria-label"?: string;
}

/** An input that follows `value` except while the user types in it, and commits on Enter or blur. */
export function TextInput({ value, onCommit, ...rest }: EntryProps) {
  const box = useRef<HTMLInputElement>(null);
  const typing = useRef(false);
  useLayoutEffect(() => {
    if (box.current && !typing.current) box.current.value = value;
  });
  return (
    <input
      ref={box}
      type="text"
      autocomplete="off"
      onInput={() => (typing.current = true)}
      onBlur={() => (typing.current = false)}
      onChange={(event) => {
        typing.current = false;
        onCommit(event.currentTarget.value.trim());
      }}
      {...rest}
    />
  );
}

export function EditorBox({ editor }: { editor: Editor }) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.append(editor.view.dom), [editor]);
  return <div class="editor" ref={box} />;
}

export const closeDialog = (): void => void (dialog.value = null);

export function Dialog({
  title,
  wide,
  children,
}: {
  title: string;
  wide?: boolean;
  children: ComponentChildren;
}) {
  const box = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const element = box.current;
    element?.showModal();
    // Closing it before it is removed returns the keyboard focus to where it was.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={box} class={wide ? "wide" : ""} aria-labelledby={heading} onCancel={closeDialog}>
      <header>
        <h2 id={heading}>{title}</h2>
        <IconButton icon="close" label="Close" onClick={closeDialog} />
      </header>
      {children}
    </dialog>
  );
}

/**
 * Sends a request whenever `inputs` change, and returns null until the reply to the latest one has come.
 * When `refreshKey` changes the request is repeated, and the old reply stays meanwhile.
 */
export function useReply<Reply>(
  ask: (signal: AbortSignal) => Promise<Reply>,
  inputs: unknown[],
  refreshKey?: unknown,
): Reply | Error | null {
  const [reply, setReply] = useState<Reply | Error | null>(null);
  useLayoutEffect(() => setReply(null), inputs);
  useLayoutEffect(() => {
    const controller = new AbortController();
    void ask(controller.signal)
      .catch((error: Error) => error)
      .then((result) => controller.signal.aborted || setReply(result));
    return () => controller.abort();
  }, [...inputs, refreshKey]);
  return reply;
}

export function ErrorMessage({ error }: { error: unknown }) {
  return error ? (
    <p class="error-message" role="alert">
      <Message text={messageOf(error)} />
    </p>
  ) : null;
}

export function Progress({ percent, children }: { percent?: number | null; children: ComponentChildren }) {
  return (
    <p class="progress" role="status">
      {percent == null ? <progress key="waiting" /> : <progress max={100} value={percent} />} {children}
    </p>
  );
}

export function FileButton(props: {
  label: string;
  many?: boolean;
  folder?: boolean;
  onFiles: (files: File[]) => void;
}) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" onClick={() => input.current?.click()}>
        {props.label}
      </button>
      <input
        ref={input}
        hidden
        type="file"
        multiple={props.many}
        {...(props.folder ? { webkitdirectory: true } : {})}
        onChange={({ currentTarget }) => {
          props.onFiles([...(currentTarget.files ?? [])]);
          currentTarget.value = "";
        }}
      />
    </>
  );
}
