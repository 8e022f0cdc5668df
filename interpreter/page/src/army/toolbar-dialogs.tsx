// The dialogs that the toolbar opens: Fix, Fill, Explain, Print and Save as .rosz.
import { useMemo, useState } from "preact/hooks";
import { api } from "../api/client";
import type { PriceBreakdown } from "../api/report";
import { site } from "../api/site";
import { copyText, NOT_COPIED } from "../clipboard";
import { closeDialog, Dialog, ErrorMessage, Message, Progress, useReply } from "../components";
import { baseName, download, files } from "../files/folder";
import { solverLoading } from "../site/transport";
import { currentRoster, openRoster, rosterRequest } from "../state/open-documents";
import { latestBuild, rosterAfterEdits } from "../state/roster-sync";
import { notify } from "../state/ui";
import { RuleLink } from "./findings";
import { usePrintedSheet } from "./printed-sheet";

/** Changes when another tab or program changes the roster or its rules while a dialog is open. */
export const useRosterInputs = () => useMemo(() => ({}), [rosterRequest.value, files.value]);

const JOBS = {
  fix: { title: "Fix the roster", waiting: "Looking for the nearest legal roster…" },
  fill: { title: "Fill the roster", waiting: "Spending the points that are left…" },
};

const NO_SOLVER = "This site was published without the solver, so it has no Fix or Fill.";

export function SolveDialog({ job }: { job: "fix" | "fill" }) {
  const [seed, setSeed] = useState(0);
  const reply = useReply(
    async (signal) => {
      if (site && !site.solver) throw new Error(NO_SOLVER);
      const sent = await rosterAfterEdits();
      return { before: sent.text, ...(await api.solve(job, sent, seed, signal)) };
    },
    [seed],
  );
  const solved = reply instanceof Error ? null : reply;
  const text = solved?.text === solved?.before ? null : solved?.text;
  function apply() {
    closeDialog();
    if (!text || currentRoster().text !== solved?.before)
      return notify("The roster has changed meanwhile. Try again.", true);
    openRoster.editor.replace(text);
  }
  const loading = solverLoading.value;
  return (
    <Dialog title={JOBS[job].title}>
      {!reply && (
        <Progress percent={loading?.percent}>{loading ? `${loading.step}…` : JOBS[job].waiting}</Progress>
      )}
      <ErrorMessage error={reply instanceof Error && reply} />
      {solved && (
        <div role="status">
          <p>
            <Message text={solved.summary} />
          </p>
          <ul class="changes">
            {[...solved.changes, ...solved.reasons].map((line) => (
              <li>
                <Message text={line} />
              </li>
            ))}
          </ul>
        </div>
      )}
      <footer>
        <button onClick={closeDialog}>{reply && !text ? "OK" : "Cancel"}</button>
        {text && job === "fill" && <button onClick={() => setSeed(seed + 1)}>Try another</button>}
        {text && (
          <button class="primary" onClick={apply}>
            Make these changes
          </button>
        )}
      </footer>
    </Dialog>
  );
}

export function ExplainDialog() {
  const reply = useReply(() => rosterAfterEdits().then(api.explain), [], useRosterInputs());
  const found = reply instanceof Error ? null : reply?.explanation;
  return (
    <Dialog title="How it is worked out" wide>
      {!reply && <Progress>Working it out…</Progress>}
      <ErrorMessage error={reply instanceof Error && reply} />
      {found?.gap && <p class="caution">{found.gap}</p>}
      {found && found.prices.length > 0 && <h3>Prices</h3>}
      <PriceList sums={found?.prices ?? []} />
      {found && found.rules.length > 0 && <h3>Rules</h3>}
      <ul class="rule-results">
        {found?.rules.map(({ rule, advice, of, result, figures, source }) => (
          <li>
            <span class={`result ${result}`}>{result}</span>
            <div>
              <b>{rule}</b> {advice && "(advice) "}for {of ?? "the army"} <RuleLink source={source} />
              {figures.map((figure) => (
                <p class="muted">{figure}</p>
              ))}
            </div>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}

function PriceList({ sums }: { sums: PriceBreakdown[] }) {
  return (
    <ul class="price-list">
      {sums.map(({ name, working, currency, steps, inside }) => (
        <li>
          <b>{name}:</b> {working} {currency !== "points" && currency}
          {steps.map(({ text, source }) => (
            <p class="muted">
              {text} <RuleLink source={source} />
            </p>
          ))}
          <PriceList sums={inside} />
        </li>
      ))}
    </ul>
  );
}

const fileStem = () =>
  baseName(openRoster.path.peek() ?? "").replace(/\.roster$/, "") ||
  latestBuild.peek()?.header.army ||
  "roster";

export function RoszDialog() {
  const reply = useReply(() => rosterAfterEdits().then(api.rosz), [], useRosterInputs());
  const file = reply instanceof Error ? null : reply;
  function save(data: string) {
    download(
      `${fileStem()}.rosz`,
      Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0)),
    );
    closeDialog();
  }
  return (
    <Dialog title="Save as .rosz">
      <p>New Recruit and BattleScribe open this file. It goes where your browser keeps its downloads.</p>
      {!reply && <Progress>Writing it…</Progress>}
      <ErrorMessage error={reply instanceof Error && reply} />
      {file?.warnings.map((warning) => (
        <p class="caution">{warning}</p>
      ))}
      {file && (
        <footer>
          <button class="primary" onClick={() => save(file.data)}>
            Download
          </button>
        </footer>
      )}
    </Dialog>
  );
}

const FORMATS = { html: "Sheet to play from", txt: "Text for a forum", md: "Markdown" };

export function PrintDialog() {
  const [format, setFormat] = useState<keyof typeof FORMATS>("html");
  const reply = useReply(
    async () => ({ format, ...(await api.print(await rosterAfterEdits(), format)) }),
    [format],
    useRosterInputs(),
  );
  const printed = reply instanceof Error ? null : reply;
  usePrintedSheet(printed?.format === "html" ? printed.text : null);
  return (
    <Dialog title="Print" wide>
      <div class="format-switcher" role="group" aria-label="Form">
        {Object.entries(FORMATS).map(([key, label]) => (
          <button aria-pressed={key === format} onClick={() => setFormat(key as typeof format)}>
            {label}
          </button>
        ))}
      </div>
      {!reply && <Progress>Laying it out…</Progress>}
      <ErrorMessage error={reply instanceof Error && reply} />
      {printed?.format === "html" ? (
        <iframe title="The printed roster" sandbox="allow-same-origin" srcdoc={printed.text} />
      ) : (
        printed && <pre tabIndex={0}>{printed.text}</pre>
      )}
      {printed && (
        <footer>
          <button onClick={() => download(`${fileStem()}.${format}`, printed.text)}>Download</button>
          {format === "html" ? (
            <button class="primary" onClick={() => window.print()}>
              Print, or save as PDF
            </button>
          ) : (
            <button
              class="primary"
              onClick={() =>
                copyText(printed.text)
                  .then(closeDialog)
                  .then(
                    () => notify("Copied."),
                    () => notify(NOT_COPIED, true),
                  )
              }
            >
              Copy
            </button>
          )}
        </footer>
      )}
    </Dialog>
  );
}
