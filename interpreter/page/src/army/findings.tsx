// The result of the check: the verdict and totals, a bar for each category, and the findings.
import type { Finding, SourceLine } from "../api/report";
import type { BuildReply, CurrencyTotal } from "../api/types";
import { ErrorMessage, Message, VerdictBadge } from "../components";
import { baseName } from "../files/folder";
import { changeRule, showRule } from "../rules/house-rules";
import { ruleDrafts } from "../state/drafts";
import { openRoster } from "../state/open-documents";
import { buildError, isBuilding, isVerdictLate, latestBuild } from "../state/roster-sync";
import { notifyError, pane } from "../state/ui";

const MAX_FINDINGS = 100;

const isBlank = (build: BuildReply) =>
  Boolean(build.army?.whole && !build.army.rows.length && !build.totals.length);

export function VerdictAndTotals() {
  const build = buildError.value || isVerdictLate.value ? null : latestBuild.value;
  return (
    <div class="score" role="status" aria-label="Verdict" aria-busy={isBuilding.value}>
      {!build ? (
        <span class="verdict-badge">{buildError.value ? "Not checked" : "Checking…"}</span>
      ) : isBlank(build) ? (
        <span class="verdict-badge">No units yet</span>
      ) : (
        <VerdictBadge verdict={build.report.verdict} />
      )}
      <Totals totals={build?.totals ?? []} />
      <WhoseRules />
    </div>
  );
}

/** It stays while a check runs, so that the page below does not jump. */
function WhoseRules() {
  const rules = latestBuild.value?.rules;
  return rules ? <p class={`whose-rules ${rules.is_clubs ? "" : "other-rules"}`}>{rules.label}</p> : null;
}

export function Totals({ totals }: { totals: CurrencyTotal[] }) {
  return (
    <>
      {totals.map(({ currency, spent, limit, left, over }) => (
        <span class={`total ${over ? "over" : ""}`}>
          <b>{spent}</b> {limit && `of ${limit} `}
          {currency} {limit && <small>{`${left} ${over ? "over" : "left"}`}</small>}
        </span>
      ))}
    </>
  );
}

export function FindingsPane() {
  const build = latestBuild.value;
  const unsaved = Object.keys(ruleDrafts.value);
  if (buildError.value || !build)
    return (
      <section class="findings-pane" aria-label="Findings">
        <ErrorMessage error={buildError.value} />
        {buildError.value && <p class="muted">What you type is kept in this browser.</p>}
      </section>
    );
  const findings = isBlank(build) ? [] : build.report.findings;
  return (
    <section class="findings-pane" aria-label="Findings" tabIndex={0} aria-busy={isBuilding.value}>
      <div class="bars">
        {build.bars.map((bar) => (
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
      {Object.entries(build.report.shown).map(([label, value]) => (
        <p>
          {label}: <b>{value}</b>
        </p>
      ))}
      <ul class="findings">
        {findings.slice(0, MAX_FINDINGS).map((finding, index) => (
          <FindingItem finding={finding} isChangeable={build.changeable[index] ?? false} />
        ))}
      </ul>
      {findings.length > MAX_FINDINGS && <p class="muted">And {findings.length - MAX_FINDINGS} more.</p>}
      {isBlank(build) && (
        <p class="muted">Each change is checked against the rules, and anything amiss shows here.</p>
      )}
      {!build.report.findings.length && !isVerdictLate.value && (
        <p class="no-findings">Every rule is kept.</p>
      )}
      {unsaved.length > 0 && (
        <p class="muted small">Checked with your unsaved changes to {unsaved.join(", ")}.</p>
      )}
    </section>
  );
}

export function RuleLink({ source }: { source: SourceLine }) {
  return (
    <button class="link" onClick={() => showRule(source).catch(notifyError)}>
      {baseName(source.file)}:{source.line}
    </button>
  );
}

export function FindingText({ finding }: { finding: Finding }) {
  const { severity, heading, message, say, citation } = finding;
  const cited = citation ? ` (${citation})` : "";
  const [first, below] = say ? [say + cited, message] : [message, cited];
  return (
    <>
      <p>
        <b>{heading ?? (severity === "error" ? "Error" : "Warning")}</b> <Message text={first} />
      </p>
      {below && (
        <p class="say">
          <Message text={below} />
        </p>
      )}
    </>
  );
}

function FindingItem({ finding, isChangeable }: { finding: Finding; isChangeable: boolean }) {
  const { severity, line, source } = finding;
  const goToLine = () => {
    pane.value = "text";
    openRoster.editor.goTo(line ?? 1);
  };
  return (
    <li class={`finding ${severity}`}>
      <FindingText finding={finding} />
      <p class="finding-links">
        {line && (
          <button class="link" onClick={goToLine}>
            Roster line {line}
          </button>
        )}
        {source && <RuleLink source={source} />}
        {isChangeable && (
          <button class="link" onClick={() => changeRule(finding).catch(notifyError)}>
            Change this rule
          </button>
        )}
      </p>
    </li>
  );
}
