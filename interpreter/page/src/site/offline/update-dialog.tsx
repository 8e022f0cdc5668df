// Shows what another version of the site makes of the player's armies, before an update or after it.
import { useLayoutEffect, useState } from "preact/hooks";
import type { SiteIndex } from "../../api/types";
import { closeDialog, Dialog, ErrorMessage, Message, useReply, VerdictBadge } from "../../components";
import { notifyError } from "../../state/ui";
import { clashingItems } from "../storage/own-work";
import { type ArmyChange, compareArmies, type Comparison, type Result } from "./army-changes";
import { acceptUpdate, earlierSite, markSeen, update } from "./updates";

const MAX_REASONS = 3;

/** Offers the update that is ready. If there is none, it shows what the last one changed. */
export function UpdateDialog({ site }: { site: SiteIndex }) {
  const newer = update.value?.state === "ready" ? update.value.site : null;
  const [older] = useState(earlierSite.peek() ?? site);
  const [percent, setPercent] = useState(0);
  // Until these have their new names, the update would check armies by the club's files in place of them.
  const clashing = newer ? clashingItems(newer) : [];
  const reply = useReply(
    async (abort) => (clashing.length ? null : compareArmies(older, newer ?? site, abort, setPercent)),
    [newer?.version],
  );
  const comparison = reply instanceof Error ? null : reply;
  // However the dialog is closed, the player has seen this.
  useLayoutEffect(() => (reply && !newer ? () => markSeen(site) : undefined), [reply]);
  // An army that the new version could not check now is compared again afterwards.
  const hasSeenAll = Boolean(comparison?.changes.every(({ after }) => after));
  return (
    <Dialog title={newer ? "The club has published an update" : "The rules have been updated"}>
      {clashing.length ? (
        <p>
          The club now uses a name that you have too: {clashing.join(", ")}. Yours will be renamed and kept,
          and your armies are compared once you have updated.
        </p>
      ) : comparison ? (
        <Changes comparison={comparison} />
      ) : reply ? (
        <ErrorMessage error={reply} />
      ) : (
        <p class="progress" role="status">
          <progress max={100} value={percent || undefined} /> Checking your armies under both…
        </p>
      )}
      {newer && <p class="muted">Until you update, this page checks lists by the old rules.</p>}
      <footer>
        {newer && <button onClick={closeDialog}>Later</button>}
        <button
          class="primary"
          onClick={newer ? () => acceptUpdate(newer, hasSeenAll).catch(notifyError) : closeDialog}
        >
          {newer ? "Update" : reply ? "OK" : "Later"}
        </button>
      </footer>
    </Dialog>
  );
}

function Changes({ comparison: { changes, unchanged } }: { comparison: Comparison }) {
  const subject = changes.length ? "Your other" : "Your";
  return (
    <>
      {changes.length > 0 && (
        <ul class="army-changes" aria-label="Armies that change">
          {changes.map((change) => (
            <ChangedArmy change={change} />
          ))}
        </ul>
      )}
      {unchanged === 1 && <p>{subject} army keeps its price and its verdict.</p>}
      {unchanged > 1 && (
        <p>
          {subject} {unchanged} armies keep their prices and their verdicts.
        </p>
      )}
      {changes.length + unchanged === 0 && <p>You have no saved armies that it could change.</p>}
    </>
  );
}

function ChangedArmy({ change: { army, before, after } }: { change: ArmyChange }) {
  const name = after?.name || before?.name;
  const place = [name && army.path, army.isDraft && (army.path ? "unsaved changes" : "not saved yet")];
  const reasons = (after?.errors ?? []).filter((error) => !before?.errors.includes(error));
  return (
    <li>
      <p>
        <b>{name || army.path || "Unnamed army"}</b> <small>{place.filter(Boolean).join(", ")}</small>
      </p>
      <ResultLine label="Old" result={before} />
      <ResultLine label="New" result={after} />
      {reasons.slice(0, MAX_REASONS).map((reason) => (
        <p class="small">
          <Message text={reason} />
        </p>
      ))}
      {reasons.length > MAX_REASONS && <small>Open the army to see the rest.</small>}
    </li>
  );
}

function ResultLine({ label, result }: { label: string; result: Result | null }) {
  return (
    <p class="result-line">
      <span class="muted">{label}</span>{" "}
      {result ? (
        <>
          <VerdictBadge verdict={result.verdict} /> <span>{result.price}</span>
        </>
      ) : (
        <span>Not checked, since those rules could not be loaded.</span>
      )}
    </p>
  );
}
