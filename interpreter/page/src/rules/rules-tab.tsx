// The Rules tab, where house rules and rulebooks are read and written.
import { useState } from "preact/hooks";
import { api } from "../api/client";
import { site } from "../api/site";
import { areRulesFixed } from "../api/site";
import { RuleLink } from "../army/findings";
import { Dialog, EditorBox, ErrorMessage, Field, Message, Progress } from "../components";
import { baseName, files, folderOf, headerName, isReadOnly } from "../files/folder";
import { availableBooks, BookOptions } from "../files/rulebooks";
import { drafts } from "../state/drafts";
import { openRoster, openRules } from "../state/open-documents";
import { currentBuild, latestBuild } from "../state/roster-sync";
import { dialog, notifyError } from "../state/ui";
import { enableHouseRules, isPathTaken, newRulesPath, startHouseRules, startRules } from "./house-rules";
import { hasErrors, isLinting, lintReply } from "./lint";

const EXAMPLES = [
  ['replace rule "Name": … ≤ 40%', "Change one of the book's rules."],
  ['drop rule "Name"', "Do without it."],
  ["amend Name\n  cost usual - 1 point", "Change a price. Add “per model” for a regiment."],
  ["ban Name", "Forbid a unit or an item."],
  ['rule "Small armies": army ≤ 12 units', "Add a rule. Type <= for ≤."],
  ["set points limit: 1500", "Fix the size of the game."],
];

