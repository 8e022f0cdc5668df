// Makes a roster's sheet the only thing that the page prints. Printing its frame would not do, because the
// browsers of many phones then print the page around the frame.
import { useLayoutEffect } from "preact/hooks";

/** Lasts while the component is shown, so the browser's own Print command gives the sheet too. */
export function usePrintedSheet(html: string | null): void {
  useLayoutEffect(() => {
    if (html === null) return;
    const sheet = new DOMParser().parseFromString(html, "text/html");
    const [host, title] = [document.createElement("div"), document.title];
    host.className = "printed-sheet";
    // A browser names the PDF after the title.
    document.title = sheet.title;
    sheet.head.replaceWith(...sheet.head.querySelectorAll("style"));
    // The shadow root keeps the styles of the sheet and of the page apart.
    host.attachShadow({ mode: "closed" }).append(sheet.documentElement);
    document.body.append(host);
    return () => {
      host.remove();
      document.title = title;
    };
  }, [html]);
}
