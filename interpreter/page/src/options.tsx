// The options of the unit that is open, and those of whatever it has taken.
import { createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import { army, edit, everyRow, sameWay } from "./building";
import { searched } from "./catalogue";
import { Entry, IconButton } from "./parts";
import type { Army, Choice, Group, Taken, Way } from "./replies";

// Where a unit has so many options that they are searched, a longer list shows only what is ticked.
const LONGEST_OPEN = 6;
const LONGEST_NOTES = 240;
const MOST_UNSEARCHED = 50;

const everyChoice = (groups: Group[]): Choice[] =>
  groups
    .flatMap((group) => group.choices)
    .flatMap((choice) => [choice, ...(choice.taken ?? []).flatMap((each) => everyChoice(each.options))]);

const everyTaken = (groups: Group[]): Taken[] => everyChoice(groups).flatMap((choice) => choice.taken ?? []);

const Search = createContext({ query: "", crowded: false });

export function Stepper({ at, name, count, label }: { at: Way; name: string; count: number; label: string }) {
  const latest = () => {
    const { rows = [], open = null } = army.peek() ?? {};
    return (
      [...everyRow(rows), ...everyTaken(open?.options ?? [])].find((each) => sameWay(each.at, at))?.count ??
      count
    );
  };
  const step = (by: number) => edit(() => ({ do: "count", at, name, count: Math.max(1, latest() + by) }));
  return (
    <span class="stepper">
      <IconButton icon="less" label={`Fewer ${name}`} onClick={() => step(-1)} />
      <Entry
        aria-label={label}
        inputMode="numeric"
        value={String(count)}
        onCommit={(typed) =>
          edit({ do: "count", at, name, count: /^\d{1,9}$/.test(typed) ? Number(typed) : 0 })
        }
      />
      <IconButton icon="add" label={`More ${name}`} onClick={() => step(1)} />
    </span>
  );
}

export function Opened({ at, open }: { at: Way; open: NonNullable<Army["open"]> }) {
  const [query, setQuery] = useState("");
  const notes = open.notes.map((note) => <p class="note">{note}</p>);
  const count = everyChoice(open.options).length;
  return (
    <div class="opened">
      {open.profile.length > 0 && (
        <dl class="profile">
          {open.profile.map(([stat, value]) => (
            <div>
              <dt>{stat}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
      {open.notes.join().length > LONGEST_NOTES ? (
        <details>
          <summary class="soft small">Notes ({notes.length})</summary>
          {notes}
        </details>
      ) : (
        notes
      )}
      {(count > MOST_UNSEARCHED || query) && (
        <input
          type="search"
          aria-label="Search options"
          placeholder="Search options"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      )}
      <Search.Provider value={{ query, crowded: count > MOST_UNSEARCHED }}>
        <Groups at={at} groups={open.options} />
      </Search.Provider>
      {count === 0 && <p class="soft">It has no options.</p>}
    </div>
  );
}

function Groups({ at, groups }: { at: Way; groups: Group[] }) {
  return (
    <>
      {searched(groups, useContext(Search).query).map((group) => (
        <Offer key={`${group.title} ${group.bound} ${group.choices[0]?.name}`} at={at} group={group} />
      ))}
    </>
  );
}

function Offer({ at, group }: { at: Way; group: Group }) {
  const isLong = useContext(Search).crowded && group.choices.length > LONGEST_OPEN;
  const [whole, setWhole] = useState(false);
  const shown = whole || !isLong ? group.choices : group.choices.filter((choice) => choice.taken?.length);
  const isGiven = ({ price, taken = [] }: Choice) =>
    price === "included" && taken.every((each) => !each.count && !each.options.length);
  if (group.choices.every(isGiven))
    return <p class="soft small">Comes with {group.choices.map((choice) => choice.label).join(", ")}.</p>;
  const rest = group.choices.filter((choice) => !shown.includes(choice));
  return (
    <fieldset>
      <legend>
        {group.title && <b>{group.title}</b>} <span>{group.bound}</span>
      </legend>
      <div class="choices">
        {shown.map((choice) => (
          <Tick key={choice.name} at={at} choice={choice} />
        ))}
      </div>
      {isLong && (
        <button class="link more" aria-expanded={whole} onClick={() => setWhole(!whole)}>
          {whole
            ? "Show fewer"
            : `Show all ${group.choices.length}: ${rest
                .slice(0, 3)
                .map((each) => each.label)
                .join(", ")}…`}
        </button>
      )}
    </fieldset>
  );
}

function Tick({ at, choice }: { at: Way; choice: Choice }) {
  const { name, label, price, note, taken = [] } = choice;
  const [only] = taken.length === 1 ? taken : [];
  const nested = taken.length > 1 || Boolean(only?.options.length);
  const given = taken.length > 0 && (price === "included" || !taken.some((each) => each.written));
  return (
    <div class={`choice ${nested ? "nested" : ""} ${taken.length ? "taken" : ""}`}>
      <div class="tick">
        <label title={note}>
          <input
            type="checkbox"
            checked={taken.length > 0}
            disabled={given}
            onChange={(event) => edit({ do: event.currentTarget.checked ? "take" : "drop", at, name })}
          />
          <span class="name">{label}</span> <span class="price">{price}</span>
        </label>
        {only?.count && <Stepper {...only} count={only.count} label={`Number of ${label}`} />}
      </div>
      {nested &&
        taken.map((each, place) => (
          <div class="inside" role="group" aria-label={`Options of ${label}`}>
            {!only && (
              <div class="tick">
                <b class="name">
                  {label} ({place + 1})
                </b>
                {each.count && <Stepper {...each} count={each.count} label={`Number of ${label}`} />}
                {each.written && (
                  <IconButton
                    icon="close"
                    label={`Remove ${label}`}
                    onClick={() => edit({ do: "remove", at: each.at, name: each.name })}
                  />
                )}
              </div>
            )}
            <Groups at={each.at} groups={each.options} />
          </div>
        ))}
      {nested && taken.some((each) => each.count && each.written && each.options.length) && (
        <button class="link" onClick={() => edit({ do: "take", at, name })}>
          Add another {label}, with other options
        </button>
      )}
    </div>
  );
}
