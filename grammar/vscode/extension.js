// Starts `fuzzylang lsp`, and starts it again when its path is changed.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start(context) {
  // The setting has machine scope, so no workspace can name the program. Nor does it run in the
  // workspace's folder, where Windows, or a relative path, would look for it first.
  const command = vscode.workspace.getConfiguration("fuzzylang").get("path") || "fuzzylang";
  const server = { command, args: ["lsp"], options: { cwd: context.extensionPath } };
  client = new LanguageClient("fuzzylang", "fuzzylang", server, {
    documentSelector: [
      { language: "fuzzylang", scheme: "file" },
      { language: "fuzzylang", scheme: "untitled" },
    ],
  });
  try {
    await client.start();
  } catch {
    const message = "fuzzylang did not start. Install it, or give its full path in the settings.";
    vscode.window.showErrorMessage(message, "Open settings").then((chosen) => {
      if (chosen) vscode.commands.executeCommand("workbench.action.openSettings", "fuzzylang.path");
    });
  }
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

async function activate(context) {
  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (!change.affectsConfiguration("fuzzylang.path")) return;
      await deactivate();
      await start(context);
    }),
  );
  await start(context);
}

module.exports = { activate, deactivate };
