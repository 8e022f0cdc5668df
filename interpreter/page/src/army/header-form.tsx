// The roster's header as a form: its name, rulebook, house rules, points limit and settings.
import { areRulesFixed, fixedTerms } from "../api/site";
import type { HeaderView, SettingView } from "../api/types";
import { Field, IconButton, Message, TextInput } from "../components";
import { folderOf } from "../files/folder";
import {
  availableBooks,
  BookOptions,
  covers,
  handWrittenBooks,
  importedGames,
  sameBook,
} from "../files/rulebooks";
import { FixedTermsLine } from "./fixed-terms";
import { openRoster } from "../state/open-documents";
import { latestBuild, queueEdit, setHeader, shownArmy } from "../state/roster-sync";

/** An imported game may have many currencies that few players limit, such as those of a campaign. */
const MAX_UNSET_LIMITS = 2;

export function changeHouseRules(change: (names: string[]) => string[]): void {
  queueEdit(() => ({
    do: "header",
    name: "House rules",
    value: change(latestBuild.peek()?.header.variants ?? []).join(", "),
  }));
}

export function HeaderForm({ header }: { header: HeaderView }) {
  const folder = folderOf(openRoster.path.value);
  const [books, games] = [handWrittenBooks(folder), importedGames(folder)];
  const isListed = [...books, ...games.flatMap((game) => game.books)].some(
    (book) => book.name === header.rulebook,
  );
  const variants = availableBooks(folder, "variant");
  const unused = variants.filter((each) => !header.variants.some((name) => sameBook(name, each.name)));
  const forThisBook = unused.filter((each) => each.of.some((base) => covers(base, header.rulebook)));
  const others = unused.filter((each) => !forThisBook.includes(each));
  const settings = shownArmy.value?.settings ?? [];
  const unset = settings.filter((each) => !each.value);
  const folded = unset.length > MAX_UNSET_LIMITS ? unset : [];
  const settingField = (setting: SettingView) => <SettingField key={setting.name} setting={setting} />;
  return (
    <section class="header-form" aria-label="The game">
      <TextInput
        class="army-name"
        aria-label="Army name"
        placeholder="Name your army"
        value={header.army}
        onCommit={(value) => setHeader("Army", value)}
      />
      <FixedTermsLine />
      <div class="fields">
        <Field label="Rulebook">
          {(id) => (
            <select
              id={id}
              value={header.rulebook}
              onChange={(event) => setHeader("Rulebook", event.currentTarget.value)}
            >
              {!isListed && <option value={header.rulebook}>{header.rulebook || "Choose…"}</option>}
              {games.map((game) => (
                <optgroup label={game.title}>
                  {game.books.map((book) => (
                    <option value={book.name}>{book.title}</option>
                  ))}
                </optgroup>
              ))}
              <BookOptions books={books} />
            </select>
          )}
        </Field>
        {!fixedTerms?.points && (
          <Field label="Points">
            {(id) => (
              <TextInput
                id={id}
                class="number-input"
                inputMode="decimal"
                value={header.points}
                onCommit={(value) => setHeader("Points", value)}
              />
            )}
          </Field>
        )}
        {!areRulesFixed && (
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
                  class="add-house-rules"
                  value=""
                  onChange={({ currentTarget: { value } }) => changeHouseRules((names) => [...names, value])}
                >
                  <option value="">{header.variants.length ? "Add…" : "None"}</option>
                  {forThisBook.map((each) => (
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
        )}
        {settings.filter((each) => !folded.includes(each)).map(settingField)}
      </div>
      {folded.length > 0 && (
        <details class="other-limits">
          <summary>Other limits</summary>
          <div class="fields">{folded.map(settingField)}</div>
        </details>
      )}
      {header.remarks.map(({ key, text, lacks }) => (
        <p class="caution conversion-remark" key={key}>
          <span>
            <b>{key}:</b> <Message text={text} />
          </span>
          <button onClick={() => setHeader(key, "")}>{lacks ? "Go on without" : "Dismiss"}</button>
        </p>
      ))}
    </section>
  );
}

function SettingField({ setting: { name, value, choices, fixed } }: { setting: SettingView }) {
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
          <TextInput
            id={id}
            class="number-input"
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
