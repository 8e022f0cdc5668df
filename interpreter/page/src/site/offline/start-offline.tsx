// Starts the service worker and the watch for updates, once they cannot delay the first verdict.
import { effect } from "@preact/signals";
import { render } from "preact";
import type { Answer, Transport } from "../../api/client";
import type { SiteIndex } from "../../api/types";
import { dialog, notify } from "../../state/ui";
import { savedArmies } from "./army-changes";
import { NOT_FETCHED, refusal } from "../messages";
import { watchInstallability } from "./offline-dialog";
import { isPythonIdle, loading } from "../transport";
import { UpdateBar } from "./update-bar";
import { UpdateDialog } from "./update-dialog";
import { earlierSite, markSeen, update, UpdateWatcher } from "./updates";

/** The page sends its first requests one after another, with short gaps. */
const QUIET_MS = 500;
/** A failed request waits this long to learn whether an update is the cause. */
const LOOK_MS = 8000;
const REPLACED =
  "The club has published an update, and this part of the old site can no longer be downloaded. " +
  "Update, at the top of the page, to go on.";

function whenQuiet(run: () => void): void {
  const stop = effect(() => {
    if (!isPythonIdle.value) return;
    const timer = setTimeout(() => {
      stop();
      run();
    }, QUIET_MS);
    return () => clearTimeout(timer);
  });
}

/** Gives a transport like `transport`, which offers the update if a file of the site has gone from the host. */
export function startOffline(site: SiteIndex, transport: Transport): Transport {
  const watcher = new UpdateWatcher(site);
  const showDialog = () => (dialog.value = <UpdateDialog site={site} />);
  const place = document.createElement("div");
  place.setAttribute("aria-live", "polite");
  document.body.prepend(place);
  render(<UpdateBar site={site} watcher={watcher} />, place);
  watchInstallability();

  async function showWhatChanged() {
    if (!(await savedArmies()).length) {
      markSeen(site);
      notify("The rules have been updated.");
    } else if (!dialog.peek()) showDialog();
  }
  whenQuiet(() => {
    watcher.watch();
    // If Python fails, the bar still says that there was an update.
    if (earlierSite.peek()) showWhatChanged().catch(() => {});
    earlierSite.subscribe((earlier) => void (earlier || watcher.tidy()));
    // Python may have fetched a game, of which printing needs another part.
    loading.subscribe((progress) => progress && whenQuiet(() => watcher.tidy()));
  });

  let hasOffered = false;
  async function orUpdate(failure: Answer): Promise<Answer> {
    const looked = watcher.look().then(() => {
      // Only once, because the page repeats a failed check whenever it gets the focus.
      if (hasOffered || update.peek()?.state !== "ready") return;
      hasOffered = true;
      showDialog();
    });
    await Promise.race([looked, new Promise((resolve) => setTimeout(resolve, LOOK_MS))]);
    return update.peek() ? refusal(NOT_FETCHED, REPLACED) : failure;
  }
  return async (route, body, abort) => {
    const answer = await transport(route, body, abort);
    return answer.status === NOT_FETCHED ? orUpdate(answer) : answer;
  };
}
