// The searchable list of units and forces that can be added to the army, or to the force that is open.
import { useLayoutEffect, useState } from "preact/hooks";
import type { MenuChoice, MenuGroup } from "../api/types";
import { ChoiceLabel, ChoiceRow, Field, Icon } from "../components";
import { allRows, latestBuild, openRow, queueEdit, samePath, shownArmy } from "../state/roster-sync";
import { pane } from "../state/ui";

// An imported book can offer thousands of choices, and drawing them all would slow every click.
const SHOWN_AT_FIRST = 40;

/** Searches ignore case, accents and the style of apostrophe. */
const normalise = (text: string) =>
  text.normalize("NFD").replace(/\p{M}/gu, "").replace(/’/g, "'").toLowerCase();

export function filterGroups(groups: MenuGroup[], query: string): MenuGroup[] {
  const words = normalise(query).split(/\s+/).filter(Boolean);
  if (!words.length) return groups;
  const matches = (group: MenuGroup, choice: MenuChoice) =>
    words.every((word) => normalise(`${choice.label} ${group.title}`).includes(word)) ||
    choice.taken?.some((each) => filterGroups(each.options, query).length);
  return groups
    .map((group) => ({ ...group, choices: group.choices.filter((choice) => matches(group, choice)) }))
    .filter((group) => group.choices.length);
}

export function Catalogue() {
  const [query, setQuery] = useState("");
  const at = shownArmy.value?.catalogue.at ?? [];
  useLayoutEffect(() => setQuery(""), [at.join()]);
  if (!shownArmy.value) return <section class="catalogue" aria-label="Add units" />;
  const forces = allRows(shownArmy.value.rows).filter((row) => row.rows);
  const groups = filterGroups(shownArmy.value.catalogue.groups, query);
  const found = query.trim() ? groups.flatMap((group) => group.choices) : [];
  // Enter on “samurai” means the Samurai, though the Samurai Hero is listed first.
  const bestMatch = found.find((choice) => normalise(choice.label) === normalise(query.trim())) ?? found[0];
  const add = (choice: MenuChoice) => {
    queueEdit({ do: "take", at, name: choice.name });
    pane.value = "main";
  };
  return (
    <section class="catalogue" aria-label="Add units" inert={!latestBuild.value?.army}>
      <div class="catalogue-search">
        {forces.length > 0 && (
          <Field label="Add to">
            {(id) => (
              <select
                id={id}
                value={forces.findIndex((force) => samePath(force.at, at))}
                onChange={(event) => openRow(forces[Number(event.currentTarget.value)]?.at ?? [])}
              >
                <option value={-1}>The army</option>
                {forces.map((force, index) => (
                  <option value={index}>{force.name}</option>
                ))}
              </select>
            )}
          </Field>
        )}
        {!forces.length && at.length > 0 && (
          <button class="link" onClick={() => openRow([])}>
            Start with another kind of force
          </button>
        )}
        <input
          type="search"
          aria-label="Search units"
          placeholder="Search units"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && bestMatch && add(bestMatch)}
        />
      </div>
      {groups.map((group) => (
        <CatalogueGroup key={group.title} group={group} bestMatch={bestMatch} add={add} />
      ))}
      {!query && !at.length && !forces.length && shownArmy.value.takes === "force" && (
        <p class="muted">Choose a force. Its units are then listed here.</p>
      )}
      {!groups.length && (
        <p class="muted">{query ? `Nothing here is called “${query}”.` : "There is nothing to add here."}</p>
      )}
    </section>
  );
}

function CatalogueGroup({
  group,
  bestMatch,
  add,
}: {
  group: MenuGroup;
  bestMatch?: MenuChoice;
  add: (choice: MenuChoice) => void;
}) {
  const [showAll, setShowAll] = useState(false);
  const shown = showAll ? group.choices : group.choices.slice(0, SHOWN_AT_FIRST);
  return (
    <>
      <h3>{group.title}</h3>
      <ul>
        {shown.map((choice) => (
          <li key={choice.name}>
            <ChoiceRow choice={choice}>
              <button
                class={`list-button ${choice === bestMatch ? "best-match" : ""}`}
                title={choice.note}
                onClick={() => add(choice)}
              >
                <Icon name="add" />
                <span class="visually-hidden">Add </span>
                <ChoiceLabel choice={choice} />
              </button>
            </ChoiceRow>
          </li>
        ))}
      </ul>
      {shown.length < group.choices.length && (
        <button class="link" onClick={() => setShowAll(true)}>
          Show all {group.choices.length}
        </button>
      )}
    </>
  );
}
