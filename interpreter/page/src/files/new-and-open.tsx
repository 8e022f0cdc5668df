// Starting a new roster and opening an existing one, both on the welcome screen and in dialogs.
import { useSignalEffect } from "@preact/signals";
import { useState } from "preact/hooks";
import { api } from "../api/client";
import { areRulesFixed, fixedTerms, site } from "../api/site";
import { FixedTermsLine } from "../army/fixed-terms";
import { closeDialog, Dialog, ErrorMessage, Field, FileButton, Progress } from "../components";
import { newRulesPath, startRules } from "../rules/house-rules";
import { isBackup } from "../site/storage/backup";
import { OfflineLine } from "../site/offline/offline-dialog";
import { YourWorkButtons, YourWorkDialog } from "../site/storage/your-work";
import { isArmyLink, showLink } from "../share/received-dialog";
import { discardDraft, type Doc, drafts, ruleDrafts } from "../state/drafts";
import { openDocuments, openRoster } from "../state/open-documents";
import { latestBuild } from "../state/roster-sync";
import { dialog, notifyError, pane, pasted, tab } from "../state/ui";
import { ClubPackField } from "./club-pack";
import { baseName, encodeFile, files, headerName, isReadOnly } from "./folder";
import { GamesDialog, identify, ImportDialog, newestGame } from "./games";
import { BookOptions, handWrittenBooks, importedGames } from "./rulebooks";

function showArmyTab(): void {
  closeDialog();
  tab.value = "army";
  pane.value = "main";
}

export async function openFile(file: File): Promise<void> {
  if (isBackup(file)) return void (dialog.value = <YourWorkDialog dropped={file} />);
  if (file.name.toLowerCase().endsWith(".orbat")) return openRulesFile(file);
  const drafts = ruleDrafts.peek();
  const { text } = await api.read(await encodeFile(file));
  openRoster.start((await api.start({ text, drafts })).text);
  showArmyTab();
}

/** Nothing can be dropped on a phone, so the file may be a game's data too. */
async function openChosen(file: File): Promise<void> {
  const isGame = !isBackup(file) && (await identify([file])).kind === "game";
  if (isGame) dialog.value = <ImportDialog files={[file]} />;
  else await openFile(file);
}

/** A site has no folder that the player could put it in, so there it opens as unsaved rules. */
async function openRulesFile(file: File): Promise<void> {
  if (!site) throw new Error("To use a rulebook, put it in the workbench's folder.");
  const { text } = await api.read(await encodeFile(file));
  const words = file.name.replace(/\.orbat$/i, "").match(/[\p{L}\p{M}\p{N}]+/gu);
  const stem = words?.join("-").toLowerCase() ?? "house-rules";
  const hidesAnother = files.peek().some(({ path }) => isReadOnly(path) && headerName("", path) === stem);
  startRules(newRulesPath(hidesAnother ? `${stem}-mine` : stem), text);
}

export function NewRosterForm() {
  const [books, games] = [handWrittenBooks(""), importedGames("")];
  const last = latestBuild.peek()?.header.rulebook;
  const lastGame = games.find((each) => each.books.some((book) => book.name === last));
  const only = site && games.length + books.length === 1 ? (games[0] ?? books[0]) : undefined;
  const [chosen, setChoice] = useState(
    newestGame.peek() || (lastGame ?? books.find((book) => book.name === last))?.name || "",
  );
  const choice = chosen || only?.name || "";
  const [faction, setFaction] = useState("");
  useSignalEffect(() => void (newestGame.value && setChoice(newestGame.value)));
  const game = games.find((each) => each.name === choice);
  const picked = game?.books.find((book) => book.name === faction || game.books.length === 1);
  const rulebook = picked?.name ?? choice;
  const [error, setError] = useState<unknown>(null);
  const [isStarting, setIsStarting] = useState(false);
  async function start(form: FormData) {
    const value = (name: string) => String(form.get(name) ?? "");
    if (site && isArmyLink(value("list"))) {
      // An iPhone opens links in its browser, whose armies the installed app cannot see.
      pasted.value = "";
      return showLink(value("list"));
    }
    const request = { text: value("list"), rulebook, army: value("army"), points: value("points") };
    const house_rules = value("house_rules") || null;
    const { text } = await api.start({ ...request, house_rules, drafts: ruleDrafts.peek() });
    const { header } = await api.build({ text, drafts: ruleDrafts.peek() }, null, []);
    if (!header.rulebook) throw new Error("Choose a game or a rulebook.");
    openRoster.start(text);
    pasted.value = newestGame.value = "";
    showArmyTab();
  }
  const getGame = () => {
    // From the dialog for a new army, the way leads back to it.
    const before = dialog.peek() ? <NewDialog /> : null;
    dialog.value = <GamesDialog onDone={() => (dialog.value = before)} />;
  };
  return (
    <form
      onInput={() => setError(null)}
      onSubmit={(event) => {
        event.preventDefault();
        setIsStarting(true);
        start(new FormData(event.currentTarget))
          .catch(setError)
          .finally(() => setIsStarting(false));
      }}
    >
      <FixedTermsLine />
      <div class="fields">
        <Field label="Game or rulebook">
          {(id) => (
            <select
              id={id}
              value={choice}
              autofocus
              onInput={(event) => setChoice(event.currentTarget.value)}
            >
              <option value="">Choose…</option>
              {games.length > 0 && (
                <optgroup label={site ? "Games" : "Your games"}>
                  {games.map(({ name, title }) => (
                    <option value={name}>{title}</option>
                  ))}
                </optgroup>
              )}
              <BookOptions books={books} />
            </select>
          )}
        </Field>
        {!site && (
          <button type="button" onClick={getGame}>
            Get a game…
          </button>
        )}
      </div>
      <div class="fields">
        {game && game.books.length > 1 && (
          <Field label="Faction">
            {(id) => (
              <select
                id={id}
                value={picked?.name ?? ""}
                onInput={(event) => setFaction(event.currentTarget.value)}
              >
                <option value="">Choose, or paste a list…</option>
                {game.books.map(({ name, title }) => (
                  <option value={name}>{title}</option>
                ))}
              </select>
            )}
          </Field>
        )}
        <ClubPackField book={rulebook} />
        {!fixedTerms?.points && (
          <Field label="Points">
            {(id) => (
              <input id={id} name="points" class="number-input" inputMode="decimal" placeholder="Optional" />
            )}
          </Field>
        )}
      </div>
      <Field label="Army name">
        {(id) => <input id={id} name="army" autocomplete="off" placeholder="Optional" />}
      </Field>
      <Field label="Paste a list">
        {(id) => (
          <textarea
            id={id}
            name="list"
            rows={4}
            defaultValue={pasted.peek()}
            onInput={(event) => (pasted.value = event.currentTarget.value)}
            placeholder="Optional: from a forum, a word processor or an app"
          />
        )}
      </Field>
      <ErrorMessage error={error} />
      <footer>
        {/* Most of a club's players have their game already, so this is out of their way. */}
        {site && !areRulesFixed && !isStarting && (
          <button type="button" class="link add-game" onClick={getGame}>
            Add a game…
          </button>
        )}
        {isStarting && <Progress>Reading the rules…</Progress>}
        <button class="primary" disabled={isStarting}>
          Start
        </button>
      </footer>
    </form>
  );
}

