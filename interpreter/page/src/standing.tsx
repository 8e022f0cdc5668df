// How the roster stands: its verdict and total, each category against its bounds, and the findings.
import { built, busy, trouble } from "./building";
import { roster } from "./desk";
import { ruleDrafts } from "./drafts";
import { changeRule, showRule } from "./house-rules";
import { Stamp, Trouble, Words } from "./parts";
import type { Built, Finding, Place } from "./replies";
import { baseName, complain, pane } from "./shell";

const MOST_FINDINGS = 100;

const isBlank = (now: Built) => Boolean(now.army?.whole && !now.army.rows.length && !now.totals.length);

export function Score() {
  const now = trouble.value ? null : built.value;
  return (
    <div class="score" role="status" aria-label="Verdict" aria-busy={busy.value}>
      {!now ? (
        <span class="stamp">{trouble.value ? "Not checked" : "Checking…"}</span>
      ) : isBlank(now) ? (
        <span class="stamp">No units yet</span>
      ) : (
        <Stamp verdict={now.report.verdict} />
      )}
      {now?.totals.map(({ currency, spent, limit, left, over }) => (
        <span class={`total ${over ? "over" : ""}`}>
          <b>{spent}</b> {limit && `of ${limit} `}
          {currency} {limit && <small>{`${left} ${over ? "over" : "left"}`}</small>}
        </span>
      ))}
    </div>
  );
}

export function Standing() {
  const now = built.value;
  const unsaved = Object.keys(ruleDrafts.value);
  if (trouble.value || !now)
    return (
      <section class="standing" aria-label="Findings">
        <Trouble error={trouble.value} />
        {trouble.value && <p class="soft">What you type is kept in this browser.</p>}
      </section>
    );
  const findings = isBlank(now) ? [] : now.report.findings;
  return (
    <section class="standing" aria-label="Findings" tabIndex={0} aria-busy={busy.value}>
      <div class="bars">
        {now.bars.map((bar) => (
          <div class={`bar ${bar.kept ? "" : "broken"}`} role="group" aria-label={bar.category}>
            <span>{bar.category}</span>
            <span class="track" aria-hidden="true">
              <span class="fill" style={{ width: `${Math.max(0, bar.length) / 10}%` }} />
              {bar.marks.map(
                (mark) => mark <= 1000 && <span class="mark" style={{ left: `${mark / 10}%` }} />,
              )}
            </span>
            <b>{bar.points}</b>
            <small>{bar.bounds}</small>
          </div>
        ))}
      </div>
      {Object.entries(now.report.shown).map(([label, value]) => (
        <p>
          {label}: <b>{value}</b>
        </p>
      ))}
      <ul class="findings">
        {findings.slice(0, MOST_FINDINGS).map((finding, place) => (
          <Remark finding={finding} wording={now.wordings[place] ?? null} />
        ))}
      </ul>
      {findings.length > MOST_FINDINGS && <p class="soft">And {findings.length - MOST_FINDINGS} more.</p>}
      {isBlank(now) && (
        <p class="soft">Each change is checked against the rules, and anything amiss shows here.</p>
      )}
      {!now.report.findings.length && <p class="all-well">Every rule is kept.</p>}
      {unsaved.length > 0 && (
        <p class="soft small">Unsaved rules stand in for their files: {unsaved.join(", ")}.</p>
      )}
    </section>
  );
}

export function RuleLink({ source }: { source: Place }) {
  return (
    <button class="link" onClick={() => showRule(source).catch(complain)}>
      {baseName(source.file)}:{source.line}
    </button>
  );
}

function Remark({ finding, wording }: { finding: Finding; wording: string | null }) {
  const { severity, rule, message, say, citation, line, source } = finding;
  const goToLine = () => {
    pane.value = "text";
    roster.editor.goTo(line ?? 1);
  };
  return (
    <li class={`finding ${severity}`}>
      <p>
        <b>{rule ?? (severity === "error" ? "Error" : "Warning")}</b> <Words text={message} />
      </p>
      {(say || citation) && (
        <p class="say">
          {say} {citation && `(${citation})`}
        </p>
      )}
      <p class="leads">
        {line && (
          <button class="link" onClick={goToLine}>
            Roster line {line}
          </button>
        )}
        {source && <RuleLink source={source} />}
        {wording && source && (
          <button class="link" onClick={() => changeRule(wording, source).catch(complain)}>
            Change this rule
          </button>
        )}
      </p>
    </li>
  );
}
