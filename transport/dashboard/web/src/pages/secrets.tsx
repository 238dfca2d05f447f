import { call } from "../api/client";
import { useResource } from "../api/resources";
import { Badge } from "../components/badge";
import { Button } from "../components/button";
import { Field } from "../components/controls";
import { DialogButton } from "../components/dialog";
import type { Fields } from "../components/form";
import { Empty, List, Page, Row } from "../components/layout";
import { Loaded } from "../components/loaded";
import { ErrorNotice } from "../components/notice";
import { visibleLine } from "../lib/text";
import { useAction } from "../lib/use-action";
import type { Secret } from "../model";

function Releases({ secret: { name, releasedTo } }: { secret: Secret }) {
  const withdrawing = useAction();
  const withdraw = (command: string) =>
    withdrawing.run(() => call("secrets.release", { name, command, withdraw: true }));
  return (
    <div class="cluster">
      <span class="muted small">
        {releasedTo.length > 0 ? "Released to" : "Not released to any command"}
      </span>
      {releasedTo.map((command) => (
        <Badge key={command} tone={command === "*" ? "warning" : undefined}>
          {command === "*" ? "Every command" : <code>{visibleLine(command)}</code>}
          <Button
            tone="quiet"
            icon="close"
            label={`Withdraw ${name} from ${command}`}
            onClick={() => withdraw(command)}
          />
        </Badge>
      ))}
      <ErrorNotice error={withdrawing.error} />
    </div>
  );
}

function SecretRow({ secret }: { secret: Secret }) {
  const { name } = secret;
  return (
    <Row>
      <div class="grow lead field">
        <strong class="mono">{name}</strong>
        <Releases secret={secret} />
      </div>
      <div class="cluster">
        <DialogButton
          text="Release"
          label={`Release ${name}`}
          title={`Release ${name}`}
          confirm="Release"
          onSubmit={(fields) =>
            call("secrets.release", { name, command: fields("command").trim() })
          }
        >
          <Field
            label="Command"
            name="command"
            look="mono"
            placeholder="npm publish"
            hint="A command that starts with these words can use it, as can whatever that command runs. * means every command."
            required
          />
        </DialogButton>
        <DialogButton
          text="Remove"
          label={`Remove ${name}`}
          title={`Remove ${name}?`}
          confirm="Remove"
          danger
          onSubmit={() => call("secrets.remove", { name })}
        >
          <p>Its value is gone for good.</p>
        </DialogButton>
      </div>
    </Row>
  );
}

function store(fields: Fields) {
  const value = fields("value").replace(/\r?\n$/, "");
  return call("secrets.set", { name: fields("name").trim(), value });
}

export function SecretsPage() {
  return (
    <Page
      title="Secrets"
      hint="Values that commands can use and no one can read back."
      actions={
        <DialogButton
          text="Add secret"
          icon="plus"
          tone="primary"
          title="Add a secret"
          confirm="Save"
          onSubmit={store}
        >
          <Field
            label="Name"
            name="name"
            look="mono"
            placeholder="NPM_TOKEN"
            hint="A secret that already has this name gets the new value."
            required
          />
          <Field label="Value" name="value" look="masked" rows={2} required />
        </DialogButton>
      }
    >
      <div class="card">
        <Loaded from={useResource("secrets.list", {})}>
          {({ secrets }) => (
            <List
              label="Secrets"
              items={secrets}
              keyOf={({ name }) => name}
              empty={
                <Empty icon="secrets" title="The vault is empty">
                  Add a token, then release it to the commands that need it. It is redacted from all
                  that callers see.
                </Empty>
              }
            >
              {(secret) => <SecretRow secret={secret} />}
            </List>
          )}
        </Loaded>
      </div>
    </Page>
  );
}
