// The texts that both grammars are held to, and what the real lexer and parser make of them.

import { execFileSync } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SOFT_KEYWORDS } from "../tree-sitter/keywords.js";
import { ROOT } from "./scratch.ts";

/** A token's class or a node's kind, and its bytes. */
export type Span = [kind: string, start: number, end: number];

export interface Sample {
  text: string;
  accepted: boolean;
  tokens: Span[];
  /** The items without a mistake. */
  items: Span[];
  nodes: Span[];
}

export function analysed(texts: string[]): Sample[] {
  const options = { input: JSON.stringify(texts), encoding: "utf8", maxBuffer: Infinity } as const;
  return JSON.parse(execFileSync("tspec", ["syntax"], options));
}

export function slice(text: string, start: number, end?: number): string {
  return Buffer.from(text).subarray(start, end).toString();
}

const read = (pattern: string): string[] =>
  globSync(pattern, { cwd: ROOT })
    .sort()
    .map((path) => readFileSync(join(ROOT, path), "utf8"));

/** Every example, test spec and snippet of the manual, some of them with mistakes. */
export const originals: Sample[] = analysed([
  ...read("{examples,tests}/**/*.tspec"),
  ...read("{README.md,docs/*.md}").flatMap((page) =>
    [...page.matchAll(/^```tspec.*\n([^]*?)^```/gm)].map((block) => block[1]),
  ),
]);

/** Each of their items as a text of its own. */
export const items: Sample[] = analysed([
  ...new Set(
    originals.flatMap(({ text, items }) => items.map(([, start, end]) => slice(text, start, end))),
  ),
]).filter((item) => item.accepted);

let seed = 1;

/** The same choices on every run. */
export function pick<T>(choices: readonly T[]): T {
  seed = (seed * 48271) % 0x7fffffff;
  return choices[seed % choices.length];
}

/** A sample with some of its tokens replaced. */
export function rewritten(
  { text, tokens }: Sample,
  replace: (token: Span) => string | null,
): string {
  let [result, done] = ["", 0];
  for (const token of tokens) {
    const [, start, end] = token;
    result += slice(text, done, start) + (replace(token) ?? slice(text, start, end));
    done = end;
  }
  return result + slice(text, done);
}

/** The items, with soft keywords for all their names. Those of a wire are fixed words. */
export const renamed: Sample[] = analysed(
  items
    .filter((item) => !item.text.startsWith("wire"))
    .map((item) => rewritten(item, ([kind]) => (kind === "Name" ? pick(SOFT_KEYWORDS) : null))),
);
