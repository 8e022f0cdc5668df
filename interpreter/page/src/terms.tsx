// The roster's header as a form: its name, book, house rules, size and settings.
import { BookOptions, booksFrom, sameBook } from "./books";
import { army, built, edit, setHeader } from "./building";
import { roster } from "./desk";
import { Entry, Field, IconButton } from "./parts";
import type { Built, Setting } from "./replies";
import { folderOf } from "./shell";

export function changeHouseRules(change: (names: string[]) => string[]): void {
  edit(() => ({
    do: "header",
    name: "House rules",
    value: change(built.peek()?.header.variants ?? []).join(", "),
  }));
}

export function Terms({ header }: { header: Built["header"] }) {
  const home = folderOf(roster.path.value);
  const books = booksFrom(home, "rulebook");
  const variants = booksFrom(home, "variant");
  const unused = variants.filter((each) => !header.variants.some((name) => sameBook(name, each.name)));
  const suited = unused.filter((each) => each.of.some((base) => sameBook(base, header.rulebook)));
  const others = unused.filter((each) => !suited.includes(each));
  return (
    <section class="terms" aria-label="The game">
      <Entry
        class="army-name"
        aria-label="Army name"
        placeholder="Name your army"
        value={header.army}
        onCommit={(value) => setHeader("Army", value)}
      />
      <div class="fields">
        <Field label="Rulebook">
          {(id) => (
            <select
              id={id}
              value={header.rulebook}
              onChange={(event) => setHeader("Rulebook", event.currentTarget.value)}
            >
              {!books.some((book) => book.name === header.rulebook) && (
                <option value={header.rulebook}>{header.rulebook || "Choose…"}</option>
              )}
              <BookOptions books={books} />
            </select>
          )}
        </Field>
        <Field label="Points">
          {(id) => (
            <Entry
              id={id}
              class="figure"
              inputMode="decimal"
              value={header.points}
              onCommit={(value) => setHeader("Points", value)}
            />
          )}
        </Field>
        <Field label="House rules">
          {(id) => (
            <div class="chips">
              {header.variants.map((name) => (
                <span class="chip" key={name}>
                  {variants.find((each) => each.name === name)?.title ?? name}
                  <IconButton
                    icon="close"
                    label={`Play without ${name}`}
                    onClick={() => changeHouseRules((names) => names.filter((each) => each !== name))}
                  />
                </span>
              ))}
              <select
                id={id}
                class="adder"
                value=""
                onChange={({ currentTarget: { value } }) => changeHouseRules((names) => [...names, value])}
              >
                <option value="">{header.variants.length ? "Add…" : "None"}</option>
                {suited.map((each) => (
                  <option value={each.name}>{each.title}</option>
                ))}
                {others.length > 0 && (
                  <optgroup label="Others">
                    {others.map((each) => (
                      <option value={each.name}>{each.title}</option>
                    ))}
                  </optgroup>
                )}
              </select>
            </div>
          )}
        </Field>
        {army.value?.settings.map((setting) => (
          <SettingField key={setting.name} setting={setting} />
        ))}
      </div>
    </section>
  );
}

function SettingField({ setting: { name, value, choices, fixed } }: { setting: Setting }) {
  return (
    <Field label={name}>
      {(id) =>
        choices.length ? (
          <select
            id={id}
            value={value}
            disabled={fixed}
            onChange={(event) => setHeader(name, event.currentTarget.value)}
          >
            {choices.map((choice) => (
              <option>{choice}</option>
            ))}
          </select>
        ) : (
          <Entry
            id={id}
            class="figure"
            inputMode="decimal"
            value={value}
            disabled={fixed}
            onCommit={(typed) => setHeader(name, typed)}
          />
        )
      }
    </Field>
  );
}
