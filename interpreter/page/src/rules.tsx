// The pane in which a house rule or a rulebook is read and written.
import { useState } from "preact/hooks";
import { api } from "./api";
import { built } from "./building";
import { roster, rules } from "./desk";
import { drafts } from "./drafts";
import {
  freePath,
  hasErrors,
  isTaken,
  playWith,
  review,
  reviewing,
  startHouseRules,
  startRules,
} from "./house-rules";
import { Dialog, EditorBox, Field, Trouble, Waiting, Words } from "./parts";
import { baseName, complain, dialog, files, folderOf, isBundled, nameFrom } from "./shell";
import { RuleLink } from "./standing";

const EXAMPLES = [
  ['replace rule "Name": … ≤ 40%', "Change one of the book's rules."],
  ['drop rule "Name"', "Do without it."],
  ["amend Name\n  cost usual - 1 point", "Change a price. Add “per model” for a regiment."],
  ["ban Name", "Forbid a unit or an item."],
  ['rule "Small armies": army ≤ 12 units', "Add a rule. Type <= for ≤."],
  ["set points limit: 1500", "Fix the size of the game."],
];

export function Rules() {
  const path = rules.path.value;
  const listed = files.value.filter((file) => file.kind !== "roster").map((file) => file.path);
  const unsaved = drafts.value.filter((doc) => doc.kind === "rules").map((doc) => doc.id);
  const paths = [...new Set([...unsaved, ...listed, ...(path ? [path] : [])])].sort();
  return (
    <section class="main rules" aria-label="Rules">
      <div class="fields">
        <Field label="File">
          {(id) => (
            <select
              id={id}
              value={path ?? ""}
              onChange={(event) => rules.open(event.currentTarget.value).catch(complain)}
            >
              {!path && <option value="">Choose…</option>}
              <optgroup label="In your folder">
                {paths
                  .filter((each) => !isBundled(each))
                  .map((each) => (
                    <option value={each}>{unsaved.includes(each) ? `${each} (unsaved)` : each}</option>
                  ))}
              </optgroup>
              <optgroup label="Bundled with Orbat">
                {paths.filter(isBundled).map((each) => (
                  <option value={each}>{baseName(each)}</option>
                ))}
              </optgroup>
            </select>
          )}
        </Field>
        <button class={path ? "" : "primary"} onClick={() => (dialog.value = <NewRules book={false} />)}>
          New house rules
        </button>
        <button onClick={() => (dialog.value = <NewRules book />)}>New rulebook</button>
      </div>
      {path ? (
        <Open path={path} />
      ) : (
        <p class="empty">
          House rules change only what you name. As you type them, your roster is judged again.
        </p>
      )}
      {!isBundled(path ?? "") && (
        <details class="examples" open={!path}>
          <summary>What a house rule can say</summary>
          <dl>
            {EXAMPLES.map(([code, meaning]) => (
              <div>
                <dt>
                  <code>{code}</code>
                </dt>
                <dd>{meaning}</dd>
              </div>
            ))}
          </dl>
        </details>
      )}
    </section>
  );
}

function Open({ path }: { path: string }) {
  const name = nameFrom(folderOf(roster.path.value), path);
  const isVariant = /^variant\b/m.test(rules.doc.value?.text ?? "");
  return (
    <>
      {isBundled(path) && (
        <p class="caution">
          A bundled file can be read here, but not changed. House rules can change what it says.
        </p>
      )}
      {isVariant && name && built.value && !built.value.header.variants.includes(name) && (
        <p class="caution">
          Your roster does not use these house rules.{" "}
          <button class="link" onClick={() => playWith(path)}>
            Play with them
          </button>
        </p>
      )}
      <EditorBox editor={rules.editor} />
      {!isBundled(path) && <Reviewed />}
    </>
  );
}

function Reviewed() {
  const now = review.value;
  if (!now || now instanceof Error)
    return <div class="review">{now ? <Trouble error={now} /> : <Waiting>Checking…</Waiting>}</div>;
  return (
    <div class="review" tabIndex={0} role="group" aria-label="Review">
      <ul class="findings" aria-label="Problems">
        {now.problems.slice(0, 100).map(({ severity, message, hint, file, line }) => (
          <li class={`finding ${severity}`}>
            <Words text={`${message} ${hint ?? ""} `} />
            {file && line && <RuleLink source={{ file, line }} />}
          </li>
        ))}
      </ul>
      {!now.changes && reviewing.value && !hasErrors(now) && <Waiting>Working out the differences…</Waiting>}
      {now.changes && (
        <section aria-label="Differences" aria-busy={reviewing.value}>
          <h3>Differences from the book</h3>
          <ul>{now.changes.length ? now.changes.map((change) => <li>{change}</li>) : <li>None yet.</li>}</ul>
        </section>
      )}
      {now.effect && Boolean(now.changes?.length) && (
        <section aria-label="Effect" aria-busy={reviewing.value}>
          <h3>What that does to your roster</h3>
          <ul>
            {[now.effect.summary, ...now.effect.reasons].map((line) => (
              <li>{line}</li>
            ))}
          </ul>
        </section>
      )}
    </div>
  );
}

function NewRules({ book }: { book: boolean }) {
  const [name, setName] = useState(
    baseName(freePath(book ? "my-army" : "house-rules")).replace(".orbat", ""),
  );
  const [error, setError] = useState<unknown>(null);
  async function create(event: Event) {
    event.preventDefault();
    const stem = name.trim().replace(/\.orbat$/i, "");
    const path = `${folderOf(roster.path.peek())}${stem}.orbat`;
    if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N} '_-]*$/u.test(stem))
      return setError("Use only letters, digits, spaces and hyphens.");
    if (isTaken(path)) return setError(`There is a file called ${path} already.`);
    if (files.peek().some((file) => isBundled(file.path) && nameFrom("", file.path) === stem.toLowerCase()))
      return setError(`That would hide the bundled ${stem}. Choose another name.`);
    if (book) await api.newRulebook(path).then(({ text }) => startRules(path, text), setError);
    else startHouseRules(path);
  }
  return (
    <Dialog title={book ? "New rulebook" : "New house rules"}>
      <form onSubmit={create}>
        <Field label="File name">
          {(id) => (
            <input id={id} autofocus value={name} onInput={(event) => setName(event.currentTarget.value)} />
          )}
        </Field>
        <Trouble error={error} />
        <footer>
          <button class="primary">Create</button>
        </footer>
      </form>
    </Dialog>
  );
}