export function RulesTab() {
  const path = openRules.path.value;
  const listed = files.value.filter((file) => file.kind !== "roster").map((file) => file.path);
  const unsaved = drafts.value.filter((doc) => doc.kind === "rules").map((doc) => doc.id);
  const paths = [...new Set([...unsaved, ...listed, ...(path ? [path] : [])])].sort();
  return (
    <section class="main-pane rules" aria-label="Rules">
      <div class="fields">
        <Field label="File">
          {(id) => (
            <select
              id={id}
              value={path ?? ""}
              onChange={(event) => openRules.open(event.currentTarget.value).catch(notifyError)}
            >
              {!path && <option value="">Choose…</option>}
              <optgroup label={site ? "Your own" : "In your folder"}>
                {paths
                  .filter((each) => !isReadOnly(each))
                  .map((each) => (
                    <option value={each}>{unsaved.includes(each) ? `${each} (unsaved)` : each}</option>
                  ))}
              </optgroup>
              <optgroup label="To read only">
                {paths.filter(isReadOnly).map((each) => (
                  <option value={each}>{baseName(each)}</option>
                ))}
              </optgroup>
            </select>
          )}
        </Field>
        {!areRulesFixed && (
          <>
            <button
              class={path ? "" : "primary"}
              onClick={() => (dialog.value = <NewRulesDialog book={false} />)}
            >
              New house rules
            </button>
            <button onClick={() => (dialog.value = <NewRulesDialog book />)}>New rulebook</button>
          </>
        )}
      </div>
      {path ? (
        <RulesEditor path={path} />
      ) : (
        <p class="empty">
          {areRulesFixed
            ? "Choose a file to read the event's rules."
            : "House rules change only what you name. As you type them, your roster is judged again."}
        </p>
      )}
      {!areRulesFixed && !isReadOnly(path ?? "") && (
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

function RulesEditor({ path }: { path: string }) {
  const name = headerName(folderOf(openRoster.path.value), path);
  const isVariant = /^variant\b/m.test(openRules.doc.value?.text ?? "");
  return (
    <>
      {isReadOnly(path) && (
        <p class="caution">
          This file can be read here, but not changed.{" "}
          {!areRulesFixed && "House rules can change what it says."}
        </p>
      )}
      {!areRulesFixed &&
        isVariant &&
        name &&
        latestBuild.value &&
        !latestBuild.value.header.variants.includes(name) && (
          <p class="caution">
            Your roster does not use these house rules.{" "}
            <button class="link" onClick={() => enableHouseRules(path)}>
              Play with them
            </button>
          </p>
        )}
      <EditorBox editor={openRules.editor} />
      {!isReadOnly(path) && <LintResults />}
    </>
  );
}

function LintResults() {
  const reply = lintReply.value;
  if (!reply || reply instanceof Error)
    return (
      <div class="lint-results">
        {reply ? <ErrorMessage error={reply} /> : <Progress>Checking…</Progress>}
      </div>
    );
  return (
    <div class="lint-results" tabIndex={0} role="group" aria-label="Review">
      <ul class="findings" aria-label="Problems">
        {reply.problems.slice(0, 100).map(({ severity, message, hint, file, line }) => (
          <li class={`finding ${severity}`}>
            <Message text={`${message} ${hint ?? ""} `} />
            {file && line && <RuleLink source={{ file, line }} />}
          </li>
        ))}
      </ul>
      {!reply.changes && isLinting.value && !hasErrors(reply) && (
        <Progress>Working out the differences…</Progress>
      )}
      {reply.changes && (
        <section aria-label="Differences" aria-busy={isLinting.value}>
          <h3>Differences from the book</h3>
          <ul>
            {reply.changes.length ? reply.changes.map((change) => <li>{change}</li>) : <li>None yet.</li>}
          </ul>
        </section>
      )}
      {reply.effect && Boolean(reply.changes?.length) && (
        <section aria-label="Effect" aria-busy={isLinting.value}>
          <h3>What that does to your roster</h3>
          <ul>
            {[reply.effect.summary, ...reply.effect.reasons].map((line) => (
              <li>{line}</li>
            ))}
          </ul>
        </section>
      )}
    </div>
  );
}

function NewRulesDialog({ book }: { book: boolean }) {
  const [name, setName] = useState(
    baseName(newRulesPath(book ? "my-army" : "house-rules")).replace(".orbat", ""),
  );
  const [error, setError] = useState<unknown>(null);
  // House rules can be checked only against a rulebook.
  const needsBase = !book && !latestBuild.value?.header.rulebook;
  const [base, setBase] = useState("");
  async function create(event: Event) {
    event.preventDefault();
    const stem = name.trim().replace(/\.orbat$/i, "");
    const path = `${folderOf(openRoster.path.peek())}${stem}.orbat`;
    if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N} '_-]*$/u.test(stem))
      return setError("Use only letters, digits, spaces and hyphens.");
    if (isPathTaken(path)) return setError(`There is a file called ${path} already.`);
    if (
      files.peek().some((file) => isReadOnly(file.path) && headerName("", file.path) === stem.toLowerCase())
    )
      return setError(`That would hide the ${site ? "club's" : "bundled"} ${stem}. Choose another name.`);
    if (needsBase && !base) return setError("Choose the rulebook that these house rules change.");
    // House rules do not need the starter text, but the server also refuses a name that cannot be saved.
    const { text } = await api.newRulebook(path);
    await currentBuild();
    if (isPathTaken(path)) return;
    if (book) startRules(path, text);
    else startHouseRules(path, needsBase ? base : "");
  }
  return (
    <Dialog title={book ? "New rulebook" : "New house rules"}>
      <form onSubmit={(event) => create(event).catch(setError)} onInput={() => setError(null)}>
        <Field label="File name">
          {(id) => (
            <input id={id} autofocus value={name} onInput={(event) => setName(event.currentTarget.value)} />
          )}
        </Field>
        {needsBase && (
          <Field label="For the rulebook">
            {(id) => (
              <select id={id} value={base} onChange={(event) => setBase(event.currentTarget.value)}>
                <option value="">Choose…</option>
                <BookOptions books={availableBooks(folderOf(openRoster.path.value), "rulebook")} />
              </select>
            )}
          </Field>
        )}
        <ErrorMessage error={error} />
        <footer>
          <button class="primary">Create</button>
        </footer>
      </form>
    </Dialog>
  );
}
