import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { saved } from "./scratch.ts";

test("Neovim, set up by the manual, highlights a spec", () => {
  const script = `lua
    vim.treesitter.get_parser():parse()
    for _, column in ipairs({ 0, 8, 14 }) do
      io.write(table.remove(vim.treesitter.get_captures_at_pos(0, 1, column)).capture, " ")
    end`;
  const specs = saved(["machine M {\nstate   state { a / b -> state; }\n}\n"]);
  const commands = ["-c", script.replaceAll("\n", " "), "-c", "quit"];
  const output = execFileSync("nvim", ["--headless", ...specs, ...commands], {
    encoding: "utf8",
    timeout: 60_000,
  });
  assert.equal(output, "keyword label punctuation.bracket ");
});
