// Shows the terms that an event's own site fixes, where the fields for them would be.
import { fixedTerms } from "../api/site";

export function FixedTermsLine() {
  if (!fixedTerms) return null;
  const { variants, titles, points } = fixedTerms;
  const terms = [variants && (titles.join(" + ") || "No house rules"), points && `${points} points`];
  return (
    <p class="fixed-terms">
      <span class="muted">Set by the event:</span> <b>{terms.filter(Boolean).join(", ")}</b>
    </p>
  );
}
