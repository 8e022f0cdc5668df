// Small things that several parts of the page use.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Editor } from "./editor";
import type { Verdict } from "./replies";
import { dialog, messageOf } from "./shell";

const ICONS = {
  add: "M12 5v14M5 12h14",
  less: "M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  undo: "M9 5 4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  redo: "m15 5 5 5-5 5m5-5H10a5 5 0 0 0 0 10h3",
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

export function IconButton(props: {
  icon: keyof typeof ICONS;
  label: string;
  onClick: () => void;
  disabled?: boolean;
}) {
  const { icon, label, ...rest } = props;
  return (
    <button type="button" class="quiet square" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

export function Stamp({ verdict }: { verdict: Verdict }) {
  return (
    <span class={`stamp ${verdict}`}>
      <Icon name={verdict} />
      {verdict[0]?.toUpperCase() + verdict.slice(1)}
    </span>
  );
}

/** A message, in which the interpreter marks things to type with backticks. */
export function Words({ text }: { text: string }) {
  return <>{text.split(/`([^`]*)`/).map((part, place) => (place % 2 ? <code>{part}</code> : part))}</>;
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

/** A box whose value comes from the roster, but is left alone while it is being typed in. */
export function Entry({ value, onCommit, ...rest }: EntryProps) {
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
    // Closing it before it is taken away hands the keyboard back to where it was.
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
 * Null until the answer comes. One to an earlier question is never given.
 * When `again` changes the same question is put anew, and the old answer stays meanwhile.
 */
export function useAnswer<Reply>(
  ask: (signal: AbortSignal) => Promise<Reply>,
  inputs: unknown[],
  again?: unknown,
): Reply | Error | null {
  const [answer, setAnswer] = useState<Reply | Error | null>(null);
  useLayoutEffect(() => setAnswer(null), inputs);
  useLayoutEffect(() => {
    const asking = new AbortController();
    void ask(asking.signal)
      .catch((error: Error) => error)
      .then((reply) => asking.signal.aborted || setAnswer(reply));
    return () => asking.abort();
  }, [...inputs, again]);
  return answer;
}

export function Trouble({ error }: { error: unknown }) {
  return error ? (
    <p class="trouble" role="alert">
      <Words text={messageOf(error)} />
    </p>
  ) : null;
}

export function Waiting({ children }: { children: ComponentChildren }) {
  return (
    <p class="waiting" role="status">
      <progress /> {children}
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
