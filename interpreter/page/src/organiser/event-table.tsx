// An event's table, with a row for each player.
import { useState } from "preact/hooks";
import type { CheckedRow, FaultView, PlayerRow, TableReply } from "../api/types";
import { Message, VerdictBadge } from "../components";
import { showPlayer } from "./player-dialog";

const ROWS_WITHOUT_SEARCH = 10;

const FILTERS: Record<string, (checked: CheckedRow | null) => boolean> = {
  All: () => true,
  Legal: (checked) => checked?.verdict === "legal",
  Illegal: (checked) => checked?.verdict === "illegal",
  Undecided: (checked) => checked?.verdict === "undecided",
  Changed: (checked) => Boolean(checked?.was),
  Identical: (checked) => Boolean(checked?.identical),
};

export function EventTable({ event: { rows, figures } }: { event: TableReply }) {
  const [chosen, setChosen] = useState("All");
  const [search, setSearch] = useState("");
  const groups = Object.entries(FILTERS)
    .map(([label, keeps]) => ({ label, members: rows.filter((row) => keeps(row.checked)) }))
    .filter(({ members }) => members.length);
  const group = groups.find(({ label }) => label === chosen) ?? groups[0];
  const shown = (group?.members ?? []).filter(({ name, checked }) =>
    `${name} ${checked?.army ?? ""} ${checked?.book ?? ""}`.toLowerCase().includes(search.toLowerCase()),
  );
  return (
    <>
      <div class="event-filters">
        <div class="format-switcher" role="group" aria-label="Show">
          {groups.map(({ label, members }) => (
            <button key={label} aria-pressed={label === group?.label} onClick={() => setChosen(label)}>
              {label} <small>{members.length}</small>
            </button>
          ))}
        </div>
        {(rows.length > ROWS_WITHOUT_SEARCH || search) && (
          <input
            type="search"
            aria-label="Find a player"
            placeholder="Find a player"
            value={search}
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
        )}
      </div>
      <table class="event-table">
        <thead>
          <tr>
            <th>Player</th>
            <th>Verdict</th>
            <th>Points</th>
            {figures.map((label) => (
              <th>{label}</th>
            ))}
            <th>Why</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <Row key={row.name} row={row} figures={figures} />
          ))}
        </tbody>
      </table>
    </>
  );
}

function Row({ row: { name, versions, checked }, figures }: { row: PlayerRow; figures: string[] }) {
  const about = [checked?.army, checked?.book, versions > 1 && `version ${versions}`];
  return (
    <tr>
      <th scope="row">
        <button class="link" dir="auto" onClick={() => showPlayer(name)}>
          {name}
        </button>
        <small>{[...new Set(about)].filter(Boolean).join(" · ")}</small>
      </th>
      <td class="verdict">
        {checked ? <VerdictBadge verdict={checked.verdict} /> : <span class="muted">Waiting</span>}
        {checked?.was && <small class="was">was {checked.was}</small>}
      </td>
      <td class="figure">{checked?.spent}</td>
      {figures.map((label) => (
        <td class="figure" data-label={label}>
          {checked?.shown[label]}
        </td>
      ))}
      <td class="why">{checked && <Reasons name={name} checked={checked} />}</td>
    </tr>
  );
}

function Reasons({ name, checked }: { name: string; checked: CheckedRow }) {
  const { reasons, more, identical, verdict } = checked;
  return (
    <>
      {reasons.map((fault) => (
        <p>
          <FaultText fault={fault} />
        </p>
      ))}
      {identical && <p class="identical">Identical to the list of {identical}.</p>}
      {(more > 0 || verdict === "undecided") && (
        <button class="link" onClick={() => showPlayer(name)}>
          {verdict === "undecided" ? "Settle this" : "See all"}
          {more > 0 && ` (${more} more)`}
        </button>
      )}
    </>
  );
}

export function FaultText({ fault }: { fault: FaultView }) {
  return (
    <>
      {fault.severity === "warning" && <b class="warning-label">Warning: </b>}
      <Message text={fault.text} />
    </>
  );
}
