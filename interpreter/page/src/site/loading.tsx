// Shows how far Python has got while it starts or fetches a faction. The page can be used meanwhile.
import { render } from "preact";
import { loading } from "./transport";

function Loading() {
  const progress = loading.value;
  return (
    progress && (
      <p class="loading" role="status">
        <span>{progress.step}…</span>
        <progress key={progress.step} max={100} value={progress.percent ?? undefined} />
      </p>
    )
  );
}

export function showLoading(): void {
  const place = document.createElement("div");
  document.body.prepend(place);
  render(<Loading />, place);
}
