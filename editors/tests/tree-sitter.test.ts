import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { ITEM_KEYWORDS, OTHER_KEYWORDS, SOFT_KEYWORDS } from "../tree-sitter/keywords.js";
import {
  analysed,
  items,
  originals,
  pick,
  renamed,
  rewritten,
  type Sample,
  slice,
  type Span,
} from "./corpus.ts";
import { ROOT, saved } from "./scratch.ts";

const BINARY = "or and == != < <= > >= in ..= | & + - ++ * / %".split(" ").concat("not in");
const OTHER_TOKENS = '{ } ( ) [ ] , ; : . = -> => _ ? ! x 1 1.5 "s" "\\q" " /* # 1. \u00a0'.split(
  " ",
);
const TOKENS = [...ITEM_KEYWORDS, ...OTHER_KEYWORDS, ...SOFT_KEYWORDS, ...BINARY, ...OTHER_TOKENS];

/** The nodes that the parser has under another name. */
const PARSER_KINDS: Record<string, string> = {
  string: "quoted",
  negative_number: "number",
  boolean: "bool",
  property: "propertyname",
  sides: "pair",
};
/** The nodes that the parser does not keep, or keeps without a span. */
const UNSPANNED =
  /^(comment|parenthesized|signature|parameters?|argument|pattern|update|claim|\w+_clause)$/;

test("every spec is accepted or rejected as by the parser, and has its tree", () => {
  const rejected = holdToParser([...originals, ...items]);
  assert.ok(originals.length > 50 && items.length > 500 && rejected > 0);
});

test("soft keywords are names wherever the parser takes them so", () => {
  assert.equal(holdToParser(renamed), 0);
});

test("any three operators group as in the parser", () => {
  const operand = (): string =>
    pick(["a", "a", "a", "-a", "not a", "f(a).b", "if a then b else c"]);
  const texts = BINARY.flatMap((first) =>
    BINARY.flatMap((second) => [
      `show a ${first} b ${second} c;`,
      `show ${operand()} ${first} ${operand()} ${second} ${operand()} ${pick(BINARY)} a;`,
    ]),
  );
  assert.ok(holdToParser(analysed(texts)) < texts.length * 0.6);
});

test("a place takes the operators that it takes in the parser", () => {
  const places = [
    "show { a for x in @ };",
    "show { a for x in s if @ };",
    "show { @ for x in s };",
    "show f(@);",
    "machine M { var n: @ = 0; }",
    "machine M { state s { a [@] / b -> s; } }",
    "machine M { state s / V(@) { a(x: @) / { (@), b }; } }",
    "show [a for x in @ if @];",
    "show (@, @);",
    "show (@ is p via @ under @);",
    "pair P = @ with R;",
    "assert @ is p;",
    "assert a is @;",
    "assert a is p to @ under @ via @;",
    "let f = @;",
    "hypothesis H assumes @ weight 1;",
    "function f: I -> O = @;",
    "function f: I -> O { a => @; }",
  ];
  const expressions = [
    ...BINARY.map((operator) => `a ${operator} b`),
    "not a",
    "if a then b else c",
    "|x| a",
  ];
  const texts = places.flatMap((place) => expressions.map((part) => place.replaceAll("@", part)));
  assert.ok(holdToParser(analysed(texts)) < texts.length / 4);
});

test("an item with a token dropped, changed or added is judged as by the parser", () => {
  const edits = [() => "", () => pick(TOKENS), (old: string) => `${old} ${pick(TOKENS)}`];
  const texts = items.flatMap((item) =>
    [...edits, ...edits].map((edit) => {
      const chosen = pick(item.tokens);
      const edited = ` ${edit(slice(item.text, chosen[1], chosen[2]))} `;
      return rewritten(item, (token) => (token === chosen ? edited : null));
    }),
  );
  const rejected = holdToParser(analysed(texts));
  assert.ok(rejected > texts.length / 2 && rejected < texts.length - 100);
});

