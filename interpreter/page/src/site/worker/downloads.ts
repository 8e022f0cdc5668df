// How a worker fetches the site's files.
import type { SiteIndex } from "../../api/types";
import { isIntact } from "../offline/kept-files";
import { type FromWorker, KEPT_HEADER } from "../messages";

export class DownloadError extends Error {}

/** The page keeps the file for use offline. */
const handOver = (url: string, parts: BlobPart[]) =>
  postMessage({ kind: "downloaded", url, content: new Blob(parts) } satisfies FromWorker);

/** `onPercent` is told how much of all these files has come. */
export function downloadAll(
  urls: string[],
  site: SiteIndex,
  base: string,
  onPercent: (percent: number) => void,
): Promise<Response>[] {
  const total = urls.reduce((sum, url) => sum + (site.assets[url]?.bytes ?? 0), 0);
  let [received, told] = [0, -1];
  const count = (bytes: number) => {
    const percent = Math.floor((100 * (received += bytes)) / total);
    if (percent !== told) onPercent((told = percent));
  };
  return urls.map(async (url) => {
    const response = await fetch(new URL(url, base)).catch(() => null);
    if (!response?.ok) throw new DownloadError();
    const parts: BlobPart[] | null = response.headers.has(KEPT_HEADER) ? null : [];
    const counter = new WritableStream({
      write(part) {
        count(part.length);
        parts?.push(part);
      },
      close: () => void (parts && handOver(url, parts)),
    });
    // Whoever reads the response itself learns of a failure.
    response
      .clone()
      .body?.pipeTo(counter)
      .catch(() => {});
    return response;
  });
}

export async function bytesOf(url: string, response: Response, site: SiteIndex): Promise<Uint8Array> {
  const bytes = new Uint8Array(await response.arrayBuffer().catch(() => new ArrayBuffer(0)));
  if (!isWhole(url, bytes, site)) throw new DownloadError();
  const asset = site.assets[url];
  // The service worker lets the solver through unchecked, so that its progress can be shown.
  const isUnchecked = asset?.needed === "asked" && !response.headers.has(KEPT_HEADER);
  if (isUnchecked && isSecureContext && !(await isIntact(bytes.buffer, asset))) throw new DownloadError();
  return bytes;
}

/** Python cannot wait for a promise in the middle of reading a file. Null if the file cannot be had. */
export function downloadNow(url: string, site: SiteIndex, base: string): Uint8Array | null {
  const request = new XMLHttpRequest();
  try {
    request.open("GET", new URL(url, base), false);
    request.responseType = "arraybuffer";
    request.send();
  } catch {
    return null;
  }
  const bytes = new Uint8Array(request.response);
  if (request.status !== 200 || !isWhole(url, bytes, site)) return null;
  if (!request.getResponseHeader(KEPT_HEADER)) handOver(url, [bytes]);
  return bytes;
}

/** A hotel's or a hall's Wi-Fi may answer with a page of its own. */
const isWhole = (url: string, bytes: Uint8Array, site: SiteIndex) => bytes.length === site.assets[url]?.bytes;
