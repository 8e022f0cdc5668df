"""Calls the routes of a site's own worker, in a browser, without going through the page's controls."""

import json

_START = """async () => {
  const site = JSON.parse(document.getElementById("site-index").textContent);
  const worker = new Worker(site.page + "worker.js", { type: "module" });
  window.askWorker = message => new Promise(done => {
    worker.onmessage = ({ data }) => ["started", "answer", "failed"].includes(data.kind) && done(data);
    worker.postMessage(message);
  });
  return askWorker({ kind: "start", site, base: new URL(".", location).href });
}"""


class WorkerCaller:
    """Like `RouteCaller`. `page` has the site open."""

    def __init__(self, page):
        self.page = page
        assert page.evaluate(_START) == {"kind": "started"}

    def __call__(self, route, status=200, **fields):
        request = {"kind": "request", "route": route, "body": json.dumps(fields)}
        answer = self.page.evaluate("sent => askWorker({ ...sent, changes: new Map() })", request)["answer"]
        assert answer["status"] == status, answer
        return json.loads(answer["text"])
