const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
exports.activate = (context) => {
  const command = vscode.workspace
    .getConfiguration("questlab")
    .get("path", "questlab");
  const documentSelector = ["file", "untitled"].map((scheme) => ({
    scheme,
    language: "pddl",
  }));
  const client = new LanguageClient(
    "questlab",
    { command, args: ["lsp"] },
    { documentSelector },
  );
  context.subscriptions.push(client);
  return client.start();
};
