// Copying text for the user.

export const NOT_COPIED = "This browser would not copy it. Select the text, and copy that.";

export async function copyText(text: string): Promise<void> {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  // A page that came over plain http from another computer can copy only what is selected.
  const [box, focused] = [document.createElement("textarea"), document.activeElement];
  Object.assign(box, { value: text, readOnly: true, className: "visually-hidden" });
  // Nothing outside an open dialog can be selected.
  (document.querySelector("dialog[open]") ?? document.body).append(box);
  box.select();
  const isCopied = document.execCommand("copy");
  box.remove();
  if (focused instanceof HTMLElement) focused.focus();
  if (!isCopied) throw new Error(NOT_COPIED);
}
