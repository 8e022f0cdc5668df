// The layout of the page: the top bar with its tabs, the toolbar, the panes, and dialogs and notices.
import { computed } from "@preact/signals";
import { site } from "./api/site";
import { ArmyList } from "./army/army-list";
import { Catalogue } from "./army/catalogue";
import { FindingsPane, VerdictAndTotals } from "./army/findings";
import { ExplainDialog, PrintDialog, RoszDialog, SolveDialog } from "./army/toolbar-dialogs";
import { EditorBox, IconButton, Message } from "./components";
import { isReadOnly, listFiles } from "./files/folder";
import { NewDialog, OpenDialog, Welcome } from "./files/new-and-open";
import { save, saveCopy } from "./files/save";
import { hasUnsavedWork } from "./files/saved";
import { OrganiserTab } from "./organiser/organiser-tab";
import { RulesTab } from "./rules/rules-tab";
import { StorageWarnings } from "./site/storage/storage-warnings";
import { ShareDialog } from "./share/share-dialog";
import { openRoster, openRules } from "./state/open-documents";
import { latestBuild, shownArmy } from "./state/roster-sync";
import { dialog, dismissNotice, notice, notifyError, pane, tab } from "./state/ui";

const TABS = [
  ["army", "Army"],
  ["rules", "Rules"],
  ["organiser", "Organiser"],
] as const;

const hasRoster = computed(() => openRoster.id.value !== null);
/** The editor that Undo and Redo act on. */
export const activeEditor = computed(
  () => (tab.value === "rules" && openRules.id.value ? openRules : openRoster).editor,
);

export function App() {
  return (
    <>
      <TopBar />
      {site && <StorageWarnings />}
      {tab.value === "organiser" ? (
        <OrganiserTab />
      ) : tab.value === "army" && !hasRoster.value ? (
        <Welcome />
      ) : (
        <Columns />
      )}
      <Overlays />
    </>
  );
}

function TopBar() {
  const unsaved = hasUnsavedWork.value;
  const hasFile = hasRoster.value || Boolean(openRules.path.value && !isReadOnly(openRules.path.value));
  const open = () => {
    dialog.value = <OpenDialog />;
    listFiles().catch(notifyError);
  };
  return (
    <header class="top-bar">
      <h1>
        <img src={new URL("icon.svg", import.meta.url).href} alt="" /> Orbat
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
      <div class="file-buttons">
        <button onClick={() => (dialog.value = <NewDialog />)}>New</button>
        <button onClick={open}>Open</button>
        <button class={unsaved ? "unsaved" : ""} aria-disabled={!unsaved} onClick={() => save()}>
          {unsaved || !hasFile ? "Save" : "Saved"}
        </button>
      </div>
    </header>
  );
}

function Columns() {
  const isArmy = tab.value === "army";
  return (
    <main
      class={`columns ${isArmy ? "" : "for-rules"} ${hasRoster.value ? "" : "no-roster"}`}
      data-pane={pane.value}
    >
      {hasRoster.value && <Toolbar />}
      {isArmy && <Catalogue />}
      {isArmy ? <ArmyList /> : <RulesTab />}
      {hasRoster.value && (
        <div class="sidebar">
          <FindingsPane />
          <section class="text-pane" aria-label="The roster as text">
            <header>
              <h3>{openRoster.path.value ?? "The roster as text"}</h3>
              {openRoster.path.value && (
                <button class="link" onClick={saveCopy}>
                  Save as…
                </button>
              )}
            </header>
            <EditorBox editor={openRoster.editor} />
          </section>
        </div>
      )}
      {hasRoster.value && <PaneSwitcher isArmy={isArmy} />}
    </main>
  );
}

function Toolbar() {
  const editor = activeEditor.value;
  return (
    <div class="toolbar">
      <VerdictAndTotals />
      <div class="actions">
        <IconButton icon="undo" label="Undo" disabled={!editor.canUndo.value} onClick={editor.undo} />
        <IconButton icon="redo" label="Redo" disabled={!editor.canRedo.value} onClick={editor.redo} />
        <button
          title="Find the nearest legal roster"
          onClick={() => (dialog.value = <SolveDialog job="fix" />)}
        >
          Fix
        </button>
        <button
          title="Spend the points that are left"
          onClick={() => (dialog.value = <SolveDialog job="fill" />)}
        >
          Fill
        </button>
        <button
          title="See how each price and rule is worked out"
          onClick={() => (dialog.value = <ExplainDialog />)}
        >
          Explain
        </button>
        <button onClick={() => (dialog.value = <PrintDialog />)}>Print</button>
        {site && <button onClick={() => (dialog.value = <ShareDialog />)}>Share</button>}
        {/* A phone has no room for both, so in a site this is under Share. */}
        {!site && shownArmy.value?.imported && (
          <button
            aria-label="Save as .rosz"
            title="Save a file for New Recruit or BattleScribe"
            onClick={() => (dialog.value = <RoszDialog />)}
          >
            .rosz
          </button>
        )}
      </div>
    </div>
  );
}

/** On a narrow screen, these buttons choose which pane is shown. */
function PaneSwitcher({ isArmy }: { isArmy: boolean }) {
  const count = latestBuild.value?.army?.rows.length === 0 ? 0 : latestBuild.value?.report.findings.length;
  const panes = [
    ...(isArmy ? ([["catalogue", "Units"]] as const) : []),
    ["main", isArmy ? "List" : "Editor"],
    ["findings", "Findings"],
    ["text", "Text"],
  ] as const;
  return (
    <nav class="pane-switcher" aria-label="Parts">
      {panes.map(([name, label]) => (
        <button aria-current={pane.value === name ? "page" : undefined} onClick={() => (pane.value = name)}>
          {label} {name === "findings" && Boolean(count) && <span class="finding-count">{count}</span>}
        </button>
      ))}
    </nav>
  );
}

function Overlays() {
  const shown = notice.value;
  return (
    <>
      {dialog.value}
      <div aria-live="polite">
        {shown && (
          <div class={`notice ${shown.isError ? "is-error" : ""}`}>
            <p>
              <Message text={shown.text} />
            </p>
            <IconButton icon="close" label="Dismiss" onClick={dismissNotice} />
          </div>
        )}
      </div>
    </>
  );
}
