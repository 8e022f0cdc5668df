// Starts what only a published site has.
import { setTransport } from "../api/client";
import type { SiteIndex } from "../api/types";
import { showLoading } from "./loading";
import { withRememberedReplies } from "./remembered-replies";
import { startOffline } from "./start-offline";
import { workerTransport } from "./transport";

export function startSite(site: SiteIndex): void {
  setTransport(withRememberedReplies(site, startOffline(site, workerTransport(site))));
  showLoading();
}
