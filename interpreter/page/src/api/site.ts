// Whether the page is part of a published site, where Python runs in the browser, or is served by `orbat serve`.
import type { SiteIndex } from "./types";

export const site: SiteIndex | null = JSON.parse(
  document.getElementById("site-index")?.textContent ?? "null",
);
/** What an event's own site fixes for every army. Python enforces it, and the page only shows it. */
export const fixedTerms = site?.terms ?? null;
export const areRulesFixed = Boolean(fixedTerms?.variants);
/** Several sites may be at one host, so all that one stores is named after this. */
export const sitePath = new URL(".", location.href).pathname;

/** A page that came over plain http from another computer has no `crypto.randomUUID`. */
export const randomId = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");
