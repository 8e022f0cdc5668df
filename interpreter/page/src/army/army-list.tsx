// The army list, with a row for each unit and force.
import { useEffect, useRef } from "preact/hooks";
import type { PickPath } from "../api/client";
import type { ArmyRow, ArmyView } from "../api/types";
import { Icon, IconButton, Progress } from "../components";
import {
  buildError,
  isArmyAwaited,
  latestBuild,
  openRow,
  queueEdit,
  samePath,
  shownArmy,
} from "../state/roster-sync";
import { pane } from "../state/ui";
import { HeaderForm } from "./header-form";
import { Stepper, UnitDetails } from "./unit-details";

export function ArmyList() {
  if (!latestBuild.value)
    return (
      <section class="main-pane" aria-label="Your army">
        {!buildError.value && <Progress>Reading the rulebook…</Progress>}
      </section>
    );
  const { header, army: current } = latestBuild.value;
  return (
    <section class="main-pane" aria-label="Your army" tabIndex={-1}>
      <HeaderForm header={header} />
      {!current && isArmyAwaited.value && !buildError.value && <Progress>Reading the rules…</Progress>}
      {!current && !isArmyAwaited.value && (
        <p class="empty">
          {header.rulebook
            ? "These rules do not load. The findings say why."
            : "Choose a rulebook above to begin."}
        </p>
      )}
      {current && !current.whole && (
        <p class="caution">Some lines of the text are not understood, and are missing here.</p>
      )}
      {shownArmy.value && (
        <div inert={!current}>
          <RowList at={[]} rows={shownArmy.value.rows} army={shownArmy.value} />
        </div>
      )}
    </section>
  );
}

function RowList({ at, rows, army }: { at: PickPath; rows: ArmyRow[]; army: ArmyView }) {
  const showCatalogue = () => {
    // An empty army may be offered the units of a force that it does not have yet.
    openRow(army.rows.length ? at : army.catalogue.at);
    pane.value = "catalogue";
    requestAnimationFrame(() => document.querySelector<HTMLElement>(".catalogue [type=search]")?.focus());
  };
  return (
    <>
      <ul class="rows">
        {rows.map((row) => (
          <RowItem row={row} army={army} />
        ))}
      </ul>
      <button class={`add-unit ${rows.length ? "" : "is-empty"}`} onClick={showCatalogue}>
        <Icon name="add" />
        {at.length ? "Add a unit to this force" : `Add ${rows.length ? "a" : "your first"} ${army.takes}`}
      </button>
    </>
  );
}

function RowItem({ row, army }: { row: ArmyRow; army: ArmyView }) {
  const { at, name, lines } = row;
  const isOpen = samePath(at, army.focus);
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    // A force is open from the start, and scrolling to a long one would hide the header above it.
    if (isOpen && !row.rows?.length) item.current?.scrollIntoView({ block: "nearest" });
  }, [isOpen]);
  const isOwnLine = (line: number | null) =>
    lines && line && line >= lines[0] && line <= lines[row.rows ? 0 : 1];
  const errors =
    latestBuild.value?.report.findings.filter((each) => each.severity === "error" && isOwnLine(each.line)) ??
    [];
  const remove = () => {
    // The row is about to be removed, so move the keyboard focus out of it.
    item.current?.closest<HTMLElement>(".main-pane")?.focus({ preventScroll: true });
    queueEdit({ do: "remove", at, name });
  };
  return (
    <li
      ref={item}
      aria-label={name}
      class={`row ${row.rows ? "force" : ""} ${isOpen ? "open" : ""} ${errors.length ? "has-errors" : ""}`}
    >
      <div class="line">
        <button
          class="title"
          aria-expanded={row.rows ? undefined : isOpen}
          onClick={() => openRow(isOpen && !row.rows ? at.slice(0, -1) : at)}
        >
          {!row.rows && <Icon name="open" />}
          <span>
            <b data-count={row.count && (row.sized || row.count > 1) ? `${row.count} ` : ""}>
              {row.copies > 1 && `${row.copies} × `}
              {name}
            </b>{" "}
            <small>{row.summary || (row.written ? "" : "Included")}</small>
          </span>
        </button>
        {row.count && (
          <Stepper {...row} count={row.count} label={row.sized ? `Models in ${name}` : `Number of ${name}`} />
        )}
        <span class="cost">{row.price}</span>
        <span class="row-buttons">
          {row.written && (
            <IconButton
              icon="copy"
              label={`Copy ${name}`}
              onClick={() => queueEdit({ do: "copy", at, name })}
            />
          )}
          {row.written && <IconButton icon="close" label={`Remove ${name}`} onClick={remove} />}
        </span>
      </div>
      {isOpen && army.open && <UnitDetails key={name} at={at} open={army.open} />}
      {errors.slice(0, 3).map((finding) => (
        <p class="row-error">{finding.message}</p>
      ))}
      {row.rows && <RowList at={at} rows={row.rows} army={army} />}
    </li>
  );
}
