import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Running, saved } from "./scratch.ts";

test("Helix, set up by the manual, highlights a spec, shows a verdict and formats", async () => {
  const [spec] = saved(["assert 1==2;\n"]);
  // `script` gives it a terminal.
  const helix = new Running(
    "script",
    ["-qc", 'stty cols 200 rows 30; exec hx "$SPEC"', "/dev/null"],
    {
      env: { ...process.env, TERM: "xterm-256color", SPEC: spec },
    },
  );
  await helix.until((screen) => screen.includes("refuted"));
  helix.child.stdin.write(":tree-sitter-highlight-name\r");
  await helix.until((screen) => screen.includes("keyword"));
  helix.child.stdin.write(":format\r");
  await helix.until((screen) => screen.includes("[+]"));
  helix.child.stdin.write(":write\r");
  await helix.until(() => readFileSync(spec, "utf8") === "assert 1 == 2;\n");
});
