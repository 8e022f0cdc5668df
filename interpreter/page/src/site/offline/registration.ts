// The page's dealings with its service worker.
import type { SiteIndex } from "../../api/types";
import { BASE } from "./kept-files";
import type { ToServiceWorker } from "../messages";

const NO_ANSWER_MS = 10_000;

/** There is none over plain http, nor in some private windows. */
export const hasServiceWorkers = "serviceWorker" in navigator && "locks" in navigator;

/** The browser gives the nearest registration, which may be that of another club's site above this one. */
export async function ownRegistration(): Promise<ServiceWorkerRegistration | null> {
  const found = hasServiceWorkers && (await navigator.serviceWorker.getRegistration(BASE).catch(() => null));
  return found && found.scope === BASE ? found : null;
}

/** Resolves to false if the worker is thrown away instead. */
function reaches(worker: ServiceWorker, states: ServiceWorkerState[]): Promise<boolean> {
  return new Promise((resolve) => {
    function look() {
      if (states.includes(worker.state)) resolve(true);
      else if (worker.state === "redundant") resolve(false);
    }
    worker.addEventListener("statechange", look);
    look();
  });
}

/**
 * Installs the host's service worker, unless it is here already. That is `incomplete` if one of its version's
 * files could not be had, and `unavailable` if the host did not answer or the browser refuses.
 */
export async function install(
  onDownload: () => void = () => {},
): Promise<"installed" | "incomplete" | "unavailable"> {
  if (!hasServiceWorkers) return "unavailable";
  const known = await ownRegistration();
  const registration = await (
    known?.update().then(() => known) ??
    navigator.serviceWorker.register(`${BASE}service-worker.js`, { updateViaCache: "none" })
  ).catch(() => null);
  if (!registration) return "unavailable";
  const { installing, active } = registration;
  if (!installing) return "installed";
  onDownload();
  // The first one does not wait to be accepted.
  const states: ServiceWorkerState[] = active ? ["installed", "activating", "activated"] : ["activated"];
  return (await reaches(installing, states)) ? "installed" : "incomplete";
}

/** The version that a service worker serves. */
export function siteOf(worker: ServiceWorker | null | undefined): Promise<SiteIndex | null> {
  return new Promise((resolve) => {
    if (!worker) return resolve(null);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }) => resolve(data);
    setTimeout(() => resolve(null), NO_ANSWER_MS);
    worker.postMessage("site" satisfies ToServiceWorker, [port2]);
  });
}

/** Puts the service worker that is waiting in charge, if there is one. Open pages keep their own versions. */
export async function activateWaiting(): Promise<void> {
  const waiting = (await ownRegistration())?.waiting;
  if (!waiting) return;
  waiting.postMessage("activate" satisfies ToServiceWorker);
  await reaches(waiting, ["activated"]);
}
