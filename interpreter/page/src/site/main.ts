// Starts what only a published site has.
import { setTransport } from "../api/client";
import type { SiteIndex } from "../api/types";
import { showLoading } from "./loading";
import { startOffline } from "./start-offline";
import { workerTransport } from "./transport";

export function startSite(site: SiteIndex): void {
  setTransport(startOffline(site, workerTransport(site)));
  showLoading();
}
