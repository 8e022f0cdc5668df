// Serves one version of the site from the browser's cache. It is installed only once that version is whole.
import type { SiteIndex } from "../../api/types";
import {
  BASE,
  download,
  headersFor,
  keep,
  keepVersion,
  keptFile,
  knownAssets,
  responseOf,
} from "./kept-files";
import { NOT_FETCHED, type ToServiceWorker } from "../messages";

// apps/site/writing.py puts these before this script. Were the page fetched, a host could give another version's.
declare const SITE: SiteIndex;
declare const TOP_FILES: Record<string, string>;

/** TypeScript cannot have a page's types and a service worker's at once. These are the parts that are used. */
interface ExtendableEvent {
  waitUntil(work: Promise<unknown>): void;
}
interface Events {
  install: ExtendableEvent;
  activate: ExtendableEvent;
  fetch: ExtendableEvent & { request: Request; respondWith(response: Promise<Response> | Response): void };
  message: MessageEvent<ToServiceWorker>;
}
declare const self: {
  addEventListener<Type extends keyof Events>(type: Type, listener: (event: Events[Type]) => void): void;
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
};

const PAGE = "index.html";
/** A hall's Wi-Fi may take a request and never answer, and Python would wait for it. */
const NO_ANSWER_MS = 20_000;
const downloads = new Map<string, Promise<ArrayBuffer>>();

self.addEventListener("install", (event) => event.waitUntil(keepVersion(SITE)));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

self.addEventListener("message", ({ data, ports }) => {
  if (data === "activate") void self.skipWaiting();
  else ports[0]?.postMessage(SITE);
});

// Any other address is left to the network. It may be that of another club's site, below this one.
self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET" || !request.url.startsWith(BASE)) return;
  const url = request.url.slice(BASE.length).replace(/[?#].*/, "") || PAGE;
  if (url.startsWith("assets/")) event.respondWith(asset(url, request));
  else if (url === PAGE) {
    if (request.mode === "navigate") event.respondWith(page());
  } else if (Object.hasOwn(TOP_FILES, url)) event.respondWith(topFile(url));
});

const topFile = (url: string) => new Response(TOP_FILES[url], { headers: headersFor(url) });

async function page(): Promise<Response> {
  if (await keptFile(`${SITE.page}workbench.js`)) return topFile(PAGE);
  // Something has emptied the cache, and the host may no longer have this version.
  const published = await fetch(BASE, { cache: "no-cache" }).catch(() => null);
  return published?.ok ? new Response(published.body, { headers: headersFor(PAGE) }) : topFile(PAGE);
}

async function asset(url: string, request: Request): Promise<Response> {
  try {
    return (await keptFile(url)) ?? (await fetchAsset(url, request));
  } catch {
    return new Response(null, { status: NOT_FETCHED });
  }
}

async function fetchAsset(url: string, request: Request): Promise<Response> {
  // Another tab may be on another version, and a page runs two to compare them.
  const listed = SITE.assets[url] ?? (await knownAssets())[url];
  if (!listed) return fetch(request);
  // The player watches this one arrive, so it is not held back until it is whole. The worker checks it.
  if (url === `${SITE.solver}cp-sat.bin`) return fetch(request);
  async function downloadAndKeep() {
    const bytes = await download(url, listed!, NO_ANSWER_MS);
    // With no room to keep it, the file is still good for now.
    await keep(url, bytes).catch(() => {});
    return bytes;
  }
  // Both of a page's workers may ask at once.
  const bytes = downloads.get(url) ?? downloadAndKeep().finally(() => downloads.delete(url));
  downloads.set(url, bytes);
  return responseOf(url, await bytes);
}
