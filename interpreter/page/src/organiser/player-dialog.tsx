// One player of an event: the list beside its findings and questions, the message, and the earlier lists.
import { computed, signal } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api } from "../api/client";
import type { PlayerEdit, PlayerReply, TableReply } from "../api/types";
import { copyText, NOT_COPIED } from "../clipboard";
import {
  closeDialog,
  Dialog,
  ErrorMessage,
  Field,
  FileButton,
  Progress,
  TextInput,
  useReply,
  VerdictBadge,
} from "../components";
import { download, encodeFile } from "../files/folder";
import { remembered } from "../state/storage";
import { dialog } from "../state/ui";
import { changeCount, editPlayer, eventPath, table } from "./event-state";
import { FaultText } from "./event-table";
import { ChoiceField } from "./event-terms";

const PARTS = ["List", "Message", "History", "Player"] as const;
const MAX_FINDINGS = 100;
const MAX_LINES = 2000;

const playerName = signal("");
const isEditing = signal(false);
const editError = signal<unknown>(null);
/** Text that is being typed for a player, by event and player. It survives a reload and a closed dialog. */
const typedLists = remembered<Record<string, { do: "edit" | "replace"; value: string; file: string }>>(
  "typed-lists",
  {},
);
const typedKey = (player: string) => JSON.stringify([eventPath(), player]);
const playerDialog = <PlayerDialog />;

export const isPlayerShown = computed(() => dialog.value === playerDialog);

export function showPlayer(name: string): void {
  playerName.value = name;
  editError.value = null;
  dialog.value = playerDialog;
}

/** Resolves to whether the edit was made. A failure is shown in the dialog, which covers any notice. */
async function edit(made: PlayerEdit): Promise<boolean> {
  isEditing.value = true;
  editError.value = null;
  try {
    const oldName = playerName.peek();
    const name = (await editPlayer(oldName, made)).player ?? "";
    const { [typedKey(oldName)]: typed, ...others } = typedLists.peek();
    if (typed && made.do === "rename") typedLists.value = { ...others, [typedKey(name)]: typed };
    playerName.value = name;
    return true;
  } catch (error) {
    editError.value = error;
    return false;
  } finally {
    isEditing.value = false;
  }
}

export function replaceShownList(file: File): Promise<unknown> {
  return encodeFile(file).then(
    (upload) => edit({ do: "replace", upload }),
    (error) => (editError.value = error),
  );
}

function PlayerDialog() {
  const [part, setPart] = useState<(typeof PARTS)[number]>("List");
  const [name, event] = [playerName.value, table.value instanceof Error ? null : table.value];
  const row = JSON.stringify(event?.rows.find((each) => each.name === name));
  const reply = useReply(
    (signal) => api.eventPlayer({ event: eventPath(), player: name }, signal),
    [name, changeCount.value],
    row,
  );
  // The last reply stays in place, greyed and out of reach, so that the dialog does not jump at each answer.
  const last = useRef<PlayerReply | null>(null);
  if (reply) last.current = reply instanceof Error ? null : reply;
  const [player, isBusy] = [last.current, !reply || isEditing.value];
  const isTyping = part === "List" && typedKey(name) in typedLists.value;
  return (
    <Dialog title={name} wide>
      <div class="event-filters player-parts">
        <div class="format-switcher" role="group" aria-label="Parts">
          {PARTS.map((each) => (
            <button aria-pressed={each === part} onClick={() => setPart(each)}>
              {each}
            </button>
          ))}
        </div>
        {player && (
          <p class="player-verdict" role="status" aria-label="Verdict of this list">
            {isBusy || isTyping ? (
              <span class="verdict-badge">{isBusy ? "Checking…" : "Not checked yet"}</span>
            ) : (
              <>
                <VerdictBadge verdict={player.checked.verdict} /> {player.checked.spent}
              </>
            )}
          </p>
        )}
      </div>
      <ErrorMessage error={editError.value ?? (reply instanceof Error && reply)} />
      {!player && !reply && <Progress>Checking…</Progress>}
      {player && event && (
        <div class="player-part" aria-busy={isBusy} inert={isBusy}>
          {part === "List" && <ListPart player={player} event={event} />}
          {part === "Message" && <MessagePart player={player} />}
          {part === "History" && <HistoryPart player={player} />}
          {part === "Player" && <PlayerPart player={player} event={event} />}
        </div>
      )}
    </Dialog>
  );
}

function ListPart({ player, event }: { player: PlayerReply; event: TableReply }) {
  const { file, text } = player;
  const key = typedKey(player.name);
  const typed = typedLists.value[key];
  function setTyped(value?: typeof typed) {
    const { [key]: _, ...others } = typedLists.peek();
    typedLists.value = value ? { ...others, [key]: value } : others;
  }
  if (typed)
    return (
      <>
        <textarea
          class="list-text"
          aria-label={typed.do === "edit" ? "The list's text" : "The corrected list"}
          placeholder="Paste the corrected list here."
          spellcheck={false}
          autofocus
          value={typed.value}
          onInput={({ currentTarget: { value } }) => setTyped({ ...typed, value })}
        />
        <footer>
          <span class="muted small">The list that it replaces is kept under History.</span>
          <button onClick={() => setTyped()}>Cancel</button>
          <button class="primary" onClick={() => edit(typed).then((isMade) => isMade && setTyped())}>
            Check this list
          </button>
        </footer>
      </>
    );
  return (
    <>
      <div class="list-and-findings">
        <Findings player={player} event={event} />
        {text !== null && <ListLines player={player} text={text} />}
      </div>
      <footer>
        {text !== null && (
          <button onClick={() => setTyped({ do: "edit", value: text, file })}>Edit the text</button>
        )}
        <button onClick={() => setTyped({ do: "replace", value: "", file })}>Paste a corrected list</button>
        <FileButton label="Choose a corrected file…" onFiles={([file]) => file && replaceShownList(file)} />
      </footer>
    </>
  );
}

