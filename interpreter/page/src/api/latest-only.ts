// For requests that follow typing, where only the reply to the latest text matters.

/** Returns a function to call after each change. It waits `delay` ms, and shows only the latest reply. */
export function latestOnly<Reply>(
  ask: () => Promise<Reply>,
  show: (reply: Reply | Error) => void,
  delay: number,
): () => void {
  let generation = 0;
  let lastSent = 0;
  let pending = 0;
  let timer = 0;
  async function send() {
    // Two requests may be under way, so a slow reply does not block the next, and yet they do not pile up.
    if (pending >= 2 || lastSent === generation) return;
    const sentAt = (lastSent = generation);
    pending++;
    const reply = await ask().catch((error: Error) => error);
    pending--;
    if (sentAt === generation) show(reply);
    else void send();
  }
  return () => {
    generation++;
    clearTimeout(timer);
    timer = setTimeout(send, delay);
  };
}
