// Runs the TextMate grammars in VS Code's own engine. .ci/vsix puts this file beside them.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const test = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const { grammars } = require("./package.json").contributes;
const COLOURS = {
  "keyword.control": "keyword",
  "keyword.operator": "operator",
  "constant.numeric": "number",
  "string.quoted": "string",
  "comment.line": "comment",
};

const engine = fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"));
const registry = new textmate.Registry({
  onigLib: oniguruma.loadWASM(engine).then(() => oniguruma),
  loadGrammar: async (scope) => require(`./${grammars.find((each) => each.scopeName === scope).path}`),
});

for (const { about, language, text, coloured } of require("./samples.json")) {
  test(about, async () => {
    const grammar = await registry.loadGrammar(grammars.find((each) => each.language === language).scopeName);
    const found = {};
    let state = textmate.INITIAL;
    for (const line of text.split("\n")) {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
      state = ruleStack;
      for (const { scopes, startIndex, endIndex } of tokens) {
        const colour = COLOURS[scopes.at(-1).split(".", 2).join(".")];
        if (colour) (found[colour] ??= []).push(line.slice(startIndex, endIndex));
      }
    }
    assert.deepEqual(found, coloured);
  });
}
