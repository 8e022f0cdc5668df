// The rulebooks and house rules that a roster's header can name, and a drop-down list of them.
import { fixedTerms, site } from "../api/site";
import type { ListedFile, ListedGame } from "../api/types";
import { drafts } from "../state/drafts";
import { baseName, files, games, headerName, isReadOnly } from "./folder";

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

/** Two releases of one game have the same title, and are told apart by their names. */
export function gameTitle(game: ListedGame): string {
  const isShared = games.value.some((other) => other !== game && other.title === game.title);
  return isShared ? `${game.title} (${game.name})` : game.title;
}

/** A game and its books, with the names that a roster in some folder gives them. */
export interface GameChoice {
  name: string;
  title: string;
  books: { name: string; title: string }[];
}

const isAllowed = (book: string): boolean => !fixedTerms?.books.length || fixedTerms.books.includes(book);

/** The imported games that a roster in `folder` can name. */
export function importedGames(folder: string): GameChoice[] {
  return games.value.flatMap((game) => {
    const books = game.books.flatMap(({ name, title }) => {
      const own = game.installed ? name : headerName(folder, name);
      return own && isAllowed(name) ? [{ name: own, title }] : [];
    });
    return books.length ? [{ name: game.name, title: gameTitle(game), books }] : [];
  });
}

/** The rulebooks that a roster in `folder` can name, other than those of imported games. */
export function handWrittenBooks(folder: string): Book[] {
  const imported = new Set(importedGames(folder).flatMap((game) => game.books.map((book) => book.name)));
  return availableBooks(folder, "rulebook").filter(
    (book) => !imported.has(book.name) && isAllowed(book.name),
  );
}

export function BookOptions({ books }: { books: Book[] }) {
  const sharesTitle = (book: Book) => books.some((other) => other !== book && other.title === book.title);
  const [own, theirs] = site ? ["Your own", site.title] : ["In your folder", "Bundled with Orbat"];
  return (
    <>
      {[false, true].map((bundled) => {
        const group = books.filter((book) => isReadOnly(book.path) === bundled);
        return (
          group.length > 0 && (
            <optgroup label={bundled ? theirs : own}>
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
