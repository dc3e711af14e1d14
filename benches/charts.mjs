// XState's own paths through every transition of the chart in a file. Prints [milliseconds, steps].
import { readFileSync } from "node:fs";
import { createMachine } from "xstate";
import { createTestModel } from "xstate/graph";

const started = performance.now();
const machine = createMachine(JSON.parse(readFileSync(process.argv[1], "utf8")));
const paths = createTestModel(machine).getShortestPaths();
const elapsed = performance.now() - started;
// The first step of each path is the machine's start.
console.log(JSON.stringify([elapsed, paths.reduce((sum, path) => sum + path.steps.length - 1, 0)]));
