// What the interpreter answers. docs/workbench.md describes each route.

export type Verdict = "legal" | "illegal" | "undecided";
export type Severity = "error" | "warning";
/** The way to a pick, by places from the top of the roster. */
export type Way = number[];

export interface Place {
  file: string;
  line: number;
}

export interface Listed {
  path: string;
  kind: "roster" | "rulebook" | "variant" | "library";
  title: string;
  of: string[];
}

export interface Finding {
  severity: Severity;
  code: string;
  rule: string | null;
  line: number | null;
  message: string;
  say: string | null;
  citation: string | null;
  source: Place | null;
}

export interface Report {
  verdict: Verdict;
  rulebook: string | null;
  variants: string[];
  shown: Record<string, string>;
  findings: Finding[];
}

export interface Sum {
  name: string;
  working: string;
  currency: string;
  steps: { text: string; source: Place }[];
  inside: Sum[];
}

export interface Ruling {
  rule: string;
  advice: boolean;
  of: string | null;
  result: string;
  figures: string[];
  source: Place;
}

export interface Explanation {
  prices: Sum[];
  rules: Ruling[];
  gap: string | null;
}

export interface Taken {
  at: Way;
  name: string;
  count: number | null;
  written: boolean;
  options: Group[];
}

export interface Choice {
  name: string;
  label: string;
  price: string;
  note: string;
  taken?: Taken[];
}

export interface Group {
  title: string;
  bound: string;
  choices: Choice[];
}

export interface Row {
  at: Way;
  name: string;
  copies: number;
  count: number | null;
  sized: boolean;
  written: boolean;
  lines: [number, number] | null;
  price: string;
  summary: string;
  rows: Row[] | null;
}

export interface Setting {
  name: string;
  value: string;
  choices: string[];
  fixed: boolean;
}

export interface Army {
  focus: Way;
  open: { profile: [string, string][]; notes: string[]; options: Group[] } | null;
  catalogue: { at: Way; groups: Group[] };
  rows: Row[];
  settings: Setting[];
  whole: boolean;
  /** What the army itself is made of. */
  takes: "unit" | "force";
}

export interface Built {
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
  army: Army | null;
}

export type Edit =
  | { do: "header"; name: string; value: string }
  | { do: "take" | "drop" | "copy" | "remove"; at: Way; name: string }
  | { do: "count"; at: Way; name: string; count: number };

export interface Problem {
  severity: Severity;
  message: string;
  hint: string | null;
  file: string | null;
  line: number | null;
  start: number;
  end: number;
}

export interface Review {
  problems: Problem[];
  changes: string[] | null;
  effect: { summary: string; reasons: string[] } | null;
}

export interface Solved {
  text: string | null;
  summary: string;
  changes: string[];
  reasons: string[];
}

export interface Entrant {
  file: string;
  army: string;
  verdict: Verdict;
  spent: string;
  rules: string;
  reason: string;
  findings: { severity: Severity; rule: string | null; message: string; say: string; quotes: string[][] }[];
}

export interface Results {
  results: Entrant[];
  summary: string[];
  cautions: string[];
  csv: string;
}
