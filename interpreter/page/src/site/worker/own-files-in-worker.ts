// A worker's copy of the player's own files. The page says what others have changed, and is told what Python has.
import type { FileChanges } from "../messages";
import { FOLDER, type WorkerFiles } from "./worker-files";

/** The parts of Emscripten's file system in memory that are used. A folder's `contents` are its entries. */
interface Node {
  id: number;
  mode: number;
  mtime: number;
  usedBytes: number;
  contents: Record<string, Node>;
}

interface FileSystem {
  lookupPath(place: string): { node: Node };
  isDir(mode: number): boolean;
  mkdirTree(place: string): void;
  rmdir(place: string): void;
  unlink(place: string): void;
  readFile(place: string): Uint8Array;
  writeFile(place: string, bytes: Uint8Array): void;
}

export class OwnFiles {
  private readonly fs: FileSystem;
  /** By path, a text that changes whenever the file does. */
  private stamps = new Map<string, string>();

  constructor(private readonly site: WorkerFiles) {
    this.fs = site.fs as unknown as FileSystem;
  }

  apply(changes: FileChanges): void {
    if (!changes.size) return;
    // A file that is made anew has another inode, by which Python sees that it has changed.
    for (const path of changes.keys()) if (this.stamps.has(path)) this.fs.unlink(`${FOLDER}/${path}`);
    this.removeEmptyFolders(FOLDER, this.top);
    for (const [path, bytes] of changes) {
      const place = `${FOLDER}/${path}`;
      // The page moves a file aside once the player has taken the update that publishes its path.
      if (!bytes || this.site.published.has(place)) continue;
      this.fs.mkdirTree(place.slice(0, place.lastIndexOf("/")));
      this.fs.writeFile(place, bytes);
    }
    this.stamps = this.currentStamps();
  }

  /** What Python has changed since this or `apply` was last called. */
  takeChanges(): FileChanges {
    const [before, changes]: [Map<string, string>, FileChanges] = [this.stamps, new Map()];
    this.stamps = this.currentStamps();
    for (const path of before.keys()) if (!this.stamps.has(path)) changes.set(path, null);
    for (const [path, stamp] of this.stamps)
      if (before.get(path) !== stamp) changes.set(path, this.fs.readFile(`${FOLDER}/${path}`));
    return changes;
  }

  private get top(): Node {
    return this.fs.lookupPath(FOLDER).node;
  }

  private currentStamps(folder = this.top, above = "", stamps = new Map<string, string>()) {
    for (const [name, node] of Object.entries(folder.contents)) {
      const path = above + name;
      if (this.fs.isDir(node.mode)) this.currentStamps(node, `${path}/`, stamps);
      else if (!this.site.published.has(`${FOLDER}/${path}`))
        stamps.set(path, `${node.id} ${node.mtime} ${node.usedBytes}`);
    }
    return stamps;
  }

  private removeEmptyFolders(place: string, folder: Node): void {
    for (const [name, node] of Object.entries(folder.contents)) {
      if (!this.fs.isDir(node.mode)) continue;
      this.removeEmptyFolders(`${place}/${name}`, node);
      if (!Object.keys(node.contents).length) this.fs.rmdir(`${place}/${name}`);
    }
  }
}
