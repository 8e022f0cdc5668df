// Getting a game: fetching a published one by its name, or importing data that was dropped or chosen.
import { signal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import { api, ApiError, type OnProgress } from "../api/client";
import { site } from "../api/site";
import type { GameReply, ProgressReply } from "../api/types";
import { closeDialog, Dialog, ErrorMessage, Field, FileButton, Message } from "../components";
import { dialog, notify } from "../state/ui";
import { encodeFile, games, listFiles, published } from "./folder";
import { gameTitle } from "./rulebooks";

/** The game that was got last, which the form for a new army then offers. */
export const newestGame = signal("");

/** Only these need to be sent to find out what some files are. An event may have hundreds of others. */
const MAY_BE_DATA = /\.(zip|bsr|gstz?|catz?|json)$/i;

/** `data` are the files to import, if they are a game. */
export async function identify(files: File[]) {
  const data = files.filter((file) => MAY_BE_DATA.test(file.name));
  const sent = await Promise.all(data.map((file) => encodeFile(file)));
  return { kind: sent.length ? (await api.identify(sent)).kind : "roster", data };
}

type Job = (onProgress: OnProgress, signal: AbortSignal) => Promise<GameReply>;

/** Runs one job at a time. Closing the dialog cancels it. */
function useGameJob(onDone: () => void) {
  const [progress, setProgress] = useState<ProgressReply | null>(null);
  const [error, setError] = useState<unknown>(null);
  const [update, setUpdate] = useState<GameReply | null>(null);
  const running = useRef<AbortController | null>(null);
  const cancel = () => running.current?.abort();
  useEffect(() => cancel, []);
  async function run(job: Job) {
    if (running.current) return;
    const { signal } = (running.current = new AbortController());
    setError(null);
    setUpdate(null);
    setProgress({ step: "Starting", percent: null });
    try {
      const reply = await job(setProgress, signal);
      await listFiles();
      newestGame.value = reply.name;
      if (reply.changes) return setUpdate(reply);
      onDone();
      notify(reply.summary);
    } catch (failure) {
      if (!signal.aborted) setError(failure);
    } finally {
      running.current = null;
      setProgress(null);
    }
  }
  const status = (
    <>
      {progress && (
        <p class="job-progress" role="status">
          <span>{progress.step}…</span>
          <progress key={progress.step} max={100} value={progress.percent ?? undefined} />
          <button type="button" onClick={cancel}>
            Cancel
          </button>
        </p>
      )}
      <ErrorMessage error={error} />
      {update && (
        <>
          <p role="status">
            <Message text={update.summary} />
          </p>
          <pre tabIndex={0}>{update.changes}</pre>
        </>
      )}
    </>
  );
  return { run, status, error, isRunning: progress !== null };
}

/** `onDone` is called once there is a new game, or an old one has turned out to be up to date. */
export function GamesDialog({ onDone = closeDialog }: { onDone?: () => void }) {
  return site ? <AddGameDialog onDone={onDone} /> : <GetGameDialog onDone={onDone} />;
}

/** A site asks no other host for anything, so the player brings the data. */
function AddGameDialog({ onDone }: { onDone: () => void }) {
  return (
    <Dialog title="Add a game">
      <p class="muted">
        Orbat reads the data that players publish for New Recruit and BattleScribe. Download the zip of a
        game's data, and choose it here. The game is then kept in this browser, for you alone.
      </p>
      <footer>
        <ZipButton onDone={onDone} />
      </footer>
    </Dialog>
  );
}

function ZipButton({ onDone }: { onDone: () => void }) {
  return (
    <FileButton
      label="Choose a zip…"
      many
      onFiles={(chosen) => chosen.length && (dialog.value = <ImportDialog files={chosen} onDone={onDone} />)}
    />
  );
}

function GetGameDialog({ onDone }: { onDone: () => void }) {
  const { run, status, isRunning } = useGameJob(onDone);
  const get = (name: string) => run((onProgress, signal) => api.getGame(name, onProgress, signal));
  return (
    <Dialog title="Get a game">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void get(String(new FormData(event.currentTarget).get("game")));
        }}
      >
        <p class="muted">Orbat reads the data that players publish for New Recruit and BattleScribe.</p>
        <div class="fields get-game">
          <Field label="Name of the game">
            {(id) => (
              <>
                <input
                  id={id}
                  name="game"
                  list={`${id}-names`}
                  required
                  autofocus
                  autocomplete="off"
                  placeholder="Its name, or its GitHub address"
                />
                <datalist id={`${id}-names`}>
                  {published.value.map(({ title }) => (
                    <option value={title} />
                  ))}
                </datalist>
              </>
            )}
          </Field>
          <button class="primary" disabled={isRunning}>
            Get
          </button>
        </div>
      </form>
      {status}
      {games.value.length > 0 && <h3>Your games</h3>}
      <ul class="game-list">
        {games.value.map((game) => (
          <li key={game.name}>
            <span>
              {gameTitle(game)}{" "}
              <small class="muted">{game.installed ? game.version : "in your folder"}</small>
            </span>
            {game.version && (
              <button aria-label={`Update ${game.name}`} disabled={isRunning} onClick={() => get(game.name)}>
                Update
              </button>
            )}
          </li>
        ))}
      </ul>
      <footer class="spread">
        <span class="muted">Or drop the zip of its data on the page.</span>
        <ZipButton onDone={onDone} />
      </footer>
    </Dialog>
  );
}

export function ImportDialog(props: { files: File[]; name?: string; onDone?: () => void }) {
  const { files, onDone = closeDialog } = props;
  const { run, status, error, isRunning } = useGameJob(onDone);
  const [name, setName] = useState(props.name ?? files[0]?.name.replace(/\.\w+$/, "") ?? "");
  const [triedName, setTriedName] = useState("");
  const replace = error instanceof ApiError && error.status === 409 && name === triedName;
  return (
    <Dialog title="Import a game">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          setTriedName(name);
          void run(async (onProgress, signal) => {
            const sent = await Promise.all(files.map((file) => encodeFile(file)));
            return api.importGame({ files: sent, name, replace }, onProgress, signal);
          });
        }}
      >
        <p class="muted">
          {site
            ? "It is kept in this browser under this name."
            : "Its rulebooks go into a folder of this name, beside your rosters."}
        </p>
        <Field label="Name of the game">
          {(id) => (
            <input
              id={id}
              required
              autocomplete="off"
              disabled={isRunning}
              value={name}
              onInput={(event) => setName(event.currentTarget.value)}
            />
          )}
        </Field>
        {status}
        <footer>
          <button class="primary" autofocus disabled={isRunning}>
            {replace ? "Replace it" : "Import"}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
