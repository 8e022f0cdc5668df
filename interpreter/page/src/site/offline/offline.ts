// What is kept for use offline, and whether the page is ready for that.
import { signal } from "@preact/signals";
import type { SiteIndex } from "../../api/types";
import { notice, notify } from "../../state/ui";
import { isIntact, keep, keepVersion, keptUrls, noteVersion, wantEverything } from "./kept-files";
import { hasServiceWorkers, install, ownRegistration } from "./registration";

export interface OfflineStatus {
  isReady: boolean;
  totalBytes: number;
  missingBytes: number;
}

/** Null until it is known, and where nothing can be kept. */
export const offlineStatus = signal<OfflineStatus | null>(null);

/** What the page's workers fetched with no service worker in between, as on a first visit. */
const unkept: { site: SiteIndex; url: string; content: Blob }[] = [];
let keeping: Promise<void> | null = null;

export function noteDownload(site: SiteIndex, url: string, content: Blob): void {
  if (!hasServiceWorkers) return;
  unkept.push({ site, url, content });
  // The first ones wait, so as not to delay the first verdict.
  if (keeping) void keepDownloads();
}

/** Saves the service worker from fetching those again. The HTTP cache may not have held on to them. */
export function keepDownloads(): Promise<void> {
  async function keepAll() {
    for (const { site, url, content } of unkept.splice(0)) {
      const [bytes, asset] = [await content.arrayBuffer(), site.assets[url]];
      await noteVersion(site);
      if (asset && (await isIntact(bytes, asset))) await keep(url, bytes);
    }
  }
  // If there is no room, the status says that the page is not ready.
  return (keeping = Promise.resolve(keeping)
    .then(keepAll)
    .catch(() => {}));
}

export async function refreshOfflineStatus(site: SiteIndex): Promise<void> {
  const kept = hasServiceWorkers && (await keptUrls().catch(() => null));
  if (!kept) return;
  const assets = Object.entries(site.assets);
  const missing = assets.filter(([url]) => !kept.has(url));
  const bytesOf = (some: typeof assets) => some.reduce((sum, [, asset]) => sum + asset.bytes, 0);
  const isActive = Boolean((await ownRegistration())?.active);
  const isReady = isActive && missing.every(([, asset]) => asset.needed !== "start");
  if (isReady && offlineStatus.peek()?.isReady === false && !notice.peek()) notify("Ready to work offline.");
  offlineStatus.value = { isReady, totalBytes: bytesOf(assets), missingBytes: bytesOf(missing) };
}

/** Keeps every file of this version, and of each later one. */
export async function keepEverything(site: SiteIndex): Promise<void> {
  await keepDownloads();
  if (!(await ownRegistration())?.active && (await install()) !== "installed")
    throw new Error("The service worker could not be installed.");
  await wantEverything();
  await keepVersion(site, () => void refreshOfflineStatus(site)).finally(() => refreshOfflineStatus(site));
}
