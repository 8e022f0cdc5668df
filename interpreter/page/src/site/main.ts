// Starts what only a published site has.
import { setTransport } from "../api/client";
import { sitePath } from "../api/site";
import type { SiteIndex } from "../api/types";
import { browserStore } from "../state/storage";
import { showLoading } from "./loading";
import { OPENING_MS, withRememberedReplies } from "./storage/remembered-replies";
import { startOffline } from "./offline/start-offline";
import { workerTransport } from "./transport";

export function startSite(site: SiteIndex): void {
  // Starting Python takes all that a phone has, and would hold up the drawing of a remembered army.
  const python = workerTransport(site, browserStore.read("open:roster", sitePath) ? OPENING_MS : 0);
  setTransport(withRememberedReplies(site, startOffline(site, python)));
  showLoading();
}
