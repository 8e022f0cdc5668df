// The choice of a club's pack for a new army.
import { areRulesFixed } from "../api/site";
import { Field } from "../components";
import { isBundled } from "./folder";
import { availableBooks, type Book, covers } from "./rulebooks";

/** A club's only pack for these `books` is chosen already. Among several, the player has to choose. */
export function ClubPackField({ books }: { books: string[] }) {
  const all = availableBooks("", "variant").filter((each) => each.published && !isBundled(each.path));
  const isForBooks = (pack: Book, above: Book[]): boolean =>
    pack.of.some((base) => {
      const beneath = all.find((each) => covers(base, each.name) && !above.includes(each));
      return beneath ? isForBooks(beneath, [...above, beneath]) : books.some((book) => covers(base, book));
    });
  const packs = all.filter((pack) => isForBooks(pack, [pack]));
  if (areRulesFixed || !packs.length) return null;
  return (
    <Field label="House rules">
      {(id) => (
        <select id={id} name="house_rules" key={packs.map((pack) => pack.name).join()} required>
          {packs.length > 1 && <option value="">Choose…</option>}
          {packs.map(({ name, title }) => (
            <option value={name}>{title}</option>
          ))}
          <option value="none">None</option>
        </select>
      )}
    </Field>
  );
}
