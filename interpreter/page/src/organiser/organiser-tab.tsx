// The Organiser tab, which checks all the rosters of an event against one set of rules.
import { signal } from "@preact/signals";
import { api } from "../api/client";
import type { EventReply, EventRow, SentFile, TermsRequest } from "../api/types";
import {
  ErrorMessage,
  Field,
  FileButton,
  Message,
  Progress,
  TextInput,
  useReply,
  VerdictBadge,
} from "../components";
import { download, encodeFile, files, isBundled, listFiles } from "../files/folder";
import { availableBooks, availableGames, BookOptions } from "../files/rulebooks";
import { ruleDrafts } from "../state/drafts";
import { notify, notifyError } from "../state/ui";

// The drop-down's value for "No house rules". A header cannot name a file that is called this.
const NO_PACK = ",";
// Matches hidden files, the operating system's own files, and rulebooks.
const NOT_A_ROSTER = /(^|\/)(\.|~\$|__macosx\/|thumbs\.db$|desktop\.ini$)|\.orbat$/i;

const rosters = signal<SentFile[]>([]);
const terms = signal<TermsRequest>({ rulebook: null, variants: null, points: null });

const nameOf = (sent: SentFile) => sent.path ?? sent.name;

/** Adds files to the table. Two players may both send `list.txt`, so a repeated name gets a number. */
export async function addRosters(named: [File, string][]): Promise<void> {
  const skipped = named.map(([, name]) => name).filter((name) => NOT_A_ROSTER.test(name));
  const read = await Promise.all(
    named.filter(([, name]) => !skipped.includes(name)).map(([file, name]) => encodeFile(file, name)),
  );
  const all = [...rosters.peek()];
  for (const sent of read) {
    if (all.some((each) => each.name === sent.name && each.data === sent.data)) continue;
    let name = sent.name;
    for (let number = 2; all.some((each) => nameOf(each) === name); number++)
      name = `${sent.name} (${number})`;
    all.push({ ...sent, name });
  }
  rosters.value = all;
  if (skipped.length)
    notify(`Not taken for rosters: ${skipped.slice(0, 5).join(", ")}${skipped.length > 5 ? "…" : ""}`);
}

const addChosenFiles = (chosen: File[]) =>
  addRosters(chosen.map((file) => [file, file.webkitRelativePath || file.name])).catch(notifyError);

async function addFolderRosters(): Promise<void> {
  await listFiles();
  const own = files.peek().filter((file) => file.kind === "roster" && !isBundled(file.path));
  rosters.value = [...rosters.peek().filter((sent) => "data" in sent), ...own.map(({ path }) => ({ path }))];
  if (!own.length) notify("The workbench's folder has no .roster, .ros or .rosz files.", true);
}

export function OrganiserTab() {
  const [sent, chosen, drafts] = [rosters.value, terms.value, ruleDrafts.value];
  const reply = useReply(
    async (signal) => (sent.length ? api.event({ rosters: sent, ...chosen, drafts }, signal) : null),
    [sent, chosen, drafts],
    // `files` changes when the user comes back from another window, where a pack may have been edited.
    files.value,
  );
  const set = (change: Partial<TermsRequest>) => (terms.value = { ...terms.peek(), ...change });
  return (
    <main class="organiser">
      <h2>Check an event's rosters</h2>
      <div class="fields">
        <Field label="Pack">
          {(id) => (
            <select
              id={id}
              value={chosen.variants ? (chosen.variants[0] ?? NO_PACK) : ""}
              onChange={({ currentTarget: { value } }) =>
                set({ variants: value === NO_PACK ? [] : value ? [value] : null })
              }
            >
              <option value="">{chosen.rulebook ? "None" : "As each roster says"}</option>
              <option value={NO_PACK}>No house rules</option>
              <BookOptions books={availableBooks("", "variant")} />
            </select>
          )}
        </Field>
        <Field label="Rulebook">
          {(id) => (
            <select
              id={id}
              value={chosen.rulebook ?? ""}
              onChange={(event) => set({ rulebook: event.currentTarget.value || null })}
            >
              <option value="">As each roster says</option>
              <BookOptions books={[...availableGames(), ...availableBooks("", "rulebook")]} />
            </select>
          )}
        </Field>
        <Field label="Points">
          {(id) => (
            <TextInput
              id={id}
              class="number-input"
              inputMode="decimal"
              value={String(chosen.points ?? "")}
              onCommit={(value) => set({ points: value || null })}
            />
          )}
        </Field>
      </div>
      <div class={`dropzone ${sent.length ? "" : "is-empty"}`}>
        <p>Drop the players' lists here, or a folder or zip of them.</p>
        <FileButton label="Choose files…" many onFiles={addChosenFiles} />
        <FileButton label="Choose a folder…" folder onFiles={addChosenFiles} />
        <button onClick={() => addFolderRosters().catch(notifyError)}>Use the workbench's folder</button>
        {sent.length > 0 && <button onClick={() => (rosters.value = [])}>Clear</button>}
      </div>
      {Object.keys(drafts).length > 0 && (
        <p class="caution">Unsaved rules stand in for their files: {Object.keys(drafts).join(", ")}.</p>
      )}
      {sent.length > 0 && !reply && <Progress>Checking {sent.length}…</Progress>}
      {reply instanceof Error ? <ErrorMessage error={reply} /> : reply && <ResultsTable event={reply} />}
    </main>
  );
}

function ResultsTable({ event: { results, summary, cautions, csv, figures } }: { event: EventReply }) {
  return (
    <>
      <div class="event-summary">
        <div role="status">
          <b>{summary[0]}</b>
          {summary.slice(1).map((line) => (
            <p class="muted small">{line}</p>
          ))}
        </div>
        <button class="primary" onClick={() => download("results.csv", csv)}>
          Download CSV
        </button>
      </div>
      {cautions.map((caution) => (
        <p class="caution">
          <Message text={caution} />
        </p>
      ))}
      <table>
        <thead>
          <tr>
            <th>Roster</th>
            <th>Verdict</th>
            <th>Points</th>
            {figures.map((label) => (
              <th>{label}</th>
            ))}
            <th>Why</th>
          </tr>
        </thead>
        <tbody>
          {results.map((each) => (
            <ResultRow key={each.file} result={each} />
          ))}
        </tbody>
      </table>
    </>
  );
}

function ResultRow({
  result: { file, army, verdict, spent, rules, reason, findings, rulebook, shown },
}: {
  result: EventRow;
}) {
  return (
    <tr>
      <th scope="row">
        {army || file}{" "}
        <small>{[army && file, rulebook, rules && `rules ${rules}`].filter(Boolean).join(", ")}</small>
      </th>
      <td>
        <VerdictBadge verdict={verdict} />
      </td>
      <td class="spent">{spent}</td>
      {shown.map((value) => (
        <td class="spent">{value}</td>
      ))}
      <td>
        {reason && (
          <details>
            <summary>
              <Message text={reason} />{" "}
              {findings.length > 1 && <span class="muted">And {findings.length - 1} more.</span>}
            </summary>
            <ul class="findings">
              {findings.slice(0, 100).map(({ severity, rule, message, detail, quotes }) => (
                <li class={`finding ${severity}`}>
                  <b>{rule}</b> <Message text={message} />
                  {detail && (
                    <p class="say">
                      <Message text={detail} />
                    </p>
                  )}
                  {quotes.map(([place, line]) => (
                    <p class="small">
                      <span class="muted">{place?.replace("bundled:", "")}</span>{" "}
                      {line && <code>{line}</code>}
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
