// Takes the page's requests to Python in a Web Worker. Slow jobs get a second one, so a click never waits for them.
import { computed, signal } from "@preact/signals";
import type { Answer, Transport } from "../api/client";
import type { ProgressReply, Routes, SiteIndex } from "../api/types";
import {
  type FromWorker,
  NOT_FETCHED,
  refusal,
  SOLVER_ROUTES,
  type ToWorker,
  type WorkerAnswer,
} from "./messages";
import { noteDownload } from "./offline/offline";
import { changesBetween, type Files, withChanges, withStoredFiles } from "./storage/stored-files";

/** A busy worker gets no message, so only ending it stops a job. Any other job is over sooner than a new start. */
const STOPPABLE_ROUTES: (keyof Routes)[] = ["import", ...SOLVER_ROUTES];
const SLOW_ROUTES: (keyof Routes)[] = ["lint", "import"];
/** The second worker is ended after this long without a job, to give the phone its memory back. */
const IDLE_MS = 60_000;
const STOPPED = "The job was stopped.";

/** What the first worker is waiting for, while it cannot answer a click. */
export const loading = signal<ProgressReply | null>(null);
/** How much of the solver has come, while it is being fetched. */
export const solverLoading = signal<ProgressReply | null>(null);

/** Whether the first worker has started, and has nothing to do. */
export const isPythonIdle = computed(() => quickTasks.value === 0);
const quickTasks = signal(0);

function counted<Result>(task: Promise<Result>): Promise<Result> {
  quickTasks.value = quickTasks.peek() + 1;
  return task.finally(() => quickTasks.value--);
}

const jobs = new Map<string, ProgressReply>();

/** One worker, which starts when it is needed, and again after it has failed or been ended. */
export class PythonWorker {
  private worker: Worker | null = null;
  private started: Promise<Answer | null> | null = null;
  private settle: (answer: Answer | null) => void = () => {};
  private last: Promise<unknown> = Promise.resolve();
  private waiting = 0;
  /** The player's own files as the worker has them. */
  private files: Files = new Map();

  constructor(
    private readonly site: SiteIndex,
    private readonly onLoading: (progress: ProgressReply | null) => void = () => {},
  ) {}

  get isIdle(): boolean {
    return this.waiting === 0;
  }

  /** Gives null once it has started, or else the answer that says why it could not. */
  start(): Promise<Answer | null> {
    if (this.started) return this.started;
    const base = new URL(".", location.href).href;
    this.files = new Map();
    this.worker = new Worker(new URL(`${this.site.page}worker.js`, base), { type: "module" });
    this.worker.onmessage = ({ data }) => this.receive(data);
    this.worker.onerror = () =>
      this.end(refusal(500, "Orbat could not start. Reload the page to try again."));
    return (this.started = this.send({ kind: "start", site: this.site, base }));
  }

  end(answer = refusal(500, STOPPED)): void {
    this.worker?.terminate();
    this.worker = this.started = null;
    this.onLoading(null);
    this.settle(answer);
  }

  ask: Transport = (route, body, abort) => {
    this.waiting++;
    const answer = this.last.then(() => this.answer(route, body, abort)).finally(() => this.waiting--);
    this.last = answer.catch(() => {});
    return new Promise((resolve, reject) => {
      answer.then(resolve, reject);
      abort?.addEventListener("abort", () => reject(abort.reason));
    });
  };

  private async answer(route: keyof Routes, body: string, abort?: AbortSignal): Promise<Answer> {
    const failure = await this.start();
    return failure ?? withStoredFiles(route, (files) => this.run(route, body, files, abort));
  }

  private async run(route: keyof Routes, body: string, files: Files, abort?: AbortSignal) {
    abort?.throwIfAborted();
    if (!this.worker) return refusal(500, STOPPED);
    const cancel = () => STOPPABLE_ROUTES.includes(route) && this.end();
    abort?.addEventListener("abort", cancel);
    const changes = changesBetween(this.files, files);
    const answer = (await this.send({ kind: "request", route, body, changes })) as WorkerAnswer;
    this.files = withChanges(files, answer.changes ?? new Map());
    abort?.removeEventListener("abort", cancel);
    // A worker never gives back the memory that the solver took.
    if (SOLVER_ROUTES.includes(route) && answer.status !== NOT_FETCHED) this.end();
    return answer;
  }

  private send(message: ToWorker): Promise<Answer | null> {
    this.worker?.postMessage(message);
    return new Promise((resolve) => (this.settle = resolve));
  }

  private receive(message: FromWorker): void {
    switch (message.kind) {
      case "starting":
        return this.onLoading(message.progress);
      case "loading-solver":
        return void (solverLoading.value = message.progress);
      case "fetching":
        return this.onLoading(message.url ? { step: "Downloading the rules", percent: null } : null);
      case "downloaded":
        return noteDownload(this.site, message.url, message.content);
      case "progress":
        return void jobs.set(message.job, message.progress);
      case "started":
        this.onLoading(null);
        return this.settle(null);
      case "answer":
        return this.settle(message.answer);
      case "failed":
        return this.end(message.answer);
      default:
        return message satisfies never;
    }
  }
}

/** Python starts after `delayMs`, or with the first request if that comes sooner. */
export function workerTransport(site: SiteIndex, delayMs: number): Transport {
  const quick = new PythonWorker(site, (progress) => (loading.value = progress));
  const slow = new PythonWorker(site);
  let idleTimer: ReturnType<typeof setTimeout> | undefined;
  const start = () => quick.start();
  void counted(delayMs ? new Promise((resolve) => setTimeout(resolve, delayMs)).then(start) : start());

  return async (route, body, abort) => {
    if (route === "progress") {
      // The worker that has the job is too busy to be asked.
      const progress = jobs.get(JSON.parse(body).job) ?? { step: "Starting", percent: null };
      return { status: 200, text: JSON.stringify(progress) };
    }
    if (SOLVER_ROUTES.includes(route)) {
      // A phone has no room for the solver beside two Pythons. Its dialog covers the page, so no click waits.
      if (slow.isIdle) slow.end();
      return counted(quick.ask(route, body, abort)).finally(() => {
        solverLoading.value = null;
        void counted(start());
      });
    }
    if (!SLOW_ROUTES.includes(route)) return counted(quick.ask(route, body, abort));
    return slow.ask(route, body, abort).finally(() => {
      clearTimeout(idleTimer);
      idleTimer = setTimeout(() => slow.isIdle && slow.end(), IDLE_MS);
    });
  };
}
