// Starts `orbat lsp` for rulebooks and rosters. The colours need no server.

const os = require("node:os");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start(watcher) {
  const command = vscode.workspace.getConfiguration("orbat").get("path") || "orbat";
  const documentSelector = ["orbat", "roster"].flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ language, scheme })),
  );
  // Windows looks for a program in the working folder first, and the open folder may be a stranger's.
  const server = { command, args: ["lsp"], options: { cwd: os.homedir() } };
  client = new LanguageClient("orbat", "Orbat", server, { documentSelector, synchronize: { fileEvents: watcher } });
  try {
    await client.start();
  } catch {
    const message = `"${command} lsp" did not start. Install Orbat with its extra "lsp", and say where it is.`;
    vscode.window.showErrorMessage(message, "Open the setting").then((chosen) => {
      if (chosen) vscode.commands.executeCommand("workbench.action.openSettings", "orbat.path");
    });
  }
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

async function activate(context) {
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.orbat");
  const restarter = vscode.workspace.onDidChangeConfiguration(async (change) => {
    if (change.affectsConfiguration("orbat.path")) {
      await deactivate();
      await start(watcher);
    }
  });
  context.subscriptions.push(watcher, restarter);
  await start(watcher);
}

module.exports = { activate, deactivate };
