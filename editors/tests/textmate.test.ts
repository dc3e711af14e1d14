import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { analysed, items, originals, renamed, type Sample, slice } from "./corpus.ts";
import { ROOT, saved, temporaryFolder } from "./scratch.ts";

/** The lexer's class for each start of a scope. The first that fits counts. */
const CLASSES: Record<string, string> = {
  "keyword.operator": "Operator",
  keyword: "Keyword",
  storage: "Keyword",
  "constant.language": "Keyword",
  "constant.numeric": "Number",
  comment: "Comment",
  string: "String",
  punctuation: "Punctuation",
  variable: "Name",
  entity: "Name",
};
const ALL_CLASSES = [...new Set(Object.values(CLASSES))];

test("each token of every spec has its class, and no more than its characters", () => {
  const sound = originals.filter((sample) => sample.accepted);
  assert.ok(sound.length > 50 && items.length > 500);
  holdToLexer([...sound, ...items]);
});

test("soft keywords are names wherever the parser takes them so", () => {
  holdToLexer(renamed);
});

test("comments and strings end where the lexer ends them", () => {
  holdToLexer(
    analysed([
      String.raw`show ["\"", "\\", "/* //", 1..=2.5, _a, a_, größe, 𝑥, x.show, in1]; /*/ " **/ // /*`,
      "relation R /* on */\n  // on\n  on O\n  confuses {};",
      "lts L { /**/ initial state -1 { // tau\n tau -> tau; ?tau -> -1; } }",
      "hypothesis H assumes { state -1, state } weight weight;",
      "machine M { state s { a / b -> s {} weight / on -> to {} on [to] / a -> s; } }",
    ]),
  );
});

function holdToLexer(samples: Sample[]): void {
  assert.deepEqual(
    samples.filter((sample) => !sample.accepted),
    [],
  );
  const specs = saved([`# SYNTAX TEST "source.tspec"\n${samples.map(withExpectations).join("")}`]);
  const run = spawnSync("vscode-tmgrammar-test", ["--grammar", grammarOfClasses(), ...specs], {
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  assert.equal(run.status, 0, `${run.error ?? ""}${run.stderr}${run.stdout}`.slice(0, 4000));
  assert.match(run.stdout, /run successfuly/);
}

/** The grammar with the lexer's class for each scope, since the test tool wants exact names. */
function grammarOfClasses(): string {
  const source = readFileSync(join(ROOT, "editors/vscode/syntaxes/tspec.tmLanguage.json"), "utf8");
  const path = join(temporaryFolder(), "classes.tmLanguage.json");
  const classOf = (scope: string): string =>
    Object.entries(CLASSES).find(([start]) => scope.startsWith(start))?.[1] ?? assert.fail(scope);
  writeFileSync(path, source.replace(/(?<="name": ")[\w.-]+\.tspec/g, classOf));
  return path;
}

/** Each line, and below it the class of each token and that the spaces between them have none. */
function withExpectations({ text, tokens }: Sample): string {
  const classes = Array<string>(text.length).fill("");
  for (const [kind, start, end] of tokens) {
    classes.fill(kind, slice(text, 0, start).length, slice(text, 0, end).length);
  }
  let result = "";
  for (const { 0: line, index } of text.matchAll(/.+/g)) {
    // The line is indented, because `#` takes the first column.
    result += ` ${line}\n`;
    for (let start = 0, end = 1; start < line.length; end++) {
      const kind = classes[index + start];
      if (end < line.length && classes[index + end] === kind) continue;
      const others = ALL_CLASSES.filter((other) => other !== kind).join(" ");
      result += `#${" ".repeat(start)}${"^".repeat(end - start)} ${kind} - ${others}\n`;
      start = end;
    }
  }
  return result;
}
