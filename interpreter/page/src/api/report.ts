// The parts of the check report (`orbat check --json --explain`) that the page uses. See docs/checking.md.
// Unlike types.ts, this file is written by hand.

export type Verdict = "legal" | "illegal" | "undecided";
export type Severity = "error" | "warning";

export interface SourceLine {
  file: string;
  line: number;
}

export interface Finding {
  severity: Severity;
  code: string;
  rule: string | null;
  heading: string | null;
  line: number | null;
  message: string;
  say: string | null;
  citation: string | null;
  source: SourceLine | null;
}

export interface CheckReport {
  verdict: Verdict;
  rulebook: string | null;
  variants: string[];
  shown: Record<string, string>;
  findings: Finding[];
  explanation?: Explanation;
}

export interface PriceBreakdown {
  name: string;
  working: string;
  currency: string;
  steps: { text: string; source: SourceLine }[];
  inside: PriceBreakdown[];
}

export interface RuleResult {
  rule: string;
  advice: boolean;
  of: string | null;
  result: string;
  figures: string[];
  source: SourceLine;
}

export interface Explanation {
  prices: PriceBreakdown[];
  rules: RuleResult[];
  gap: string | null;
}
