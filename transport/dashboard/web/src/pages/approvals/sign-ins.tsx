import { call } from "../../api/client";
import { useResource } from "../../api/resources";
import { Button } from "../../components/button";
import { Field } from "../../components/controls";
import { FormDialog } from "../../components/dialog";
import { type Fields, Form } from "../../components/form";
import { Card, Facts, List, Row } from "../../components/layout";
import { LimitFields, limitsFrom } from "../../components/limit-fields";
import { ErrorNotice } from "../../components/notice";
import { Time } from "../../components/time";
import { visibleLine } from "../../lib/text";
import { useAction } from "../../lib/use-action";
import type { SignIn } from "../../model";

type Found = SignIn & { code: string };

function Consent({ found, onClose }: { found: Found; onClose: () => void }) {
  const { code } = found;
  const denying = useAction();
  return (
    <FormDialog
      title="Let this client in?"
      confirm="Approve"
      initialFocus="close"
      onSubmit={(fields) => call("clients.approve", { code, limits: limitsFrom(fields) })}
      onClose={onClose}
      alternative={
        <Button onClick={() => denying.run(() => call("clients.deny", { code }).then(onClose))}>
          Deny
        </Button>
      }
    >
      <Facts
        facts={{
          "Calls itself": visibleLine(found.name),
          "Access goes to": <strong>{visibleLine(found.redirectHost)}</strong>,
          Asked: <Time at={found.createdMs} />,
        }}
      />
      <p class="muted">
        The name is only its own claim. Approve only a sign-in that you started yourself, and whose
        host you expect.
      </p>
      <LimitFields />
      <ErrorNotice error={denying.error} />
    </FormDialog>
  );
}

/** The owner types the code, so that a stranger's sign-in cannot be approved by a wrong click. */
export function SignIns() {
  const pending = useResource("clients.list", {}).data?.pending ?? [];
  const finding = useAction<Found>();

  function find(fields: Fields, form: HTMLFormElement) {
    const code = fields("code").trim();
    finding.run(async () => {
      const signIn = await call("clients.find", { code });
      form.reset();
      return { ...signIn, code };
    });
  }

  if (pending.length === 0) return null;
  return (
    <Card title="Sign-ins" hint="Type the code that the client's sign-in page shows.">
      <List label="Waiting sign-ins" items={pending}>
        {({ name, redirectHost, createdMs }) => (
          <Row>
            <span class="grow">
              <strong>{visibleLine(name)}</strong>{" "}
              <span class="muted">at {visibleLine(redirectHost)}</span>
            </span>
            <Time at={createdMs} />
          </Row>
        )}
      </List>
      <Form class="body cluster bottom" onSubmit={find}>
        <Field label="Code" name="code" look="mono" placeholder="XXXX-XXXX" required />
        <Button type="submit" tone="primary" busy={finding.busy}>
          Review
        </Button>
        <ErrorNotice error={finding.error} />
      </Form>
      {finding.result && <Consent found={finding.result} onClose={finding.reset} />}
    </Card>
  );
}
