// Says whether the site works offline, keeps all of it on request, and tells how to install it as an app.
import { signal } from "@preact/signals";
import { useLayoutEffect, useState } from "preact/hooks";
import type { SiteIndex } from "../../api/types";
import { Dialog, ErrorMessage } from "../../components";
import { dialog } from "../../state/ui";
import { keepEverything, offlineStatus, refreshOfflineStatus } from "./offline";
import { hasServiceWorkers } from "./registration";
import { dateOf } from "./update-bar";
import { lastLook, update } from "./updates";

/** Only Chromium has this event. */
type InstallEvent = Event & { prompt(): Promise<unknown> };

const NOT_KEPT = "Not everything could be kept. Check that you are online and have room, and try again.";

/** Only Apple's browsers have this. There, an installed app does not share the browser's storage. */
const isAppleApp = (navigator as { standalone?: boolean }).standalone;
const installEvent = signal<InstallEvent | null>(null);

export function watchInstallability(): void {
  addEventListener("beforeinstallprompt", (event) => (installEvent.value = event as InstallEvent));
  addEventListener("appinstalled", () => (installEvent.value = null));
}

const megabytes = (bytes: number) => `${Math.max(0.1, bytes / 1e6).toFixed(1)} MB`;

function readiness(): string {
  if (!hasServiceWorkers) return "This page cannot work offline.";
  return offlineStatus.value?.isReady ? "Ready to work offline." : "Not ready to work offline yet.";
}

/** The line at the end of the list of armies. */
export function OfflineLine({ site }: { site: SiteIndex }) {
  return (
    <footer>
      <span class="muted">{readiness()}</span>
      <button onClick={() => (dialog.value = <OfflineDialog site={site} />)}>Offline use…</button>
      {isAppleApp && (
        <small>
          This app keeps its own armies, apart from the browser's. To bring yours, make a backup in the
          browser and restore it here.
        </small>
      )}
    </footer>
  );
}

function OfflineDialog({ site }: { site: SiteIndex }) {
  const looked = lastLook.value;
  return (
    <Dialog title="Offline use">
      {hasServiceWorkers ? (
        <KeptFiles site={site} />
      ) : (
        <p>
          {readiness()}{" "}
          {isSecureContext
            ? "This browser does not allow it. A private window often does not."
            : "A browser allows that only at an address that starts with https."}
        </p>
      )}
      <h3>The rules</h3>
      <p>
        {update.value
          ? "The club has published an update, so these rules are out of date."
          : looked
            ? `These rules were up to date on ${dateOf(looked.time)}.`
            : "The page has not yet looked for an update."}
      </p>
      {hasServiceWorkers && <Installing />}
    </Dialog>
  );
}

function KeptFiles({ site }: { site: SiteIndex }) {
  const [state, setState] = useState<"idle" | "keeping" | "failed">("idle");
  useLayoutEffect(() => void refreshOfflineStatus(site), [site]);
  const status = offlineStatus.value;
  if (!status) return <p>{readiness()} This browser may be set to store nothing.</p>;
  const { isReady, totalBytes, missingBytes } = status;
  if (isReady && !missingBytes)
    return <p>Ready to work offline. The whole site is on this device, and takes {megabytes(totalBytes)}.</p>;
  function keep() {
    setState("keeping");
    keepEverything(site).then(
      () => setState("idle"),
      () => setState("failed"),
    );
  }
  return (
    <>
      <p>
        {readiness()} A faction is kept on this device once you have used it, and so are Fix and Fill. The
        whole site takes {megabytes(totalBytes)}.
      </p>
      <ErrorMessage error={state === "failed" && NOT_KEPT} />
      <p class="progress">
        <button class="primary" disabled={state === "keeping"} onClick={keep}>
          Keep everything ({megabytes(missingBytes)} more)
        </button>
        {state === "keeping" && <progress max={totalBytes} value={totalBytes - missingBytes} />}
      </p>
    </>
  );
}

function Installing() {
  const event = installEvent.value;
  if (isAppleApp || matchMedia("(display-mode: standalone)").matches) return null;
  function install() {
    // An event can be used only once.
    installEvent.value = null;
    void event?.prompt();
  }
  return (
    <>
      <h3>On your home screen</h3>
      {event ? (
        <button onClick={install}>Install as an app</button>
      ) : isAppleApp === false ? (
        <>
          <p>Press the browser's Share button, and choose Add to Home Screen.</p>
          <p class="caution">
            The app has storage of its own, so it starts without your armies. Make a backup here, and restore
            it there. Open the app once while you are online.
          </p>
        </>
      ) : (
        <p>Look for Install or Add to Home Screen in the browser's menu.</p>
      )}
    </>
  );
}
