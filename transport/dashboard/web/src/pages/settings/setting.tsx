import { useLayoutEffect, useState } from "preact/hooks";
import { setSetting } from "../../api/client";
import { useResource } from "../../api/resources";
import { Button } from "../../components/button";
import { choicesOf, Select, Switch } from "../../components/controls";
import { FormDialog } from "../../components/dialog";
import { Form } from "../../components/form";
import { List, Row } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { ErrorNotice } from "../../components/notice";
import { Prose } from "../../components/prose";
import { humanize } from "../../lib/text";
import { useAction } from "../../lib/use-action";
import type { Schema } from "../../model";
import { editorFor, fromText, settingsIn, toText, valueAt } from "./schema";

const MOST_ROWS = 8;

/** The changes that are confirmed first, as `key=value`. */
const CAUTIONS: Record<string, string> = {
  "security.sandbox=off": "Programs will run with all your rights, and can read your keys.",
  "security.mode=yolo": "No call will ask for approval, even one that destroys or publishes.",
  "tunnel.enabled=true": "Anyone on the internet will be able to reach the MCP port.",
  "dashboard.enabled=false": "This page will be gone after the gateway's next start.",
};

interface InputProps {
  name: string;
  schema: Schema;
  text: string;
  onEdit: (text: string) => void;
}

function Input({ name, schema, text, onEdit }: InputProps) {
  const editor = editorFor(schema);
  if (editor === "choice") {
    const choices = choicesOf(schema.enum ?? []);
    return <Select label={name} value={text} choices={choices} onChange={onEdit} />;
  }
  const shared = {
    class: "mono",
    "aria-label": name,
    spellcheck: false,
    value: text,
    onInput: (event: { currentTarget: { value: string } }) => onEdit(event.currentTarget.value),
  };
  if (editor === "text") return <input type="text" {...shared} />;
  if (editor === "number") {
    const placeholder = toText(editor, schema.default);
    const bounds = { min: schema.minimum, max: schema.maximum };
    return <input type="number" placeholder={placeholder} {...bounds} {...shared} />;
  }
  return (
    <textarea
      rows={Math.min(text.split("\n").length, MOST_ROWS)}
      placeholder={editor === "lines" ? "One on each line" : "JSON"}
      {...shared}
    />
  );
}

function Setting({ name, schema, value }: { name: string; schema: Schema; value: unknown }) {
  const editor = editorFor(schema);
  const saved = toText(editor, value);
  const [text, setText] = useState(saved);
  const [cautioned, setCautioned] = useState<string>();
  const saving = useAction();
  useLayoutEffect(() => setText(saved), [saved]);

  async function save(wanted: string) {
    const parsed = fromText(editor, wanted);
    await setSetting(name, parsed);
    setText(toText(editor, parsed ?? value));
  }

  function submit(wanted: string) {
    if (`${name}=${wanted}` in CAUTIONS) setCautioned(wanted);
    else saving.run(() => save(wanted));
  }

  function revert() {
    setText(saved);
    saving.reset();
  }

  return (
    <Row>
      <div class="grow lead">
        <strong>{humanize(name.slice(name.lastIndexOf(".") + 1))}</strong>{" "}
        <code class="muted key">{name}</code>
        <p class="muted">
          <Prose text={schema.description ?? ""} />
        </p>
      </div>
      {editor === "switch" ? (
        <Switch label={name} value={value === true} onChange={(on) => submit(String(on))} />
      ) : (
        <Form class="setting-input field" onSubmit={() => submit(text)}>
          <Input name={name} schema={schema} text={text} onEdit={setText} />
          {text !== saved && (
            <div class="cluster end">
              <Button onClick={revert}>Revert</Button>
              <Button type="submit" tone="primary" busy={saving.busy}>
                Save
              </Button>
            </div>
          )}
        </Form>
      )}
      <ErrorNotice error={saving.error} />
      {cautioned && (
        <FormDialog
          title={`Set ${name} to ${cautioned}?`}
          confirm="Change it"
          danger
          onSubmit={() => save(cautioned)}
          onClose={() => setCautioned(undefined)}
        >
          <p>{CAUTIONS[`${name}=${cautioned}`]}</p>
        </FormDialog>
      )}
    </Row>
  );
}

/** An editor for each of these settings, made from the gateway's schema. */
export function SettingList({ label, keys }: { label: string; keys: string[] }) {
  const schema = useResource("config.schema", {});
  const settings = useResource("config.show", {});
  const schemas = schema.data && new Map(settingsIn(schema.data));
  return (
    <Loaded from={{ data: settings.data && schemas, error: schema.error ?? settings.error }}>
      {(known) => (
        <List label={label} items={keys} keyOf={(key) => key}>
          {(key) => (
            <Setting name={key} schema={known.get(key) ?? {}} value={valueAt(settings.data, key)} />
          )}
        </List>
      )}
    </Loaded>
  );
}
