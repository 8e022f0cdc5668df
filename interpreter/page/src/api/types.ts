// What the interpreter answers. docs/workbench.md describes each route.
import type { Report, Severity, Verdict } from "./report";

/** The way to a pick, by places from the top of the roster. */
export type PickPath = number[];

export interface ListedFile {
  path: string;
  kind: "roster" | "rulebook" | "variant" | "library";
  title: string;
  of: string[];
}

export interface TakenOption {
  at: PickPath;
  name: string;
  count: number | null;
  written: boolean;
  options: MenuGroup[];
}

export interface MenuChoice {
  name: string;
  label: string;
  price: string;
  note: string;
  taken?: TakenOption[];
}

export interface MenuGroup {
  title: string;
  bound: string;
  choices: MenuChoice[];
}

export interface ArmyRow {
  at: PickPath;
  name: string;
  copies: number;
  count: number | null;
  sized: boolean;
  written: boolean;
  lines: [number, number] | null;
  price: string;
  summary: string;
  rows: ArmyRow[] | null;
}

export interface SettingView {
  name: string;
  value: string;
  choices: string[];
  fixed: boolean;
}

export interface ArmyView {
  focus: PickPath;
  open: { profile: [string, string][]; notes: string[]; options: MenuGroup[] } | null;
  catalogue: { at: PickPath; groups: MenuGroup[] };
  rows: ArmyRow[];
  settings: SettingView[];
  whole: boolean;
  /** What the army itself is made of. */
  takes: "unit" | "force";
}

export interface BuildReply {
  text: string;
  report: Report;
  header: { army: string; rulebook: string; variants: string[]; points: string };
  wordings: (string | null)[];
  totals: { currency: string; spent: string; limit: string | null; left: string | null; over: boolean }[];
  bars: {
    category: string;
    points: string;
    bounds: string;
    kept: boolean;
    length: number;
    marks: number[];
  }[];
  army: ArmyView | null;
}

export type RosterEdit =
  | { do: "header"; name: string; value: string }
  | { do: "take" | "drop" | "copy" | "remove"; at: PickPath; name: string }
  | { do: "count"; at: PickPath; name: string; count: number };

export interface LintProblem {
  severity: Severity;
  message: string;
  hint: string | null;
  file: string | null;
  line: number | null;
  start: number;
  end: number;
}

export interface LintReply {
  problems: LintProblem[];
  changes: string[] | null;
  effect: { summary: string; reasons: string[] } | null;
}

export interface SolveReply {
  text: string | null;
  summary: string;
  changes: string[];
  reasons: string[];
}

export interface EventRow {
  file: string;
  army: string;
  verdict: Verdict;
  spent: string;
  rules: string;
  reason: string;
  findings: { severity: Severity; rule: string | null; message: string; say: string; quotes: string[][] }[];
}

export interface EventReply {
  results: EventRow[];
  summary: string[];
  cautions: string[];
  csv: string;
}
