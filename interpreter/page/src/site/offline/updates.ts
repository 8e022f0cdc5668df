// Notices that the club has published again, and moves the page to the new version when the player accepts.
import { signal } from "@preact/signals";
import { sitePath } from "../../api/site";
import type { SiteIndex } from "../../api/types";
import { flushEdits } from "../../state/roster-sync";
import { browserStore } from "../../state/storage";
import { BASE, keepVersion, NAME, removeOtherVersions } from "./kept-files";
import { keepDownloads, refreshOfflineStatus } from "./offline";
import { activateWaiting, hasServiceWorkers, install, ownRegistration, siteOf } from "./registration";

/** An `incomplete` update has been published, but could not be downloaded whole. */
export type Update = { state: "downloading" | "incomplete" } | { state: "ready"; site: SiteIndex };

/** When the host last answered, and the page's version if the host had another. */
interface LastLook {
  time: number;
  outdated: string | null;
}

const [SEEN, LAST_LOOK] = ["update:seen", "update:looked"];
/** Each open page holds a lock with this and its version, so that its files are not removed. */
const IN_USE = `${NAME}:version:`;
/** A static host may serve its old files for this long. */
const LOOK_AGAIN_MS = 10 * 60_000;

/** Null while the page is not known to be out of date. */
export const update = signal<Update | null>(null);
export const lastLook = signal<LastLook | null>(null);
export const isHostSilent = signal(false);
/** The version under which the player last knew their armies, if that is not the page's. */
export const earlierSite = signal<SiteIndex | null>(null);

/** Records that the player knows what this version makes of their armies. */
export function markSeen(site: SiteIndex): void {
  browserStore.write(SEEN, site, sitePath);
  earlierSite.value = null;
}

export async function acceptUpdate(newer: SiteIndex, hasSeenChanges: boolean): Promise<void> {
  await flushEdits();
  await activateWaiting();
  if (hasSeenChanges) markSeen(newer);
  location.reload();
}

/** The version that the host's page has. The service worker lets this request through. */
async function publishedSite(): Promise<SiteIndex | null> {
  try {
    const html = await (await fetch(BASE, { cache: "no-cache" })).text();
    const page = new DOMParser().parseFromString(html, "text/html");
    return JSON.parse(page.getElementById("site-index")?.textContent ?? "null");
  } catch {
    return null;
  }
}

export class UpdateWatcher {
  /**
   * Whether a service worker has served the page's version, which makes any other a later one. A page that came
   * straight from the host, as after a forced reload, may instead be ahead of its service worker.
   */
  private wasInstalled = false;
  private looking: Promise<void> | null = null;

  /** This asks nothing of the host, so it does not delay the first verdict. */
  constructor(private readonly site: SiteIndex) {
    const seen = browserStore.read<SiteIndex>(SEEN, sitePath);
    if (!seen) markSeen(site);
    else if (seen.version !== site.version) earlierSite.value = seen;
    lastLook.value = browserStore.read<LastLook>(LAST_LOOK, sitePath);
    if (!hasServiceWorkers) return;
    navigator.locks
      .request(IN_USE + site.version, { mode: "shared" }, () => new Promise(() => {}))
      .catch(() => {});
    void this.installedSite().then(() => {
      if (lastLook.peek()?.outdated === site.version) update.value ??= { state: "incomplete" };
    });
    void refreshOfflineStatus(site);
  }

  watch(): void {
    const look = () => void (document.hidden || this.look());
    document.addEventListener("visibilitychange", look);
    addEventListener("online", look);
    setInterval(look, LOOK_AGAIN_MS);
    // Another tab has accepted an update.
    if (hasServiceWorkers)
      navigator.serviceWorker.addEventListener("controllerchange", () => this.installedSite());
    void this.look();
  }

  /** Asks the host for its version, and downloads it if it is new. */
  look(): Promise<void> {
    return (this.looking ??= this.lookNow().finally(() => (this.looking = null)));
  }

  private async lookNow(): Promise<void> {
    await keepDownloads();
    const found = await this.findUpdate();
    isHostSilent.value = found === "no answer";
    if (found !== "no answer") {
      update.value = found;
      lastLook.value = { time: Date.now(), outdated: found && this.site.version };
      browserStore.write(LAST_LOOK, lastLook.value, sitePath);
    }
    await refreshOfflineStatus(this.site);
    void this.tidy();
  }

  private async findUpdate(): Promise<Update | null | "no answer"> {
    const outcome = await install(() => {
      if (this.wasInstalled && update.peek()?.state !== "ready") update.value = { state: "downloading" };
    });
    const installed = await this.installedSite();
    if (this.wasInstalled && installed) {
      if (installed.version !== this.site.version) return { state: "ready", site: installed };
      if (outcome === "installed") return null;
      if (outcome === "incomplete") return { state: "incomplete" };
    }
    const published = await publishedSite();
    if (!published) return "no answer";
    if (published.version === this.site.version) return null;
    // With no service worker, a reload is all that it takes.
    const isReady = !installed || installed.version === published.version;
    return isReady ? { state: "ready", site: published } : { state: "incomplete" };
  }

  /** The latest version that a service worker has whole. It is offered if it is later than the page's. */
  private async installedSite(): Promise<SiteIndex | null> {
    const registration = await ownRegistration();
    const [active, waiting] = await Promise.all([registration?.active, registration?.waiting].map(siteOf));
    const { version } = this.site;
    if (waiting?.version === version) await activateWaiting();
    this.wasInstalled ||= active?.version === version || waiting?.version === version;
    const latest = waiting ?? active ?? null;
    if (this.wasInstalled && latest && latest.version !== version)
      update.value = { state: "ready", site: latest };
    return latest;
  }

  /** Completes the page's version, and removes the others once nothing needs them. */
  async tidy(): Promise<void> {
    if (!this.wasInstalled || update.peek()) return;
    try {
      await keepDownloads();
      await keepVersion(this.site);
      await removeOtherVersions(this.site, () => this.isOnlyVersionNeeded());
    } catch {
      // It is tried again after the next look, and the status shows what is missing.
    }
    await refreshOfflineStatus(this.site);
  }

  private async isOnlyVersionNeeded(): Promise<boolean> {
    const { held = [] } = await navigator.locks.query();
    const own = IN_USE + this.site.version;
    if (earlierSite.peek() || held.some(({ name }) => name?.startsWith(IN_USE) && name !== own)) return false;
    const registration = await ownRegistration();
    if (registration?.installing || registration?.waiting) return false;
    return (await siteOf(registration?.active))?.version === this.site.version;
  }
}
