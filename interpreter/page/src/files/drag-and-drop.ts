// Files dropped anywhere on the page. A game's data is imported, one list is opened, and several lists go to
// the Organiser tab.
import { h } from "preact";
import { addRosters } from "../organiser/organiser-tab";
import { isBackup } from "../site/storage/backup";
import { dialog, notifyError, tab } from "../state/ui";
import { identify, ImportDialog } from "./games";
import { openFile } from "./new-and-open";

async function filesIn(entry: FileSystemEntry): Promise<[File, string][]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [[file, entry.fullPath.slice(1)]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: [File, string][] = [];
  // The browser lists a folder in batches, and ends with an empty one.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (!batch.length) return found;
    for (const inner of batch) found.push(...(await filesIn(inner)));
  }
}

async function handleDrop(transfer: DataTransfer): Promise<void> {
  const items = [...transfer.items].map((item): Promise<[File, string][]> | [File, string][] => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : file ? [[file, file.name]] : [];
  });
  const dropped = (await Promise.all(items)).flat();
  const [first, path = ""] = dropped[0] ?? [];
  if (first && dropped.length === 1 && isBackup(first)) return openFile(first);
  const { kind, data } = await identify(dropped.map(([file]) => file));
  if (kind === "game") {
    const folder = path.includes("/") ? path.split("/")[0] : undefined;
    return void (dialog.value = h(ImportDialog, { key: path, files: data, name: folder }));
  }
  if (first && dropped.length === 1 && kind === "roster" && tab.peek() !== "organiser")
    return openFile(first);
  tab.value = "organiser";
  await addRosters(dropped);
}

export function acceptDrops(): void {
  for (const type of ["dragover", "drop"] as const)
    addEventListener(
      type,
      (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        // Otherwise an editor would insert the file's contents as text.
        event.preventDefault();
        event.stopPropagation();
        if (type === "drop") handleDrop(event.dataTransfer).catch(notifyError);
      },
      { capture: true },
    );
}
