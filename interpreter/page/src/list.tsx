// The army, a row for each unit and force.
import { useEffect, useRef } from "preact/hooks";
import { army, built, edit, openRow, sameWay, trouble } from "./building";
import { Opened, Stepper } from "./options";
import { Icon, IconButton, Waiting } from "./parts";
import type { Army, Row, Way } from "./replies";
import { pane } from "./shell";
import { Terms } from "./terms";

export function List() {
  if (!built.value)
    return (
      <section class="main" aria-label="Your army">
        {!trouble.value && <Waiting>Reading the rulebook…</Waiting>}
      </section>
    );
  const { header, army: current } = built.value;
  return (
    <section class="main" aria-label="Your army" tabIndex={-1}>
      <Terms header={header} />
      {!current && (
        <p class="empty">
          {header.rulebook
            ? "These rules do not load. The findings say why."
            : "Choose a rulebook above to begin."}
        </p>
      )}
      {current && !current.whole && (
        <p class="caution">Some lines of the text are not understood, and are missing here.</p>
      )}
      {army.value && (
        <div inert={!current}>
          <Rows at={[]} rows={army.value.rows} whole={army.value} />
        </div>
      )}
    </section>
  );
}

function Rows({ at, rows, whole }: { at: Way; rows: Row[]; whole: Army }) {
  const shop = () => {
    openRow(at);
    pane.value = "catalogue";
    requestAnimationFrame(() => document.querySelector<HTMLElement>(".catalogue [type=search]")?.focus());
  };
  return (
    <>
      <ul class="rows">
        {rows.map((row) => (
          <Line row={row} whole={whole} />
        ))}
      </ul>
      <button class={`shop ${rows.length ? "" : "first"}`} onClick={shop}>
        <Icon name="add" />
        {at.length ? "Add a unit to this force" : `Add ${rows.length ? "a" : "your first"} ${whole.takes}`}
      </button>
    </>
  );
}

function Line({ row, whole }: { row: Row; whole: Army }) {
  const { at, name, lines } = row;
  const isOpen = sameWay(at, whole.focus);
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isOpen) item.current?.scrollIntoView({ block: "nearest" });
  }, [isOpen]);
  const own = (line: number | null) => lines && line && line >= lines[0] && line <= lines[row.rows ? 0 : 1];
  const errors =
    built.value?.report.findings.filter((each) => each.severity === "error" && own(each.line)) ?? [];
  const remove = () => {
    // The row is about to go, and the keyboard must have somewhere to be.
    item.current?.closest<HTMLElement>(".main")?.focus({ preventScroll: true });
    edit({ do: "remove", at, name });
  };
  return (
    <li
      ref={item}
      aria-label={name}
      class={`row ${row.rows ? "force" : ""} ${isOpen ? "open" : ""} ${errors.length ? "faulty" : ""}`}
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
        <span class="handles">
          {row.written && (
            <IconButton icon="copy" label={`Copy ${name}`} onClick={() => edit({ do: "copy", at, name })} />
          )}
          {row.written && <IconButton icon="close" label={`Remove ${name}`} onClick={remove} />}
        </span>
      </div>
      {isOpen && whole.open && <Opened key={name} at={at} open={whole.open} />}
      {errors.slice(0, 3).map((finding) => (
        <p class="fault">{finding.message}</p>
      ))}
      {row.rows && <Rows at={at} rows={row.rows} whole={whole} />}
    </li>
  );
}
