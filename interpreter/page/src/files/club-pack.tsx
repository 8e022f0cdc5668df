// The choice of a club's pack for a new army.
import { areRulesFixed } from "../api/site";
import { Field } from "../components";
import { isBundled } from "./folder";
import { availableBooks, type Book, covers } from "./rulebooks";

export const clubPacks = (): Book[] =>
  availableBooks("", "variant").filter((each) => each.published && !isBundled(each.path));

/**
 * `book` may be a game. Among several packs for it, the player has to choose.
 * An only pack has no value, since Python gives it to a new army if it suits the list that was pasted.
 */
export function ClubPackField({ book }: { book: string }) {
  const all = clubPacks();
  const isForBook = (pack: Book, above: Book[]): boolean =>
    pack.of.some((base) => {
      const beneath = all.find((each) => covers(base, each.name) && !above.includes(each));
      return beneath ? isForBook(beneath, [...above, beneath]) : covers(base, book);
    });
  const packs = all.filter((pack) => isForBook(pack, [pack]));
  if (areRulesFixed || !packs.length) return null;
  return (
    <Field label="House rules">
      {(id) => (
        <select
          id={id}
          name="house_rules"
          key={packs.map((pack) => pack.name).join()}
          required={packs.length > 1}
        >
          {packs.length > 1 && <option value="">Choose…</option>}
          {packs.map(({ name, title }) => (
            <option value={packs.length > 1 ? name : ""}>{title}</option>
          ))}
          <option value="none">None</option>
        </select>
      )}
    </Field>
  );
}
