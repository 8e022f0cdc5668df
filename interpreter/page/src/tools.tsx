// Fix, fill, explain and print.
import { useRef, useState } from "preact/hooks";
import { api } from "./api";
import { built, settledRoster } from "./building";
import { currentRoster, roster } from "./desk";
import { closeDialog, Dialog, Trouble, useAnswer, Waiting, Words } from "./parts";
import type { Sum } from "./replies";
import { baseName, download, tell } from "./shell";
import { RuleLink } from "./standing";

const JOBS = {
  fix: { title: "Fix the roster", waiting: "Looking for the nearest legal roster…" },
  fill: { title: "Fill the roster", waiting: "Spending the points that are left…" },
};

export function Solve({ job }: { job: "fix" | "fill" }) {
  const [seed, setSeed] = useState(0);
  const answer = useAnswer(
    async (signal) => {
      const sent = await settledRoster();
      return { before: sent.text, ...(await api.solve(job, sent, seed, signal)) };
    },
    [seed],
  );
  const solved = answer instanceof Error ? null : answer;
  const text = solved?.text === solved?.before ? null : solved?.text;
  function apply() {
    closeDialog();
    if (!text || currentRoster().text !== solved?.before)
      return tell("The roster has changed meanwhile. Try again.", true);
    roster.editor.replace(text);
  }
  return (
    <Dialog title={JOBS[job].title}>
      {!answer && <Waiting>{JOBS[job].waiting}</Waiting>}
      <Trouble error={answer instanceof Error && answer} />
      {solved && (
        <div role="status">
          <p>
            <Words text={solved.summary} />
          </p>
          <ul class="changes">
            {[...solved.changes, ...solved.reasons].map((line) => (
              <li>
                <Words text={line} />
              </li>
            ))}
          </ul>
        </div>
      )}
      <footer>
        <button onClick={closeDialog}>{answer && !text ? "OK" : "Cancel"}</button>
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

export function Explain() {
  const answer = useAnswer(() => settledRoster().then(api.explain), []);
  const found = answer instanceof Error ? null : answer?.explanation;
  return (
    <Dialog title="How it is worked out" wide>
      {!answer && <Waiting>Working it out…</Waiting>}
      <Trouble error={answer instanceof Error && answer} />
      {found?.gap && <p class="caution">{found.gap}</p>}
      {found && found.prices.length > 0 && <h3>Prices</h3>}
      <Sums sums={found?.prices ?? []} />
      {found && found.rules.length > 0 && <h3>Rules</h3>}
      <ul class="rulings">
        {found?.rules.map(({ rule, advice, of, result, figures, source }) => (
          <li>
            <span class={`result ${result}`}>{result}</span>
            <div>
              <b>{rule}</b> {advice && "(advice) "}for {of ?? "the army"} <RuleLink source={source} />
              {figures.map((figure) => (
                <p class="soft">{figure}</p>
              ))}
            </div>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}

function Sums({ sums }: { sums: Sum[] }) {
  return (
    <ul class="sums">
      {sums.map(({ name, working, currency, steps, inside }) => (
        <li>
          <b>{name}:</b> {working} {currency !== "points" && currency}
          {steps.map(({ text, source }) => (
            <p class="soft">
              {text} <RuleLink source={source} />
            </p>
          ))}
          <Sums sums={inside} />
        </li>
      ))}
    </ul>
  );
}

const FORMATS = { html: "Sheet to play from", txt: "Text for a forum", md: "Markdown" };

export function Print() {
  const [format, setFormat] = useState<keyof typeof FORMATS>("html");
  const answer = useAnswer(
    async () => ({ format, ...(await api.print(await settledRoster(), format)) }),
    [format],
  );
  const printed = answer instanceof Error ? null : answer;
  const frame = useRef<HTMLIFrameElement>(null);
  const stem =
    baseName(roster.path.peek() ?? "").replace(/\.roster$/, "") || built.peek()?.header.army || "roster";
  return (
    <Dialog title="Print" wide>
      <div class="switch" role="group" aria-label="Form">
        {Object.entries(FORMATS).map(([key, label]) => (
          <button aria-pressed={key === format} onClick={() => setFormat(key as typeof format)}>
            {label}
          </button>
        ))}
      </div>
      {!answer && <Waiting>Laying it out…</Waiting>}
      <Trouble error={answer instanceof Error && answer} />
      {printed?.format === "html" ? (
        <iframe
          ref={frame}
          title="The printed roster"
          sandbox="allow-same-origin allow-modals"
          srcdoc={printed.text}
        />
      ) : (
        printed && <pre tabIndex={0}>{printed.text}</pre>
      )}
      {printed && (
        <footer>
          <button onClick={() => download(`${stem}.${format}`, printed.text)}>Download</button>
          {format === "html" ? (
            <button class="primary" onClick={() => frame.current?.contentWindow?.print()}>
              Print, or save as PDF
            </button>
          ) : (
            <button
              class="primary"
              onClick={() =>
                navigator.clipboard
                  .writeText(printed.text)
                  .then(closeDialog)
                  .then(() => tell("Copied."))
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
