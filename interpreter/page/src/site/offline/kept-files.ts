// The site's files in the browser's cache, shared by the page and the service worker. A file's URL holds a hash of
// its content, so several versions share one cache, and none can be given a file of another.
import type { Asset, SiteIndex } from "../../api/types";
import { KEPT_HEADER } from "../messages";

/** The page and the service worker are both at the top of the site. */
export const BASE = new URL(".", location.href).href;
/** The name of the cache, and the start of each lock's name. */
export const NAME = `orbat:${new URL(BASE).pathname}`;

// These are in the cache beside the files.
const VERSIONS = "kept/versions/";
const EVERYTHING = "kept/everything";

const DOWNLOADS_AT_ONCE = 4;
const MEDIA_TYPES: Record<string, string> = {
  css: "text/css",
  html: "text/html; charset=utf-8",
  js: "text/javascript",
  mjs: "text/javascript",
  png: "image/png",
  svg: "image/svg+xml",
  wasm: "application/wasm",
  webmanifest: "application/manifest+json",
};

/** Some hosts do not know all of these types, and a browser refuses a script that has the wrong one. */
export const headersFor = (url: string): Record<string, string> => ({
  "Content-Type": MEDIA_TYPES[url.replace(/.*\./, "")] ?? "application/octet-stream",
});

export const responseOf = (url: string, bytes: ArrayBuffer): Response =>
  new Response(bytes, { headers: { ...headersFor(url), [KEPT_HEADER]: "yes" } });

export const keptFile = (url: string): Promise<Response | undefined> =>
  caches.match(BASE + url, { cacheName: NAME }).catch(() => undefined);

async function put(url: string, response: Response): Promise<void> {
  await (await caches.open(NAME)).put(BASE + url, response);
}

export async function keptUrls(): Promise<Set<string>> {
  const requests = await (await caches.open(NAME)).keys();
  return new Set(requests.map((request) => request.url.slice(BASE.length)));
}

/** Records a version's index, so that its files can be checked while another version is in charge. */
export async function noteVersion(site: SiteIndex): Promise<void> {
  const url = VERSIONS + site.version;
  if (!(await keptFile(url))) await put(url, new Response(JSON.stringify(site)));
}

/** The assets of every version that has been noted. */
export async function knownAssets(): Promise<Record<string, Asset>> {
  const known: Record<string, Asset> = {};
  for (const url of await keptUrls())
    if (url.startsWith(VERSIONS)) Object.assign(known, (await (await keptFile(url))?.json())?.assets);
  return known;
}

export async function isIntact(bytes: ArrayBuffer, asset: Asset): Promise<boolean> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("") === asset.sha256;
}

/** Rejects unless the file matches its hash, and if the host has not begun to answer after `patienceMs`. */
export async function download(url: string, asset: Asset, patienceMs?: number): Promise<ArrayBuffer> {
  // What the page has just loaded is in the HTTP cache. But so may be a damaged copy.
  for (const cache of ["force-cache", "reload"] as const) {
    const controller = new AbortController();
    const timer = patienceMs && setTimeout(() => controller.abort(), patienceMs);
    const response = await fetch(BASE + url, { cache, signal: controller.signal }).finally(() =>
      clearTimeout(timer),
    );
    const bytes = await response.arrayBuffer();
    if (await isIntact(bytes, asset)) return bytes;
  }
  throw new Error(`${url} is missing or damaged.`);
}

/** The bytes must have been checked. */
export async function keep(url: string, bytes: ArrayBuffer): Promise<void> {
  if (!(await keptFile(url))) await put(url, responseOf(url, bytes));
}

export const wantEverything = (): Promise<void> => put(EVERYTHING, new Response());

/** What a version needs to start, and whatever has the role of a file that the player has fetched before. */
async function missingAssets(site: SiteIndex): Promise<[string, Asset][]> {
  const [kept, known] = await Promise.all([keptUrls(), knownAssets()]);
  const roles = new Set([...kept].flatMap((url) => known[url]?.role ?? []));
  const isWanted = ({ needed, role }: Asset) =>
    needed === "start" || kept.has(EVERYTHING) || (role !== null && roles.has(role));
  return Object.entries(site.assets).filter(([url, asset]) => isWanted(asset) && !kept.has(url));
}

/** Fetches what the player lacks of a version. If it rejects, what has come is kept for the next attempt. */
export async function keepVersion(site: SiteIndex, onFile: () => void = () => {}): Promise<void> {
  await navigator.locks.request(`${NAME}:files`, async () => {
    await noteVersion(site);
    const queue = await missingAssets(site);
    async function work() {
      for (let next = queue.shift(); next; next = queue.shift()) {
        await keep(next[0], await download(...next));
        onFile();
      }
    }
    const results = await Promise.allSettled(Array.from({ length: DOWNLOADS_AT_ONCE }, work));
    for (const result of results) if (result.status === "rejected") throw result.reason;
  });
}

/** Leaves only this version's files, if `mayRemove` agrees once no download is under way. */
export async function removeOtherVersions(site: SiteIndex, mayRemove: () => Promise<boolean>): Promise<void> {
  await navigator.locks.request(`${NAME}:files`, async () => {
    if (!(await mayRemove())) return;
    const cache = await caches.open(NAME);
    for (const url of await keptUrls())
      if (!(url in site.assets || url === VERSIONS + site.version || url === EVERYTHING))
        await cache.delete(BASE + url);
  });
}
