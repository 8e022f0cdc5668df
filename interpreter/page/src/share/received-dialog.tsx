// Shows the army in a link that was opened. Nothing of it is kept until the player asks.
import { useEffect, useState } from "preact/hooks";
import { api } from "../api/client";
import type { LinkVerdict, OpenLinkReply } from "../api/types";
import { FindingText, Totals } from "../army/findings";
import { closeDialog, Dialog, ErrorMessage, Progress, useReply, VerdictBadge } from "../components";
import { listFiles } from "../files/folder";
import { drafts, ruleDrafts } from "../state/drafts";
import { openRoster } from "../state/open-documents";
import { flushEdits } from "../state/roster-sync";
import { dialog, notify, pane, tab } from "../state/ui";

const MAX_FINDINGS = 20;

/**
 * Whether the text is a link to an army, perhaps after a line of words as in a chat. In a list, a link can
 * only be in a comment. Python reads the rest, and says so if it is damaged.
 */
export function isArmyLink(text: string): boolean {
  const opening = text.trim().split(/\n\s*/, 2);
  return /^\s*\S*#army(=|%3D|$)/i.test(text) || opening.some((line) => /^[^#]+#army(=|%3D)/i.test(line));
}

export function showLink(link: string): void {
  dialog.value = <ReceivedDialog key={link} link={link} />;
}

/** Opens the link in the page's address, and any that is put there later. */
export function watchLinks(): void {
  const look = () => isArmyLink(location.hash) && showLink(location.hash);
  addEventListener("hashchange", look);
  look();
}

function ReceivedDialog({ link }: { link: string }) {
  const reply = useReply((signal) => api.openLink({ link, drafts: ruleDrafts.peek() }, signal), []);
  useEffect(
    // The link stays in the address until then, so that it survives a reload.
    () => () => void (location.hash === link && history.replaceState(null, "", location.pathname)),
    [],
  );
  return (
    <Dialog title="A shared army">
      {!reply ? (
        <Progress>Checking it…</Progress>
      ) : reply instanceof Error ? (
        <ErrorMessage error={reply} />
      ) : (
        <Received link={link} opened={reply} />
      )}
    </Dialog>
  );
}

function Received({ link, opened }: { link: string; opened: OpenLinkReply }) {
  const { army, text, files, club, other, sent_fingerprint: sent } = opened;
  const [isKeeping, setIsKeeping] = useState(false);
  const [error, setError] = useState<unknown>(null);
  function keepArmy(withRules: boolean) {
    setIsKeeping(true);
    setError(null);
    keep(link, withRules)
      .catch(setError)
      .finally(() => setIsKeeping(false));
  }
  return (
    <>
      {army && <p class="shared-name">“{army}”</p>}
      {opened.are_files_ignored && (
        <p class="caution">
          The link brings rules of its own. This page keeps to the event's, and ignores them.
        </p>
      )}
      <JudgedBy verdict={club} sent={sent} unloaded="The club's rules cannot check it" />
      {other && <h3>With the rules that it was sent with</h3>}
      {other && <JudgedBy verdict={other} sent={sent} unloaded="The rules that it names do not load" />}
      <details open>
        <summary>The list, as it was sent</summary>
        <pre tabIndex={0}>{text}</pre>
      </details>
      {Object.entries(files).map(([path, rules]) => (
        <details>
          <summary>
            The link's <code>{path}</code>
          </summary>
          <pre tabIndex={0}>{rules}</pre>
        </details>
      ))}
      <footer class="keep-buttons">
        <ErrorMessage error={error} />
        {isKeeping && <Progress>Keeping it…</Progress>}
        {other && (
          <button disabled={isKeeping} onClick={() => keepArmy(true)}>
            Keep as sent
          </button>
        )}
        <button class="primary" disabled={isKeeping} onClick={() => keepArmy(false)}>
          {other ? "Keep with the club's rules" : "Keep this army"}
        </button>
      </footer>
    </>
  );
}

/** `unloaded` is the heading if the rules do not load. */
function JudgedBy({ verdict, sent, unloaded }: { verdict: LinkVerdict; sent: string; unloaded: string }) {
  const { report, totals, rules, is_as_sent: isAsSent } = verdict;
  const { findings } = report;
  return (
    <section
      class={`judged-by ${rules?.is_clubs ? "" : "other-rules"}`}
      aria-label={rules?.label ?? unloaded}
    >
      <p class="whose-rules">{rules?.label ?? unloaded}</p>
      <div class="score">
        <VerdictBadge verdict={report.verdict} />
        <Totals totals={totals} />
      </div>
      {rules && (
        <p class={isAsSent === false ? "caution" : "small muted"}>
          Fingerprint <code>{rules.fingerprint}</code>
          {isAsSent && ", the same as the sender's"}
          {isAsSent === false && (
            <>
              . The sender's is <code>{sent}</code>, so they used other rules
            </>
          )}
          .
        </p>
      )}
      <ul class="findings">
        {findings.slice(0, MAX_FINDINGS).map((finding) => (
          <li class={`finding ${finding.severity}`}>
            <FindingText finding={finding} />
          </li>
        ))}
      </ul>
      {findings.length > MAX_FINDINGS && <p class="muted">And {findings.length - MAX_FINDINGS} more.</p>}
    </section>
  );
}

async function keep(link: string, withRules: boolean): Promise<void> {
  await flushEdits();
  // The drafts of armies are sent too, so that the new file does not take the name of one.
  const unsaved = Object.fromEntries(drafts.peek().flatMap(({ path, text }) => (path ? [[path, text]] : [])));
  const { path } = await api.keepLink({ link, with_rules: withRules, drafts: unsaved });
  await listFiles();
  await openRoster.open(path);
  closeDialog();
  tab.value = "army";
  pane.value = "main";
  notify(`Kept as ${path}.`);
}
