// The rulebooks and house rules that a roster can name.
import { drafts } from "./drafts";
import type { Listed } from "./replies";
import { baseName, files, isBundled, nameFrom } from "./shell";

export interface Book extends Listed {
  name: string;
}

/** A file in the folder hides a bundled one of the same name, as it does for the interpreter. */
export function booksFrom(home: string, kind: "rulebook" | "variant"): Book[] {
  const unsaved = drafts.value
    .filter((doc) => doc.kind === "rules" && !files.value.some((file) => file.path === doc.id))
    .map((doc): Listed => ({
      path: doc.id,
      kind: /^rulebook\b/m.test(doc.text) ? "rulebook" : "variant",
      title: "",
      of: [],
    }));
  const books = new Map<string, Book>();
  for (const file of [...unsaved, ...files.value].filter((each) => each.kind !== "roster")) {
    const name = nameFrom(home, file.path);
    if (name && !books.has(name)) books.set(name, { ...file, name, title: file.title || baseName(name) });
  }
  return [...books.values()].filter((book) => book.kind === kind);
}

export const sameBook = (a: string, b: string): boolean => stem(a) === stem(b);
const stem = (name: string) =>
  baseName(name)
    .toLowerCase()
    .replace(/\.orbat$/, "");

export function BookOptions({ books }: { books: Book[] }) {
  const isTwin = (book: Book) => books.some((other) => other !== book && other.title === book.title);
  return (
    <>
      {[false, true].map((bundled) => {
        const group = books.filter((book) => isBundled(book.path) === bundled);
        return (
          group.length > 0 && (
            <optgroup label={bundled ? "Bundled with Orbat" : "In your folder"}>
              {group.map((book) => (
                <option value={book.name}>
                  {isTwin(book) ? `${book.title} (${book.name})` : book.title}
                </option>
              ))}
            </optgroup>
          )
        );
      })}
    </>
  );
}
