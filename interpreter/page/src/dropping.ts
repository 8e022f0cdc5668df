// Files dropped anywhere on the page: one is opened, and several, or a zip, go to the organiser's table.
import { openFile } from "./opening";
import { enter } from "./organiser";
import { complain, tab } from "./shell";

async function filesIn(entry: FileSystemEntry): Promise<[File, string][]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [[file, entry.fullPath.slice(1)]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: [File, string][] = [];
  // A folder gives its entries a batch at a time, and then none.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (!batch.length) return found;
    for (const inner of batch) found.push(...(await filesIn(inner)));
  }
}

async function take(transfer: DataTransfer): Promise<void> {
  const items = [...transfer.items].map((item): Promise<[File, string][]> | [File, string][] => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : file ? [[file, file.name]] : [];
  });
  const dropped = (await Promise.all(items)).flat();
  const only = dropped.length === 1 ? dropped[0]?.[0] : undefined;
  if (only && !/\.zip$/i.test(only.name) && tab.peek() !== "organiser") return openFile(only);
  tab.value = "organiser";
  await enter(dropped);
}

export function acceptDrops(): void {
  for (const type of ["dragover", "drop"] as const)
    addEventListener(
      type,
      (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        // Before an editor can take the file for text to insert.
        event.preventDefault();
        event.stopPropagation();
        if (type === "drop") take(event.dataTransfer).catch(complain);
      },
      { capture: true },
    );
}
