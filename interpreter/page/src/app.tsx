// The frame of the page.
import { computed } from "@preact/signals";
import { built } from "./building";
import { Catalogue } from "./catalogue";
import { roster, rules } from "./desk";
import { List } from "./list";
import { NewDialog, OpenDialog, Welcome } from "./opening";
import { Organiser } from "./organiser";
import { EditorBox, IconButton, Words } from "./parts";
import { Rules } from "./rules";
import { save, saveCopy, toSave } from "./saving";
import { complain, dialog, listFiles, notice, pane, tab } from "./shell";
import { Score, Standing } from "./standing";
import { Explain, Print, Solve } from "./tools";

const TABS = [
  ["army", "Army"],
  ["rules", "Rules"],
  ["organiser", "Organiser"],
] as const;

const hasRoster = computed(() => roster.id.value !== null);
/** The editor that Undo and Redo act on. */
export const activeEditor = computed(() => (tab.value === "rules" && rules.id.value ? rules : roster).editor);

export function App() {
  return (
    <>
      <Masthead />
      {tab.value === "organiser" ? (
        <Organiser />
      ) : tab.value === "army" && !hasRoster.value ? (
        <Welcome />
      ) : (
        <Bench />
      )}
      <Overlays />
    </>
  );
}

function Masthead() {
  const unsaved = toSave.value.length > 0;
  const open = () => {
    dialog.value = <OpenDialog />;
    listFiles().catch(complain);
  };
  return (
    <header class="masthead">
      <h1>
        <img src="icon.svg" alt="" /> Orbat
      </h1>
      <nav aria-label="Views">
        {TABS.map(([name, label]) => (
          <button
            aria-current={tab.value === name ? "page" : undefined}
            onClick={() => {
              tab.value = name;
              pane.value = "main";
            }}
          >
            {label}
          </button>
        ))}
      </nav>
      <div class="filing">
        <button onClick={() => (dialog.value = <NewDialog />)}>New</button>
        <button onClick={open}>Open</button>
        <button class={unsaved ? "unsaved" : ""} aria-disabled={!unsaved} onClick={save}>
          {unsaved || !hasRoster.value ? "Save" : "Saved"}
        </button>
      </div>
    </header>
  );
}

function Bench() {
  const isArmy = tab.value === "army";
  return (
    <main
      class={`bench ${isArmy ? "" : "for-rules"} ${hasRoster.value ? "" : "alone"}`}
      data-pane={pane.value}
    >
      {hasRoster.value && <Toolbar />}
      {isArmy && <Catalogue />}
      {isArmy ? <List /> : <Rules />}
      {hasRoster.value && (
        <div class="side">
          <Standing />
          <section class="text" aria-label="The roster as text">
            <header>
              <h3>{roster.path.value ?? "The roster as text"}</h3>
              {roster.path.value && (
                <button class="link" onClick={saveCopy}>
                  Save as…
                </button>
              )}
            </header>
            <EditorBox editor={roster.editor} />
          </section>
        </div>
      )}
      {hasRoster.value && <Panes isArmy={isArmy} />}
    </main>
  );
}

function Toolbar() {
  const editor = activeEditor.value;
  return (
    <div class="toolbar">
      <Score />
      <div class="actions">
        <IconButton icon="undo" label="Undo" disabled={!editor.canUndo.value} onClick={editor.undo} />
        <IconButton icon="redo" label="Redo" disabled={!editor.canRedo.value} onClick={editor.redo} />
        <button title="Find the nearest legal roster" onClick={() => (dialog.value = <Solve job="fix" />)}>
          Fix
        </button>
        <button title="Spend the points that are left" onClick={() => (dialog.value = <Solve job="fill" />)}>
          Fill
        </button>
        <button
          title="See how each price and rule is worked out"
          onClick={() => (dialog.value = <Explain />)}
        >
          Explain
        </button>
        <button onClick={() => (dialog.value = <Print />)}>Print</button>
      </div>
    </div>
  );
}

function Panes({ isArmy }: { isArmy: boolean }) {
  const count = built.value?.army?.rows.length === 0 ? 0 : built.value?.report.findings.length;
  const panes = [
    ...(isArmy ? ([["catalogue", "Units"]] as const) : []),
    ["main", isArmy ? "List" : "Editor"],
    ["standing", "Findings"],
    ["text", "Text"],
  ] as const;
  return (
    <nav class="panes" aria-label="Parts">
      {panes.map(([name, label]) => (
        <button aria-current={pane.value === name ? "page" : undefined} onClick={() => (pane.value = name)}>
          {label} {name === "standing" && Boolean(count) && <span class="badge">{count}</span>}
        </button>
      ))}
    </nav>
  );
}

function Overlays() {
  const now = notice.value;
  return (
    <>
      {dialog.value}
      <div aria-live="polite">
        {now && (
          <div class={`notice ${now.bad ? "bad" : ""}`}>
            <p>
              <Words text={now.text} />
            </p>
            <IconButton icon="close" label="Dismiss" onClick={() => (notice.value = null)} />
          </div>
        )}
      </div>
    </>
  );
}
