// Stands in for VS Code: node extension_host.js UNPACKED_EXTENSION RULES
// Prints how the extension starts its server, and the scopes that its grammar gives the rules.
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const [extensionPath, rules] = process.argv.slice(2);
const manifest = require(path.join(extensionPath, "package.json"));
const report = {};

async function activate() {
  const setting = manifest.contributes.configuration.properties["fuzzylang.path"];
  const workspace = {
    getConfiguration: () => ({ get: () => setting.default }),
    onDidChangeConfiguration() {},
  };
  class LanguageClient {
    constructor(id, name, server) {
      this.start = async () => (report.server = server);
    }
  }
  const mocks = { vscode: { workspace }, "vscode-languageclient/node": { LanguageClient } };
  const main = path.join(extensionPath, manifest.main);
  report.client = Module.createRequire(main).resolve("vscode-languageclient/node");
  const load = Module._load;
  Module._load = (name, ...rest) => mocks[name] ?? load(name, ...rest);
  await require(main).activate({ extensionPath, subscriptions: [] });
}

async function colour() {
  const { scopeName, path: file } = manifest.contributes.grammars[0];
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const grammar = await new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => require(path.join(extensionPath, file)),
  }).loadGrammar(scopeName);
  report.tokens = fs.readFileSync(rules, "utf8").split("\n").flatMap((line) =>
    grammar
      .tokenizeLine(line, null)
      .tokens.filter((token) => token.scopes.length > 1)
      .map((token) => [token.scopes[1], line.slice(token.startIndex, token.endIndex)]),
  );
}

activate().then(colour).then(() => console.log(JSON.stringify(report)));
