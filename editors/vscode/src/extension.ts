import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const PATH_SETTING = "tspec.path";

/** Each start waits for the one before, so that there is never a second server. */
let running: Promise<LanguageClient | undefined> = Promise.resolve(undefined);

export async function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    commands.registerCommand("tspec.restart", restart),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(PATH_SETTING)) await restart();
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  const client = await running;
  // A server that has died or hangs must not keep the next one from starting.
  await client?.dispose().catch(() => undefined);
}

async function restart(): Promise<void> {
  running = deactivate().then(start);
  await running;
}

async function start(): Promise<LanguageClient | undefined> {
  const command = workspace.getConfiguration().get<string>(PATH_SETTING) || "tspec";
  // Windows looks for a program in the current folder first, so that must not be the workspace.
  const options = { cwd: homedir() };
  try {
    await promisify(execFile)(command, ["--version"], { ...options, timeout: 10_000 });
    const client = new LanguageClient(
      "tspec",
      { command, args: ["lsp"], options },
      { documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "tspec" })) },
    );
    await client.start();
    return client;
  } catch (error) {
    void explain(command, error as NodeJS.ErrnoException);
    return undefined;
  }
}

async function explain(command: string, error: NodeJS.ErrnoException): Promise<void> {
  const trouble =
    error.code === "ENOENT"
      ? `The program "${command}" was not found.`
      : `The program "${command}" did not start: ${error.message}.`;
  const advice = `Install tspec, or give its full path in the setting ${PATH_SETTING}.`;
  if (await window.showErrorMessage(`${trouble} ${advice}`, "Open the Setting")) {
    await commands.executeCommand("workbench.action.openSettings", PATH_SETTING);
  }
}
