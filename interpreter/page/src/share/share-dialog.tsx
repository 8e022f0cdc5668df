// The dialog that gives the open army as a link and a QR code.
import { useMemo, useState } from "preact/hooks";
import { api } from "../api/client";
import { sitePath } from "../api/site";
import type { LinkReply } from "../api/types";
import { RoszDialog, useRosterInputs } from "../army/toolbar-dialogs";
import { copyText, NOT_COPIED } from "../clipboard";
import { Dialog, ErrorMessage, Progress, useReply } from "../components";
import { latestBuild, rosterAfterEdits, shownArmy } from "../state/roster-sync";
import { dialog } from "../state/ui";
import { QrCode } from "./qr-code";

/** Some chat programs refuse a longer message. */
const LONG_LINK = 2000;

export function ShareDialog() {
  const reply = useReply(() => rosterAfterEdits().then(api.link), [], useRosterInputs());
  return (
    <Dialog title="Share this army">
      {!reply ? (
        <Progress>Making the link…</Progress>
      ) : reply instanceof Error ? (
        <ErrorMessage error={reply} />
      ) : (
        <Link key={reply.fragment} {...reply} />
      )}
      {shownArmy.value?.imported && (
        <button class="link" onClick={() => (dialog.value = <RoszDialog />)}>
          Save as .rosz, for New Recruit or BattleScribe
        </button>
      )}
    </Dialog>
  );
}

function Link({ fragment, files, games }: LinkReply) {
  const link = location.origin + sitePath + fragment;
  const code = useMemo(() => <QrCode link={link} />, [link]);
  const [status, setStatus] = useState("");
  const copy = () =>
    copyText(link).then(
      () => setStatus("Copied."),
      () => setStatus(NOT_COPIED),
    );
  const send = () =>
    navigator
      .share({ title: latestBuild.peek()?.header.army || document.title, url: link })
      .catch((error) => error.name === "AbortError" || setStatus("It could not be sent. Copy it instead."));
  const canSend = "share" in navigator;
  return (
    <>
      {code}
      <p class="small muted">
        The link holds the army as it is now, with any comments in its text. No server keeps it.
        {link.length > LONG_LINK && " It is long, so some chat programs may refuse it. Email will take it."}
      </p>
      {files.length > 0 && (
        <p class="caution">
          It also holds your own rules: {files.join(", ")}. Whoever opens it is told that they are not the
          club's.
        </p>
      )}
      {games.length > 0 && (
        <p class="caution">
          Your own copy of {games.join(", ")} is too large for a link. Whoever opens it needs that game too.
        </p>
      )}
      <input
        class="shared-link"
        type="text"
        readOnly
        aria-label="Link"
        value={link}
        onFocus={(event) => event.currentTarget.select()}
      />
      <footer>
        <span role="status">{status}</span>
        <button class={canSend ? "" : "primary"} onClick={copy}>
          Copy link
        </button>
        {canSend && (
          <button class="primary" onClick={send}>
            Send…
          </button>
        )}
      </footer>
    </>
  );
}