test("the highlight queries give each token its class", () => {
  const samples = [...originals.filter((sample) => sample.accepted), ...items, ...renamed];
  const [sample] = analysed([samples.map(({ text }) => text).join("\n")]);
  const output = treeSitter("query", ["--captures", "queries/tspec/highlights.scm"], [sample]);
  const captures = /capture: \d+ - (\S+), start: \((\d+), (\d+)\), end: \((\d+), (\d+)\)/g;
  const found = spans(sample.text, output, captures).map(([capture, ...bytes]) => [
    classOf(capture),
    ...bytes,
  ]);
  assert.deepEqual([...new Set(found.map(String))], sample.tokens.map(String));
});

function classOf(capture: string): string {
  if (capture === "constant.numeric") return "Number";
  if (capture === "constant.builtin.boolean") return "Keyword";
  const classes = ["Comment", "Keyword", "String", "Operator", "Punctuation"];
  return classes.find((name) => capture.startsWith(name.toLowerCase())) ?? "Name";
}

/** Gives the number of samples that both reject. */
function holdToParser(samples: Sample[]): number {
  // After the tree of a text with a mistake comes a line with its path.
  const trees = treeSitter("parse", [], samples).split(/^(?=\()/m);
  assert.equal(trees.length, samples.length);
  samples.forEach((sample, number) => {
    const tree = trees[number];
    assert.equal(!/^\S.*\.tspec\s/m.test(tree), sample.accepted, `${sample.text}\n${tree}`);
    if (sample.accepted)
      assert.deepEqual(theirNodes(sample.text, tree), realNodes(sample), sample.text);
  });
  return samples.filter((sample) => !sample.accepted).length;
}

function realNodes({ text, tokens, items, nodes }: Sample): string[] {
  // The parser keeps the `suite` of `assert suite` as a name.
  const keywords = new Set(tokens.filter(([kind]) => kind === "Keyword").map(([, start]) => start));
  const kept = nodes.filter(
    ([kind, start]) => kind !== "Claim" && !(kind === "Name" && keywords.has(start)),
  );
  return comparable(text, [...items, ...kept]);
}

function theirNodes(text: string, tree: string): string[] {
  const nodes = spans(text, tree, /\((\w+) \[(\d+), (\d+)\] - \[(\d+), (\d+)\]/g).slice(1);
  const kept = nodes
    .filter(([kind]) => !UNSPANNED.test(kind))
    .filter((_, at, all) => all[at - 1]?.[0] !== "negative_number");
  return comparable(
    text,
    kept.map(([kind, start, end]) => [PARSER_KINDS[kind] ?? kind.replace("_", ""), start, end]),
  );
}

function comparable(text: string, nodes: Span[]): string[] {
  // The parser's span of a state is its heading alone.
  const described = nodes.map(
    ([kind, start, end]) =>
      `${start} ${kind.toLowerCase()} ${/^(every)?state$/i.test(kind) ? "" : slice(text, start, end)}`,
  );
  return described.sort();
}

/** What `pattern` finds: a kind, and then the row and column of its start and of its end. */
function spans(text: string, output: string, pattern: RegExp): Span[] {
  const lineStarts = [0];
  Buffer.from(text).forEach((byte, at) => byte === 10 && lineStarts.push(at + 1));
  const offset = (row: string, column: string): number => lineStarts[Number(row)] + Number(column);
  return [...output.matchAll(pattern)].map(([, kind, ...at]) => [
    kind,
    offset(at[0], at[1]),
    offset(at[2], at[3]),
  ]);
}

function treeSitter(command: string, options: string[], samples: Sample[]): string {
  const parser = ["--lib-path", "parser/tspec.so", "--lang-name", "tspec"];
  const specs = saved(samples.map((sample) => sample.text));
  const run = spawnSync("tree-sitter", [command, ...parser, ...options, ...specs], {
    cwd: join(ROOT, "editors/tree-sitter"),
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  assert.ok(run.stdout, `${run.error ?? run.stderr}`);
  return run.stdout;
}
