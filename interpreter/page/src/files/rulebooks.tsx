// The rulebooks and house rules that a roster's header can name, and a drop-down list of them.
import type { ListedFile } from "../api/types";
import { drafts } from "../state/drafts";
import { baseName, files, headerName, isBundled } from "./folder";

export interface Book extends ListedFile {
  /** What a roster's header calls it. */
  name: string;
}

/**
 * The books that a roster in `folder` can name, unsaved ones included.
 * A user's file hides a bundled one of the same name, as it does in the interpreter.
 */
export function availableBooks(folder: string, kind: "rulebook" | "variant"): Book[] {
  const unsaved = drafts.value
    .filter((doc) => doc.kind === "rules" && !files.value.some((file) => file.path === doc.id))
    .map((doc): ListedFile => ({
      path: doc.id,
      kind: /^rulebook\b/m.test(doc.text) ? "rulebook" : "variant",
      title: "",
      of: [],
    }));
  const books = new Map<string, Book>();
  for (const file of [...unsaved, ...files.value].filter((each) => each.kind !== "roster")) {
    const name = headerName(folder, file.path);
    if (name && !books.has(name)) books.set(name, { ...file, name, title: file.title || baseName(name) });
  }
  return [...books.values()].filter((book) => book.kind === kind);
}

/** Whether a variant's `of` names this rulebook, or the game that it is in. */
export const covers = (base: string, book: string): boolean =>
  book
    .split("/")
    .slice(-2)
    .some((part) => sameBook(base, part));

export const sameBook = (a: string, b: string): boolean => stem(a) === stem(b);
const stem = (name: string) =>
  baseName(name)
    .toLowerCase()
    .replace(/\.orbat$/, "");

export function BookOptions({ books }: { books: Book[] }) {
  const sharesTitle = (book: Book) => books.some((other) => other !== book && other.title === book.title);
  return (
    <>
      {[false, true].map((bundled) => {
        const group = books.filter((book) => isBundled(book.path) === bundled);
        return (
          group.length > 0 && (
            <optgroup label={bundled ? "Bundled with Orbat" : "In your folder"}>
              {group.map((book) => (
                <option value={book.name}>
                  {sharesTitle(book) ? `${book.title} (${book.name})` : book.title}
                </option>
              ))}
            </optgroup>
          )
        );
      })}
    </>
  );
}
