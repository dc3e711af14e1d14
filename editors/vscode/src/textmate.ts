// The source of syntaxes/tspec.tmLanguage.json. `npm run grammar` writes that file.
//
// Soft keywords are told from names by where they stand: some follow an operand, where no name can,
// and the others start an entry of a block.

import { ITEM_KEYWORDS, KINDS, OTHER_KEYWORDS } from "../../tree-sitter/keywords.js";

const { raw } = String;

const oneOf = (...words: string[]): string => raw`(?:${words.join("|")})(?!\p{XID_Continue})`;

const KEYWORD = oneOf(...ITEM_KEYWORDS, ...OTHER_KEYWORDS, "_");
const WORD = raw`[\p{XID_Start}_]\p{XID_Continue}*+`;
const NAME = `(?!${KEYWORD})${WORD}`;
const NUMBER = raw`[0-9]+(?:\.[0-9]+)?`;
/** Matches before anything but space and comments. */
const CODE = raw`(?=[^\s/]|/(?![/*]))`;

const AFTER_OPERAND = oneOf(
  "on", "to", "than", "as", "distinguishes", "confuses", "assumes", "excludes", "weight",
);
const BEFORE_SYMBOL = raw`(?=\s*(?:${NAME}|"|[0-9]|-\s*${NUMBER}\s*[{/]))`;
const STARTS_ENTRY = [
  oneOf("state", "var", "clock", "magnitude", "after") + BEFORE_SYMBOL,
  raw`${oneOf("state")}(?=\s+${oneOf("_")})`,
  raw`${oneOf("initial")}(?=\s+${oneOf("state")})`,
].join("|");
/** In a Moore machine, the same words are a transition on the input `tau`. */
const STARTS_LTS_ENTRY = raw`${STARTS_ENTRY}|${oneOf("tau")}(?=\s*->)`;
/** After `}`, which may end a set or a block, `weight` may also be the input of a transition. */
const WEIGHT = raw`${oneOf("weight")}(?!\s*(?:[,\[]|/(?![/*])|\(\s*${WORD}\s*:))`;

const KEYWORD_SCOPE = "keyword.other";

const scoped = (scope: string): { name: string } => ({ name: `${scope}.tspec` });

/** `begin`, whose groups get the `scopes`, and then the soft keyword `next` if that comes next. */
function token(begin: string, scopes: string[], next: string = AFTER_OPERAND): object {
  return {
    begin,
    beginCaptures: Object.fromEntries(scopes.map((scope, at) => [at + 1, scoped(scope)])),
    end: raw`(${next})(?:(?<=initial)\s+(state))?|${CODE}`,
    endCaptures: { 1: scoped(KEYWORD_SCOPE), 2: scoped(KEYWORD_SCOPE) },
    patterns: [{ include: "#comments" }],
  };
}

const plain = (match: string, scope: string): object => ({ match, ...scoped(scope) });

const declaration = (keywords: string[], scope: string): object =>
  token(raw`(${oneOf(...keywords)})\s+(${NAME})`, ["storage.type", scope]);

const grammar = {
  information_for_contributors: "Generated from src/textmate.ts.",
  name: "tspec",
  scopeName: "source.tspec",
  fileTypes: ["tspec"],
  patterns: [
    { include: "#comments" },
    {
      match: raw`(${oneOf("assert")})\s+(${oneOf(...KINDS)})`,
      captures: { 1: scoped("keyword.control"), 2: scoped("storage.type") },
    },
    token(raw`(${oneOf("via")})\s+(${oneOf("reduction")})`, [KEYWORD_SCOPE, "storage.type"]),
    token(raw`(${oneOf("Class")})\s+(${NAME})`, [KEYWORD_SCOPE, "entity.name.type"]),
    plain(oneOf("import", "assert", "show", "if", "then", "else", "for"), "keyword.control"),
    plain(raw`${oneOf(...ITEM_KEYWORDS)}(?=\s*:)`, "variable.other"),
    token(raw`(${oneOf("wire")})\s+(${NAME})(?=\s*\{)`, ["storage.type", "variable.other.constant"]),
    declaration(["inputs", "outputs"], "entity.name.type"),
    declaration(["function", "formula"], "entity.name.function"),
    {
      // It lasts until the next item.
      begin: raw`(${oneOf("lts")})\s+(${NAME})`,
      beginCaptures: { 1: scoped("storage.type"), 2: scoped("variable.other.constant") },
      end: `(?=${oneOf(...ITEM_KEYWORDS, "import", "assert", "show")})`,
      patterns: [
        token(raw`(\{)`, ["punctuation.section"], STARTS_LTS_ENTRY),
        token("(;)", ["punctuation.terminator"], STARTS_LTS_ENTRY),
        { include: "$self" },
      ],
    },
    declaration(["relation", "machine", "hypothesis", "pair"], "variable.other.constant"),
    declaration(["suite", "criterion", "reduction", "let"], "variable.other.constant"),
    plain(oneOf(...ITEM_KEYWORDS), "storage.type"),
    token(`(${oneOf("true", "false")})`, ["constant.language"]),
    plain(KEYWORD, KEYWORD_SCOPE),
    token(raw`(${WORD})(?=\()`, ["entity.name.function"]),
    token(`(${WORD})`, ["variable.other"]),
    token(`(${NUMBER})`, ["constant.numeric"]),
    token(raw`("(?:[^"\\\n]|\\.)*+"?)`, ["string.quoted.double"]),
    token(raw`([)\]])`, ["punctuation.section"]),
    token(raw`(\{)`, ["punctuation.section"], STARTS_ENTRY),
    token(raw`(\})`, ["punctuation.section"], `${STARTS_ENTRY}|${WEIGHT}`),
    token("(;)", ["punctuation.terminator"], STARTS_ENTRY),
    plain(raw`\.\.=|[-=]>|[=!<>]=|\+\+|[-+*/%=<>|&?!]`, "keyword.operator"),
    token(raw`(\.)\s*(${WORD})`, ["punctuation.accessor", "variable.other.property"]),
    plain(raw`[(\[]`, "punctuation.section"),
    plain("[,:.]", "punctuation.separator"),
  ],
  repository: {
    comments: {
      patterns: [
        plain("//.*", "comment.line.double-slash"),
        { begin: raw`/\*`, end: raw`\*/`, ...scoped("comment.block") },
      ],
    },
  },
};

console.log(JSON.stringify(grammar, null, 2));
