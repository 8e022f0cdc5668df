// Starting or choosing an event, and the fields for its name, game, pack and limit.
import { useState } from "preact/hooks";
import { api } from "../api/client";
import { site } from "../api/site";
import { areRulesFixed, fixedTerms } from "../api/site";
import type { EventsReply, EventTermsRequest, EventChoice, TableReply } from "../api/types";
import { FixedTermsLine } from "../army/fixed-terms";
import { ErrorMessage, Field, TextInput, useReply } from "../components";
import { clubPacks } from "../files/club-pack";
import { files } from "../files/folder";
import { GamesDialog } from "../files/games";
import { dialog, notifyError } from "../state/ui";
import { change, enterFiles, openEvent, waitingFiles } from "./event-state";

type Terms = Pick<TableReply, "name" | "game" | "pack" | "points">;

function useChoices(event: string | null): EventsReply | Error | null {
  return useReply((signal) => api.events({ event }, signal), [event], files.value);
}

/** These are known before Python has started. They are named from a new event's folder. */
const clubPackChoices = (): EventChoice[] =>
  clubPacks().map(({ path, title }) => ({ name: `../${path.replace(/\.orbat$/, "")}`, title, group: "" }));

/** A value that is none of the `choices`, such as one typed into the event's file, is shown all the same. */
export function ChoiceField(props: {
  label: string;
  value: string;
  none: string;
  choices: EventChoice[];
  onChoose: (name: string) => void;
}) {
  const { label, value, none, choices, onChoose } = props;
  const optionsOf = (group: string) => {
    const members = choices.filter((each) => (each.group ?? "") === group);
    return members.map(({ name, title }) => (
      <option key={name} value={name}>
        {members.filter((each) => each.title === title).length > 1 ? `${title} (${name})` : title}
      </option>
    ));
  };
  return (
    <Field label={label}>
      {(id) => (
        <select id={id} value={value} onChange={(event) => onChoose(event.currentTarget.value)}>
          <option value="">{none}</option>
          {value && !choices.some((each) => each.name === value) && <option value={value}>{value}</option>}
          {[...new Set(choices.map((each) => each.group ?? ""))].map((group) =>
            group ? <optgroup label={group}>{optionsOf(group)}</optgroup> : optionsOf(group),
          )}
        </select>
      )}
    </Field>
  );
}

function TermsFields(props: {
  terms: Terms;
  choices: EventsReply | Error | null;
  onChange: (changed: Partial<Terms>) => void;
}) {
  const { terms, onChange } = props;
  const choices = props.choices instanceof Error ? null : props.choices;
  return (
    <>
      <Field label="Event name">
        {(id) => <TextInput id={id} value={terms.name} onCommit={(name) => onChange({ name })} />}
      </Field>
      <FixedTermsLine />
      {!areRulesFixed && (
        <>
          <ChoiceField
            label="Game"
            none={terms.pack ? "Whatever the pack covers" : "As each list says"}
            value={terms.game}
            choices={choices?.games ?? []}
            onChoose={(game) => onChange({ game })}
          />
          <ChoiceField
            label="Pack"
            none="No house rules"
            value={terms.pack}
            choices={choices?.packs ?? clubPackChoices()}
            onChoose={(pack) => onChange({ pack })}
          />
        </>
      )}
      {!fixedTerms?.points && (
        <Field label="Points">
          {(id) => (
            <TextInput
              id={id}
              class="number-input"
              inputMode="decimal"
              value={terms.points}
              onCommit={(points) => onChange({ points })}
            />
          )}
        </Field>
      )}
    </>
  );
}

export function EventTerms({ path, event }: { path: string; event: TableReply }) {
  const choices = useChoices(path);
  // What was just chosen is shown until the next table comes, so that a field does not jump back meanwhile.
  const [chosen, setChosen] = useState<{ over: TableReply; terms: EventTermsRequest } | null>(null);
  const pending = chosen?.over === event ? chosen.terms : {};
  const shown = { ...event, ...pending } as TableReply;
  function set(terms: EventTermsRequest) {
    setChosen({ over: event, terms: { ...pending, ...terms } });
    change((event) => api.eventTerms({ event, ...terms })).catch((error) => {
      setChosen(null);
      notifyError(error);
    });
  }
  return (
    <div class="fields event-terms">
      <TermsFields terms={shown} choices={choices} onChange={set} />
      {(event.books.length > 1 || shown.book) && (
        <ChoiceField
          label="Book for lists that name none"
          none="Ask me"
          value={shown.book}
          choices={event.books}
          onChoose={(book) => set({ book })}
        />
      )}
    </div>
  );
}

export function GamesButton() {
  if (areRulesFixed) return null;
  return (
    <button type="button" onClick={() => (dialog.value = <GamesDialog />)}>
      {site ? "Add a game…" : "Get or update a game…"}
    </button>
  );
}

function openWithWaitingFiles(path: string): void {
  const waiting = waitingFiles.peek();
  waitingFiles.value = [];
  openEvent(path);
  if (waiting.length) void enterFiles(waiting);
}

/** In a site, an event starts with the club's only pack, as an army does. */
function usualPack(): string {
  const [only, ...others] = clubPackChoices();
  return only && !others.length ? only.name : "";
}

export function StartEvent() {
  const choices = useChoices(null);
  const [terms, setTerms] = useState<Terms>({ name: "", game: "", pack: usualPack(), points: "" });
  const [outcome, setOutcome] = useState<"starting" | Error | null>(null);
  const events = choices instanceof Error ? [] : (choices?.events ?? []);
  const waiting = waitingFiles.value.length;
  function start(submit: Event) {
    submit.preventDefault();
    if (outcome === "starting") return;
    setOutcome("starting");
    api.eventTerms(terms).then((reply) => openWithWaitingFiles(reply.event), setOutcome);
  }
  return (
    <>
      <h2>Run an event</h2>
      <p class="muted">
        Collect the players' lists, check them all under the same rules, and send each player the result.
      </p>
      {waiting > 0 && (
        <p class="caution" role="status">
          {waiting === 1 ? "1 file is" : `${waiting} files are`} ready, and will go into the event that you
          start or open.
        </p>
      )}
      <form class="event-card" aria-label="A new event" onSubmit={start}>
        <h3>A new event</h3>
        <div class="fields event-terms">
          <TermsFields
            terms={terms}
            choices={choices}
            onChange={(changed) => setTerms((old) => ({ ...old, ...changed }))}
          />
        </div>
        <ErrorMessage error={[outcome, choices].find((each) => each instanceof Error)} />
        <div class="buttons">
          <button class="primary">Start the event</button>
          <GamesButton />
        </div>
      </form>
      {events.length > 0 && (
        <section class="event-card" aria-label="Your events">
          <h3>Your events</h3>
          <div class="buttons">
            {events.map(({ name, title }) => (
              <button onClick={() => openWithWaitingFiles(name)}>
                {title} <small>{name}</small>
              </button>
            ))}
          </div>
        </section>
      )}
    </>
  );
}
