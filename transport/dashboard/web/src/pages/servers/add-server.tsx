import { useState } from "preact/hooks";
import { call } from "../../api/client";
import { Checkbox, Field, Segments } from "../../components/controls";
import { DialogButton } from "../../components/dialog";
import type { Fields } from "../../components/form";
import { nonEmptyLines } from "../../lib/text";

function pairsOf(text: string, separator: string): Record<string, string> {
  const pairs = nonEmptyLines(text).map((line) => {
    const at = line.indexOf(separator);
    if (at < 1) throw new Error(`Each line needs a name, then "${separator}", then a value.`);
    return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
  });
  return Object.fromEntries(pairs);
}

function serverFrom(fields: Fields): object {
  if (fields("url")) return { url: fields("url").trim(), headers: pairsOf(fields("headers"), ":") };
  return {
    command: fields("command").trim(),
    args: nonEmptyLines(fields("args")),
    env: pairsOf(fields("env"), "="),
    sandbox: fields("sandbox") ? "on" : "off",
  };
}

function ProgramFields() {
  return (
    <>
      <Field label="Command" name="command" look="mono" placeholder="npx" required />
      <Field label="Arguments" name="args" look="mono" rows={3} hint="One on each line." />
      <Field
        label="Environment"
        name="env"
        look="mono"
        rows={2}
        hint="NAME=VALUE on each line. Tokens go to the vault."
      />
      <Checkbox label="Run it in the sandbox" name="sandbox" initial />
    </>
  );
}

function HttpFields() {
  return (
    <>
      <Field label="URL" name="url" look="mono" placeholder="https://example.com/mcp" required />
      <Field
        label="Headers"
        name="headers"
        look="mono"
        rows={2}
        hint="Name: value on each line. Tokens go to the vault."
      />
    </>
  );
}

export function AddServer() {
  const [kind, setKind] = useState("program");
  return (
    <DialogButton
      text="Add server"
      icon="plus"
      tone="primary"
      title="Add an MCP server"
      confirm="Add"
      onSubmit={(fields) =>
        call("mcp.add", { name: fields("name").trim(), server: serverFrom(fields) })
      }
    >
      <Field label="Name" name="name" required />
      <Segments
        label="Kind of server"
        value={kind}
        choices={{ program: "Program", http: "HTTP" }}
        onChange={setKind}
      />
      {kind === "program" ? <ProgramFields /> : <HttpFields />}
    </DialogButton>
  );
}