function ListLines({ player, text }: { player: PlayerReply; text: string }) {
  const lines = text.trimEnd().split("\n");
  const marks = new Map([...player.findings].reverse().map(({ fault }) => [fault.line, fault.severity]));
  const box = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => {
    const first = box.current?.querySelector<HTMLElement>(".error");
    if (box.current && first) box.current.scrollTop = first.offsetTop - box.current.clientHeight / 3;
  }, [text]);
  return (
    <ol class="list-lines" aria-label="The list" tabIndex={0} ref={box}>
      {lines.slice(0, MAX_LINES).map((line, index) => (
        <li class={marks.get(index + 1)}>{line}</li>
      ))}
      {lines.length > MAX_LINES && <li class="muted">And {lines.length - MAX_LINES} more lines.</li>}
    </ol>
  );
}

function Findings({ player, event }: { player: PlayerReply; event: TableReply }) {
  const { findings, file, likely_books, book, checked } = player;
  const chooseBook = (value: string) => edit({ do: "book", value });
  const likely = event.books.filter(({ name }) => likely_books?.includes(name));
  return (
    <section aria-label="Findings of this list">
      <ul class="findings">
        {findings.slice(0, MAX_FINDINGS).map(({ fault, answers }) => (
          <li class={`finding ${fault.severity}`}>
            <p>
              <FaultText fault={fault} />
            </p>
            {fault.line && (
              <p class="small">
                <span class="muted">Line {fault.line}:</span> <code>{fault.quote}</code>
              </p>
            )}
            <div class="buttons">
              {answers.map(({ index, label, change }) => (
                <button onClick={() => edit({ do: "answer", file, answer: index, value: change })}>
                  {label}
                </button>
              ))}
              {likely.map(({ name, title }) => (
                <button onClick={() => chooseBook(name)}>{title}</button>
              ))}
            </div>
          </li>
        ))}
      </ul>
      {findings.length > MAX_FINDINGS && <p class="muted">And {findings.length - MAX_FINDINGS} more.</p>}
      {!findings.length && <p class="no-findings">Every rule is kept.</p>}
      {(event.books.length > 1 || book || likely_books) && (
        <ChoiceField
          label="Book for this list"
          none={book ? "As the list says" : checked.book || "Choose…"}
          value={book}
          choices={event.books}
          onChoose={chooseBook}
        />
      )}
    </section>
  );
}

function MessagePart({ player: { name, message } }: { player: PlayerReply }) {
  const [copied, setCopied] = useState("");
  const copy = () =>
    copyText(message).then(
      () => setCopied(message),
      () => (editError.value = NOT_COPIED),
    );
  return (
    <>
      <pre aria-label="The message" tabIndex={0}>
        {message}
      </pre>
      <footer>
        <span role="status">{copied === message && "Copied."}</span>
        <button onClick={() => download(`Message for ${name}.txt`, message)}>Download</button>
        <button class="primary" onClick={copy}>
          Copy
        </button>
      </footer>
    </>
  );
}

function HistoryPart({ player: { history, file } }: { player: PlayerReply }) {
  return (
    <ul class="history" aria-label="History">
      {history.map((version) => (
        <li key={version.file}>
          <details>
            <summary>
              {version.change ||
                (version.sent_as
                  ? `Sent as ${version.sent_as}`
                  : version.added
                    ? "Pasted"
                    : version.file)}{" "}
              <small>{version.added}</small>
            </summary>
            <pre>{version.text}</pre>
          </details>
          {version.file === file ? (
            <b class="small">This one counts</b>
          ) : (
            <button onClick={() => edit({ do: "revert", file, value: version.file })}>Go back to this</button>
          )}
        </li>
      ))}
    </ul>
  );
}

function PlayerPart({ player, event }: { player: PlayerReply; event: TableReply }) {
  const [owner, setOwner] = useState("");
  const others = event.rows.filter(({ name }) => name !== player.name);
  return (
    <>
      <Field label="Player's name">
        {(id) => (
          <TextInput id={id} value={player.name} onCommit={(value) => edit({ do: "rename", value })} />
        )}
      </Field>
      {others.length > 0 && (
        <div class="fields">
          <ChoiceField
            label="This is a corrected list from"
            none="Choose a player…"
            value={owner}
            choices={others.map(({ name }) => ({ name, title: name }))}
            onChoose={setOwner}
          />
          <button
            disabled={!owner}
            onClick={() => edit({ do: "merge", value: owner }).then(() => setOwner(""))}
          >
            Replace their list
          </button>
        </div>
      )}
      <footer>
        <span class="muted small">A removed player's lists are kept, and the row can be put back.</span>
        <button onClick={() => edit({ do: "remove" }).then((isMade) => isMade && closeDialog())}>
          Remove from the event
        </button>
      </footer>
    </>
  );
}
