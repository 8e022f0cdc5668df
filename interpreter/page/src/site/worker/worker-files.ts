// Gives Python the site's files. Each is there from the start, but is unpacked or fetched only when it is read.
import { gunzipSync } from "fflate";
import type { Archive } from "../../api/types";

/** The parts of Emscripten's file system that are used. */
export interface FileSystem {
  mkdirTree(path: string): void;
  create(path: string, mode: number): FileNode;
  ErrnoError: new (errno: number) => Error;
}

interface FileNode {
  usedBytes: number;
}

// These are also in apps/site/index.py.
export const FOLDER = "/orbat/folder";
export const PYTHON = "/orbat/python";
const CACHE = "/orbat/cache";
const EIO = 29;

export class WorkerFiles {
  /** The places of the files that came with the site. */
  readonly published = new Set<string>();
  /** An archive that Python needed and could not have. What it has worked out since cannot be trusted. */
  missing: string | null = null;
  private readonly unpacked = new Map<string, Uint8Array>();

  /** `read` gives an archive's bytes at once, or null if they cannot be had. */
  constructor(
    readonly fs: FileSystem,
    archives: Archive[],
    private readonly read: (url: string) => Uint8Array | null,
  ) {
    const folders = new Set<string>();
    for (const folder of [FOLDER, CACHE]) fs.mkdirTree(folder);
    for (const archive of archives) {
      let start = 0;
      for (const [place, size] of Object.entries(archive.files)) {
        const folder = place.slice(0, place.lastIndexOf("/"));
        if (!folders.has(folder)) fs.mkdirTree(folder);
        folders.add(folder);
        this.add(place, archive, start, size);
        start += size;
      }
    }
  }

  private add(place: string, archive: Archive, start: number, size: number): void {
    const node = this.fs.create(place, 0o400);
    node.usedBytes = size;
    Object.defineProperty(node, "contents", {
      get: () => this.unpack(archive).subarray(start, start + size),
    });
    this.published.add(place);
  }

  private unpack({ url, optional }: Archive): Uint8Array {
    const known = this.unpacked.get(url);
    if (known) return known;
    const packed = this.missing ? null : this.read(url);
    if (!packed) {
      if (!optional) this.missing ??= url;
      throw new this.fs.ErrnoError(EIO);
    }
    const bytes = gunzipSync(packed);
    this.unpacked.set(url, bytes);
    return bytes;
  }
}
