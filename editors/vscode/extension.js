// Starts unheap lsp, which does all the work.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

async function start() {
  const settings = vscode.workspace.getConfiguration("unheap");
  const command = settings.get("path", "unheap");
  const args = ["lsp", `-on-save=${settings.get("measureOnSave", false)}`, ...settings.get("flags", [])];
  client = new LanguageClient("unheap", "unheap", { command, args }, { documentSelector: [{ scheme: "file", language: "go" }] });
  await client.start();
}

async function stop() {
  if (client?.isRunning()) {
    await client.stop();
  }
}

function activeFile() {
  return vscode.window.activeTextEditor?.document.uri.toString();
}

async function showFile() {
  const picked = await vscode.window.showOpenDialog({ title: "A result of unheap (.json), or a heap profile" });
  if (picked) {
    await vscode.commands.executeCommand("unheap.show", picked[0].toString(), activeFile() ?? "");
  }
}

/** @param {vscode.ExtensionContext} context */
async function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("unheap.measurePackage", () => vscode.commands.executeCommand("unheap.measure", activeFile())),
    vscode.commands.registerCommand("unheap.showFile", showFile),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("unheap")) {
        await stop();
        await start();
      }
    }),
  );
  await start();
}

module.exports = { activate, deactivate: stop };
