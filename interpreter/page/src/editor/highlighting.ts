// Syntax colouring for the two editors. It is only approximate: the interpreter does the real parsing.
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

/** The language's keywords, filled in from /api/files. */
export const keywords = new Set<string>();

const rules = StreamLanguage.define({
  languageData: { commentTokens: { line: "#" } },
  token(stream) {
    if (stream.match(/^#.*/)) return "comment";
    if (stream.match(/^["“„](\\.|[^"“”\\])*["“”]?/)) return "string";
    if (stream.match(/^\d+(\.\d+)?%?/)) return "number";
    if (stream.match(/^\p{L}[\p{L}\p{M}\d'’-]*/u)) {
      const word = stream.current();
      const isKeyword = [word, `${word}s`, `${word} of`].some((each) => keywords.has(each));
      return isKeyword ? "keyword" : null;
    }
    stream.next();
    return /[≤≥≠<>=×*/+]/.test(stream.current()) ? "keyword" : null;
  },
});

const roster = StreamLanguage.define({
  languageData: { commentTokens: { line: "#" } },
  token(stream) {
    if (stream.sol() && stream.match(/^(army|rulebook|house rules|points|total) *:/i)) return "keyword";
    if (stream.match(/^#.*/)) return "comment";
    if (stream.match(/^\d+([.,]\d+)?/)) return "number";
    if (!stream.match(/^(\\.|\p{L}[\p{L}\d]*)/u)) stream.next();
    return null;
  },
});

const colours = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.keyword, class: "tok-keyword" },
    { tag: tags.string, class: "tok-string" },
    { tag: tags.number, class: "tok-number" },
    { tag: tags.comment, class: "tok-comment" },
  ]),
);

export const highlighting = { rules: [rules, colours], roster: [roster, colours] };
