// Files and programs that last as long as a test.

import assert from "node:assert/strict";
import {
  type ChildProcessWithoutNullStreams,
  spawn,
  type SpawnOptionsWithoutStdio,
} from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";

export const ROOT: string = join(import.meta.dirname, "../..");

const SCRATCH = mkdtempSync(join(tmpdir(), "tspec-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true }));

export function temporaryFolder(): string {
  return mkdtempSync(`${SCRATCH}/`);
}

/** Saves each text as a spec, and gives the paths. */
export function saved(texts: string[]): string[] {
  const folder = temporaryFolder();
  return texts.map((text, number) => {
    const path = join(folder, `${number}.tspec`);
    writeFileSync(path, text);
    return path;
  });
}

/** A program in the background, which ends with the test, as do those that it starts. */
export class Running {
  output: string = "";
  child: ChildProcessWithoutNullStreams;

  constructor(command: string, args: string[], options: SpawnOptionsWithoutStdio = {}) {
    this.child = spawn(command, args, { ...options, detached: true });
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => (this.output += text));
    }
    const closed = once(this.child, "close");
    after(async () => {
      if (this.child.exitCode === null) process.kill(-Number(this.child.pid));
      await closed;
    });
  }

  /** Waits until `probe` finds something. */
  async until<T>(probe: (output: string) => T): Promise<NonNullable<T>> {
    for (let tries = 0; tries < 600; tries++) {
      const found = probe(this.output);
      if (found) return found;
      await setTimeout(100);
    }
    assert.fail(`never true: ${probe}\n${JSON.stringify(this.output.slice(-4000))}`);
  }
}
