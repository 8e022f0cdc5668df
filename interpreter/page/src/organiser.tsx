// Many rosters held to one set of rules.
import { signal } from "@preact/signals";
import { api, type Sent, type Terms } from "./api";
import { BookOptions, booksFrom } from "./books";
import { ruleDrafts } from "./drafts";
import { Entry, Field, FileButton, Stamp, Trouble, useAnswer, Waiting, Words } from "./parts";
import type { Entrant, Results } from "./replies";
import { asSent, complain, download, files, isBundled, listFiles, tell } from "./shell";

const NO_PACK = ",";
// Hidden files, the system's own, and rules.
const NO_ROSTER = /(^|\/)(\.|~\$|__macosx\/|thumbs\.db$|desktop\.ini$)|\.orbat$/i;

const rosters = signal<Sent[]>([]);
const terms = signal<Terms>({ rulebook: null, variants: null, points: null });

const nameOf = (sent: Sent) => ("path" in sent ? sent.path : sent.name);

/** Two players may well both send `list.txt`, so a name that is there already gets a number. */
export async function enter(named: [File, string][]): Promise<void> {
  const passed = named.map(([, name]) => name).filter((name) => NO_ROSTER.test(name));
  const read = await Promise.all(
    named.filter(([, name]) => !passed.includes(name)).map(([file, name]) => asSent(file, name)),
  );
  const all = [...rosters.peek()];
  for (const sent of read) {
    if (
      !("data" in sent) ||
      all.some((each) => "data" in each && each.name === sent.name && each.data === sent.data)
    )
      continue;
    let name = sent.name;
    for (let number = 2; all.some((each) => nameOf(each) === name); number++)
      name = `${sent.name} (${number})`;
    all.push({ ...sent, name });
  }
  rosters.value = all;
  if (passed.length)
    tell(`Not taken for rosters: ${passed.slice(0, 5).join(", ")}${passed.length > 5 ? "…" : ""}`);
}

const enterFiles = (chosen: File[]) =>
  enter(chosen.map((file) => [file, file.webkitRelativePath || file.name])).catch(complain);

async function enterFolder(): Promise<void> {
  await listFiles();
  const own = files.peek().filter((file) => file.kind === "roster" && !isBundled(file.path));
  rosters.value = [...rosters.peek().filter((sent) => "data" in sent), ...own.map(({ path }) => ({ path }))];
  if (!own.length) tell("The workbench's folder has no .roster, .ros or .rosz files.", true);
}

export function Organiser() {
  const [sent, now, drafts] = [rosters.value, terms.value, ruleDrafts.value];
  const answer = useAnswer(
    async (signal) => (sent.length ? api.event(sent, now, drafts, signal) : null),
    [sent, now, drafts],
    // The files are listed anew on coming back from another window, where a pack may have been changed.
    files.value,
  );
  const set = (change: Partial<Terms>) => (terms.value = { ...terms.peek(), ...change });
  return (
    <main class="organiser">
      <h2>Check an event's rosters</h2>
      <div class="fields">
        <Field label="Pack">
          {(id) => (
            <select
              id={id}
              value={now.variants ? (now.variants[0] ?? NO_PACK) : ""}
              onChange={({ currentTarget: { value } }) =>
                set({ variants: value === NO_PACK ? [] : value ? [value] : null })
              }
            >
              <option value="">As each roster says</option>
              <option value={NO_PACK}>No house rules</option>
              <BookOptions books={booksFrom("", "variant")} />
            </select>
          )}
        </Field>
        <Field label="Rulebook">
          {(id) => (
            <select
              id={id}
              value={now.rulebook ?? ""}
              onChange={(event) => set({ rulebook: event.currentTarget.value || null })}
            >
              <option value="">As each roster says</option>
              <BookOptions books={booksFrom("", "rulebook")} />
            </select>
          )}
        </Field>
        <Field label="Points">
          {(id) => (
            <Entry
              id={id}
              class="figure"
              inputMode="decimal"
              value={now.points ?? ""}
              onCommit={(value) => set({ points: value || null })}
            />
          )}
        </Field>
      </div>
      <div class={`dropzone ${sent.length ? "" : "first"}`}>
        <p>Drop the players' lists here, or a folder or zip of them.</p>
        <FileButton label="Choose files…" many onFiles={enterFiles} />
        <FileButton label="Choose a folder…" folder onFiles={enterFiles} />
        <button onClick={() => enterFolder().catch(complain)}>Use the workbench's folder</button>
        {sent.length > 0 && <button onClick={() => (rosters.value = [])}>Clear</button>}
      </div>
      {Object.keys(drafts).length > 0 && (
        <p class="caution">Unsaved rules stand in for their files: {Object.keys(drafts).join(", ")}.</p>
      )}
      {sent.length > 0 && !answer && <Waiting>Checking {sent.length}…</Waiting>}
      {answer instanceof Error ? <Trouble error={answer} /> : answer && <Table event={answer} />}
    </main>
  );
}

function Table({ event: { results, summary, cautions, csv } }: { event: Results }) {
  return (
    <>
      <div class="tally">
        <div role="status">
          <b>{summary[0]}</b>
          {summary.slice(1).map((line) => (
            <p class="soft small">{line}</p>
          ))}
        </div>
        <button class="primary" onClick={() => download("results.csv", csv)}>
          Download CSV
        </button>
      </div>
      {cautions.map((caution) => (
        <p class="caution">
          <Words text={caution} />
        </p>
      ))}
      <table>
        <thead>
          <tr>
            <th>Roster</th>
            <th>Verdict</th>
            <th>Points</th>
            <th>Why</th>
          </tr>
        </thead>
        <tbody>
          {results.map((each) => (
            <Result key={each.file} result={each} />
          ))}
        </tbody>
      </table>
    </>
  );
}

function Result({ result: { file, army, verdict, spent, rules, reason, findings } }: { result: Entrant }) {
  return (
    <tr>
      <th scope="row">
        {army || file} <small>{[army && file, rules && `rules ${rules}`].filter(Boolean).join(", ")}</small>
      </th>
      <td>
        <Stamp verdict={verdict} />
      </td>
      <td class="spent">{spent}</td>
      <td>
        {reason && (
          <details>
            <summary>
              <Words text={reason} />{" "}
              {findings.length > 1 && <span class="soft">And {findings.length - 1} more.</span>}
            </summary>
            <ul class="findings">
              {findings.slice(0, 100).map(({ severity, rule, message, say, quotes }) => (
                <li class={`finding ${severity}`}>
                  <b>{rule}</b> <Words text={message} />
                  {say && <p class="say">{say}</p>}
                  {quotes.map(([place, line]) => (
                    <p class="small">
                      <span class="soft">{place?.replace("bundled:", "")}</span> <code>{line}</code>
                    </p>
                  ))}
                </li>
              ))}
            </ul>
          </details>
        )}
      </td>
    </tr>
  );
}