export function FileList() {
  const [error, setError] = useState<unknown>(null);
  const open = (id: string, kind: Doc["kind"] = "roster") =>
    openDocuments[kind].open(id).then(() => {
      showArmyTab();
      if (kind === "rules") tab.value = "rules";
    }, setError);
  const sections = [false, true].map((bundled) =>
    files.value.filter((file) => file.kind === "roster" && isReadOnly(file.path) === bundled),
  );
  return (
    <div class="file-list">
      <ErrorMessage error={error} />
      {drafts.value.length > 0 && <h3>Not saved yet</h3>}
      <ul>
        {drafts.value.map((doc) => (
          <li key={doc.id}>
            <button class="list-button" onClick={() => open(doc.id, doc.kind)}>
              <span class="name">{doc.path ?? doc.text.match(/^Army: *(.+)/im)?.[1] ?? "Unnamed army"}</span>{" "}
              <span class="price">{doc.text.trim().split("\n").length} lines</span>
            </button>
            <button class="link" onClick={() => discard(doc)}>
              Discard
            </button>
          </li>
        ))}
      </ul>
      {sections.map(
        (section, index) =>
          section.length > 0 && (
            <>
              <h3>{index ? "Examples" : site ? "Saved in this browser" : "In your folder"}</h3>
              <ul>
                {section.map(({ path, title, of }) => (
                  <li key={path}>
                    <button class="list-button" onClick={() => open(path)}>
                      <span class="name">{title || baseName(path)}</span>{" "}
                      <span class="price">{index ? of : path}</span>
                    </button>
                  </li>
                ))}
              </ul>
            </>
          ),
      )}
      {site && <YourWorkButtons />}
      <footer>
        <span class="muted">
          {site ? "Or open a list, a .rosz or house rules." : "Or drop a list or a .rosz on the page."}
        </span>
        <FileButton label="Choose a file…" onFiles={([file]) => file && openChosen(file).catch(setError)} />
      </footer>
      {site && <OfflineLine site={site} />}
    </div>
  );
}

function discard(doc: Doc): void {
  if (!confirm("Throw away these unsaved changes?")) return;
  const openDoc = openDocuments[doc.kind];
  const wasOpen = openDoc.id.peek() === doc.id;
  discardDraft(doc.id);
  const hasFile = files.peek().some((file) => file.path === doc.id);
  if (wasOpen && hasFile) openDoc.open(doc.id).catch(notifyError);
}

export const NewDialog = () => (
  <Dialog title="New army">
    <NewRosterForm />
  </Dialog>
);

export const OpenDialog = () => (
  <Dialog title="Open">
    <FileList />
  </Dialog>
);

export function Welcome() {
  return (
    <main class="welcome">
      {site && (
        <header>
          <h2>{site.title}</h2>
          <p class="muted">Build an army or paste a list, and see at once whether it is legal.</p>
        </header>
      )}
      <section aria-label="New army">
        <h2>Start an army</h2>
        <NewRosterForm />
      </section>
      <section aria-label="Open">
        <h2>Or open one</h2>
        <FileList />
      </section>
    </main>
  );
}
