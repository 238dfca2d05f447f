// A language server that misbehaves on request. It reports each line that holds "bad", and its
// hover text is its own random name. A file with "mute" gets no report, one with "slow" gets an
// empty report for its previous version first, and one with "crash" ends the server.
import { randomUUID } from "node:crypto";

const name = randomUUID();

function send(message) {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  process.stdout.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
}

function report({ uri, version }, text) {
  const publish = (params) => send({ method: "textDocument/publishDiagnostics", params });
  if (text.includes("crash")) {
    process.stderr.write("the server gave up\n", () => process.exit(3));
    return;
  }
  if (text.includes("mute")) return;
  if (text.includes("slow")) publish({ uri, version: version - 1, diagnostics: [] });
  const diagnostics = text.split("\n").flatMap((message, line) => {
    const start = { line, character: message.indexOf("bad") };
    return start.character < 0 ? [] : [{ range: { start, end: start }, severity: 1, message }];
  });
  publish({ uri, version, diagnostics });
}

let opened = "";

const HANDLERS = {
  initialize: () => ({
    capabilities: { textDocumentSync: 1, hoverProvider: true, renameProvider: true },
  }),
  exit: () => process.exit(0),
  "textDocument/didOpen": ({ textDocument }) => {
    opened = textDocument.text;
    report(textDocument, opened);
  },
  "textDocument/didChange": ({ textDocument, contentChanges }) => {
    opened = contentChanges.at(-1).text;
    report(textDocument, opened);
  },
  "textDocument/hover": () => ({ contents: name }),
  // Puts the new name at the start of the file, and of every file that a line of it names.
  "textDocument/rename": ({ textDocument, newName }) => {
    const start = { line: 0, character: 0 };
    const edits = [{ range: { start, end: start }, newText: newName }];
    const uris = [textDocument.uri, ...(opened.match(/^file:.*/gm) ?? [])];
    return { changes: Object.fromEntries(uris.map((uri) => [uri, edits])) };
  },
};

let input = Buffer.alloc(0);
for await (const chunk of process.stdin) {
  input = Buffer.concat([input, chunk]);
  for (;;) {
    const [head, length] = /^Content-Length: (\d+).*?\r\n\r\n/s.exec(input.toString()) ?? [];
    const end = head?.length + Number(length);
    if (!(end <= input.length)) break;
    const { id, method, params } = JSON.parse(input.subarray(head.length, end));
    input = input.subarray(end);
    const result = HANDLERS[method]?.(params) ?? null;
    if (method && id !== undefined) send({ id, result });
  }
}
