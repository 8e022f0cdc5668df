// The details of the open unit: its profile, its notes and its options, which can have options of their own.
import { createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import type { PickPath } from "../api/client";
import type { MenuChoice, MenuGroup, OpenUnit, TakenOption } from "../api/types";
import { ChoiceLabel, ChoiceRow, IconButton, TextInput } from "../components";
import { allRows, queueEdit, samePath, shownArmy } from "../state/roster-sync";
import { filterGroups } from "./catalogue";

// A unit with more options than this gets a search box.
const MAX_WITHOUT_SEARCH = 50;
// In such a unit, a group longer than this at first shows only what is ticked.
const MAX_EXPANDED_CHOICES = 6;
// Notes with more characters than this are collapsed.
const MAX_EXPANDED_NOTES = 240;

const allChoices = (groups: MenuGroup[]): MenuChoice[] =>
  groups
    .flatMap((group) => group.choices)
    .flatMap((choice) => [choice, ...(choice.taken ?? []).flatMap((each) => allChoices(each.options))]);

const allTaken = (groups: MenuGroup[]): TakenOption[] =>
  allChoices(groups).flatMap((choice) => choice.taken ?? []);

const SearchContext = createContext({ query: "", hasSearch: false });

/** A number with buttons for one fewer and one more. */
export function Stepper({
  at,
  name,
  count,
  label,
}: {
  at: PickPath;
  name: string;
  count: number;
  label: string;
}) {
  const latestCount = () => {
    const { rows = [], open = null } = shownArmy.peek() ?? {};
    return (
      [...allRows(rows), ...allTaken(open?.options ?? [])].find((each) => samePath(each.at, at))?.count ??
      count
    );
  };
  const step = (by: number) =>
    queueEdit(() => ({ do: "count", at, name, count: Math.max(1, latestCount() + by) }));
  return (
    <span class="stepper">
      <IconButton icon="minus" label={`Fewer ${name}`} onClick={() => step(-1)} />
      <TextInput
        aria-label={label}
        inputMode="numeric"
        value={String(count)}
        onCommit={(typed) =>
          queueEdit({ do: "count", at, name, count: /^\d{1,9}$/.test(typed) ? Number(typed) : 0 })
        }
      />
      <IconButton icon="add" label={`More ${name}`} onClick={() => step(1)} />
    </span>
  );
}

export function UnitDetails({ at, open }: { at: PickPath; open: OpenUnit }) {
  const [query, setQuery] = useState("");
  const notes = open.notes.map((note) => <p class="note">{note}</p>);
  const count = allChoices(open.options).length;
  return (
    <div class="unit-details">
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
      {open.notes.join().length > MAX_EXPANDED_NOTES ? (
        <details>
          <summary class="muted small">Notes ({notes.length})</summary>
          {notes}
        </details>
      ) : (
        notes
      )}
      {(count > MAX_WITHOUT_SEARCH || query) && (
        <input
          type="search"
          aria-label="Search options"
          placeholder="Search options"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      )}
      <SearchContext.Provider value={{ query, hasSearch: count > MAX_WITHOUT_SEARCH }}>
        <OptionGroups at={at} groups={open.options} />
      </SearchContext.Provider>
      {count === 0 && <p class="muted">It has no options.</p>}
    </div>
  );
}

function OptionGroups({ at, groups }: { at: PickPath; groups: MenuGroup[] }) {
  return (
    <>
      {filterGroups(groups, useContext(SearchContext).query).map((group) => (
        <OptionGroup key={`${group.title} ${group.bound} ${group.choices[0]?.name}`} at={at} group={group} />
      ))}
    </>
  );
}

function OptionGroup({ at, group }: { at: PickPath; group: MenuGroup }) {
  const isLong = useContext(SearchContext).hasSearch && group.choices.length > MAX_EXPANDED_CHOICES;
  const [showAll, setShowAll] = useState(false);
  const shown = showAll || !isLong ? group.choices : group.choices.filter((choice) => choice.taken?.length);
  const isIncluded = ({ price, taken }: MenuChoice) =>
    price === "included" && (taken ?? []).every((each) => !each.count && !each.options.length);
  if (group.choices.every(isIncluded))
    return <p class="muted small">Comes with {group.choices.map((choice) => choice.label).join(", ")}.</p>;
  const rest = group.choices.filter((choice) => !shown.includes(choice));
  return (
    <fieldset>
      <legend>
        {group.title && <b>{group.title}</b>} <span>{group.bound}</span>
      </legend>
      <div class="choices">
        {shown.map((choice) => (
          <OptionCheckbox key={choice.name} at={at} choice={choice} />
        ))}
      </div>
      {isLong && (
        <button class="link more" aria-expanded={showAll} onClick={() => setShowAll(!showAll)}>
          {showAll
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

function OptionCheckbox({ at, choice }: { at: PickPath; choice: MenuChoice }) {
  const { name, label, price, note } = choice;
  const taken = choice.taken ?? [];
  const [only] = taken.length === 1 ? taken : [];
  const nested = taken.length > 1 || Boolean(only?.options.length);
  const isIncluded = taken.length > 0 && (price === "included" || !taken.some((each) => each.written));
  return (
    <div class={`choice ${nested ? "nested" : ""} ${taken.length ? "taken" : ""}`}>
      <ChoiceRow choice={choice}>
        <div class="checkbox-row">
          <label title={note}>
            <input
              type="checkbox"
              checked={taken.length > 0}
              disabled={isIncluded}
              onChange={(event) => queueEdit({ do: event.currentTarget.checked ? "take" : "drop", at, name })}
            />
            <ChoiceLabel choice={choice} />
          </label>
          {only?.count && <Stepper {...only} count={only.count} label={`Number of ${label}`} />}
        </div>
      </ChoiceRow>
      {nested &&
        taken.map((each, index) => (
          <div class="nested-options" role="group" aria-label={`Options of ${label}`}>
            {!only && (
              <div class="checkbox-row">
                <b class="name">
                  {label} ({index + 1})
                </b>
                {each.count && <Stepper {...each} count={each.count} label={`Number of ${label}`} />}
                {each.written && (
                  <IconButton
                    icon="close"
                    label={`Remove ${label}`}
                    onClick={() => queueEdit({ do: "remove", at: each.at, name: each.name })}
                  />
                )}
              </div>
            )}
            <OptionGroups at={each.at} groups={each.options} />
          </div>
        ))}
      {nested && taken.some((each) => each.count && each.written && each.options.length) && (
        <button class="link" onClick={() => queueEdit({ do: "take", at, name })}>
          Add another {label}, with other options
        </button>
      )}
    </div>
  );
}
