// A link as a QR code.
import { generate, mode } from "lean-qr";
import { toSvgPath } from "lean-qr/extras/svg";

/** A larger code has squares too small for a camera to read from a phone's screen. */
const MAX_VERSION = 25;
/** The blank border that the standard asks for, in squares. */
const MARGIN = 4;

function codeOf(link: string) {
  try {
    return generate(link, { maxVersion: MAX_VERSION, modes: [mode.alphaNumeric, mode.ascii] });
  } catch {
    return null;
  }
}

export function QrCode({ link }: { link: string }) {
  const code = codeOf(link);
  if (!code) return <p class="muted">This link is too long for a QR code.</p>;
  const side = code.size + 2 * MARGIN;
  return (
    <svg class="qr-code" role="img" aria-label="QR code" viewBox={`${-MARGIN} ${-MARGIN} ${side} ${side}`}>
      <path d={toSvgPath(code)} />
    </svg>
  );
}
