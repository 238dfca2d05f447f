import { useState } from "preact/hooks";
import { call, link } from "../../api/client";
import { Button, Copyable } from "../../components/button";
import { DialogButton } from "../../components/dialog";
import { Card, Row } from "../../components/layout";
import { ErrorNotice } from "../../components/notice";
import { useAction } from "../../lib/use-action";

function TokenRow() {
  const [shown, setShown] = useState<{ token: string }>();
  const revealing = useAction();
  const reveal = () => revealing.run(() => call("token.show", {}).then(setShown));
  return (
    <Row>
      <div class="grow lead">
        <strong>Token</strong>
        <p class="muted">What MCP clients present over HTTP.</p>
      </div>
      <div class="cluster">
        <Button onClick={shown ? () => setShown(undefined) : reveal}>
          {shown ? "Hide" : "Reveal"}
        </Button>
        <DialogButton
          text="Rotate"
          title="Rotate the token?"
          confirm="Rotate"
          danger
          onSubmit={() => call("token.rotate", {}).then((fresh) => shown && setShown(fresh))}
        >
          <p>
            The present one stops working at once, and each client that uses it needs the new one.
          </p>
        </DialogButton>
      </div>
      {shown && <Copyable label="the token" text={shown.token} />}
      <ErrorNotice error={revealing.error} />
    </Row>
  );
}

async function signOut() {
  await call("dashboard.sign_out", {});
  link.set("signed-out");
}

export function Access() {
  return (
    <Card title="Access">
      <TokenRow />
      <Row>
        <div class="grow lead">
          <strong>Browsers</strong>
          <p class="muted">Those that have signed in to this dashboard.</p>
        </div>
        <DialogButton
          text="Sign out everywhere"
          title="Sign every browser out?"
          confirm="Sign out"
          danger
          onSubmit={signOut}
        >
          <p>
            This one too. <code>deskhand dashboard</code> signs you in again.
          </p>
        </DialogButton>
      </Row>
    </Card>
  );
}
