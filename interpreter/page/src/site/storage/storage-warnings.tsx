// Tells the player, above the page, that their work is not being stored, or that some of it has a new name.
import { hasUnstoredDrafts } from "../../state/drafts";
import { movedAside } from "./own-work";
import { storageProblem } from "./stored-files";
import { BackUpButton } from "./your-work";

const PROBLEMS = {
  full: "This browser's storage is full.",
  denied: "This browser is not letting the site store your work.",
};

export function StorageWarnings() {
  const problem = storageProblem.value;
  const moves = Object.entries(movedAside.value);
  return (
    <>
      {(problem || hasUnstoredDrafts.value) && (
        <div class="caution storage-warning" role="alert">
          <p>
            {problem ? PROBLEMS[problem] : "This browser will not keep your unsaved changes."} You can go on,
            but back up before you close the page.
          </p>
          <BackUpButton />
        </div>
      )}
      {moves.length > 0 && (
        <div class="caution storage-warning" role="alert">
          <p>
            {moves.map(([from, to]) => `The club has published its own ${from}, so yours is now ${to}. `)}
            Whatever used yours still does.
          </p>
          <button onClick={() => (movedAside.value = {})}>Got it</button>
        </div>
      )}
    </>
  );
}
