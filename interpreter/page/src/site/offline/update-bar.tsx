// A line above the page, which stays for as long as its rules are, or may be, out of date.
import type { ComponentChildren } from "preact";
import type { SiteIndex } from "../../api/types";
import { dialog, notifyError } from "../../state/ui";
import { UpdateDialog } from "./update-dialog";
import { acceptUpdate, earlierSite, isHostSilent, lastLook, update, type UpdateWatcher } from "./updates";

/** An evening without a signal is not worth a warning. */
const TRUSTED_MS = 24 * 60 * 60_000;

export const dateOf = (time: number): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

function Bar({ text, children }: { text: string; children?: ComponentChildren }) {
  return (
    <section class="update-bar" aria-label="Updates">
      <p>{text}</p>
      {children}
    </section>
  );
}

export function UpdateBar({ site, watcher }: { site: SiteIndex; watcher: UpdateWatcher }) {
  const [found, looked] = [update.value, lastLook.value];
  const showChanges = () => (dialog.value = <UpdateDialog site={site} />);
  const tryAgain = <button onClick={() => watcher.look()}>Try again</button>;
  if (found?.state === "ready")
    return (
      <Bar text="These rules are out of date.">
        <button onClick={showChanges}>What changes</button>
        <button class="primary" onClick={() => acceptUpdate(found.site, false).catch(notifyError)}>
          Update
        </button>
      </Bar>
    );
  if (found?.state === "downloading")
    return <Bar text="These rules are out of date. Downloading the update…" />;
  if (found)
    return (
      <Bar text="These rules are out of date, and the update could not be downloaded whole.">{tryAgain}</Bar>
    );
  if (earlierSite.value)
    return (
      <Bar text="The rules have been updated.">
        <button onClick={showChanges}>What changed</button>
      </Bar>
    );
  if (isHostSilent.value && looked && Date.now() - looked.time > TRUSTED_MS)
    return <Bar text={`Offline. These rules were up to date on ${dateOf(looked.time)}.`}>{tryAgain}</Bar>;
  return null;
}
