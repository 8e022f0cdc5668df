// What can be added to the army, or to the force that is open.
import { useLayoutEffect, useState } from "preact/hooks";
import { army, built, edit, everyRow, openRow, sameWay } from "./building";
import { Field, Icon } from "./parts";
import type { Choice, Group } from "./replies";
import { pane } from "./shell";

// An imported book can offer thousands, and drawing them all would slow every click.
const SHOWN_AT_FIRST = 40;

const plain = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").replace(/’/g, "'").toLowerCase();

export function searched(groups: Group[], query: string): Group[] {
  const words = plain(query).split(/\s+/).filter(Boolean);
  if (!words.length) return groups;
  const fits = (group: Group, choice: Choice) =>
    words.every((word) => plain(`${choice.label} ${group.title}`).includes(word)) ||
    choice.taken?.some((each) => searched(each.options, query).length);
  return groups
    .map((group) => ({ ...group, choices: group.choices.filter((choice) => fits(group, choice)) }))
    .filter((group) => group.choices.length);
}

export function Catalogue() {
  const [query, setQuery] = useState("");
  const at = army.value?.catalogue.at ?? [];
  useLayoutEffect(() => setQuery(""), [at.join()]);
  if (!army.value) return <section class="catalogue" aria-label="Add units" />;
  const forces = everyRow(army.value.rows).filter((row) => row.rows);
  const groups = searched(army.value.catalogue.groups, query);
  const found = query.trim() ? groups.flatMap((group) => group.choices) : [];
  // Enter on “samurai” means the Samurai, though the Samurai Hero is listed first.
  const meant = found.find((choice) => plain(choice.label) === plain(query.trim())) ?? found[0];
  const add = (choice: Choice) => {
    edit({ do: "take", at, name: choice.name });
    pane.value = "main";
  };
  return (
    <section class="catalogue" aria-label="Add units" inert={!built.value?.army}>
      <div class="finder">
        {forces.length > 0 && (
          <Field label="Add to">
            {(id) => (
              <select
                id={id}
                value={forces.findIndex((force) => sameWay(force.at, at))}
                onChange={(event) => openRow(forces[Number(event.currentTarget.value)]?.at ?? [])}
              >
                <option value={-1}>The army</option>
                {forces.map((force, place) => (
                  <option value={place}>{force.name}</option>
                ))}
              </select>
            )}
          </Field>
        )}
        <input
          type="search"
          aria-label="Search units"
          placeholder="Search units"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && meant && add(meant)}
        />
      </div>
      {groups.map((group) => (
        <Shelf key={group.title} group={group} meant={meant} add={add} />
      ))}
      {!query && !at.length && army.value.takes === "force" && (
        <p class="soft">Add a force first. Its units are then listed here.</p>
      )}
      {!groups.length && (
        <p class="soft">{query ? `Nothing here is called “${query}”.` : "There is nothing to add here."}</p>
      )}
    </section>
  );
}

function Shelf({ group, meant, add }: { group: Group; meant?: Choice; add: (choice: Choice) => void }) {
  const [whole, setWhole] = useState(false);
  const shown = whole ? group.choices : group.choices.slice(0, SHOWN_AT_FIRST);
  return (
    <>
      <h3>{group.title}</h3>
      <ul>
        {shown.map((choice) => (
          <li key={choice.name}>
            <button
              class={`ware ${choice === meant ? "meant" : ""}`}
              title={choice.note}
              onClick={() => add(choice)}
            >
              <Icon name="add" />
              <span class="unseen">Add </span>
              <span class="name">{choice.label}</span> <span class="price">{choice.price}</span>
            </button>
          </li>
        ))}
      </ul>
      {shown.length < group.choices.length && (
        <button class="link" onClick={() => setWhole(true)}>
          Show all {group.choices.length}
        </button>
      )}
    </>
  );
}
