import { useState } from "preact/hooks";
import { call } from "../api/client";
import { endDesktopControl, useDesktopEnd } from "../api/desktop";
import { Button } from "../components/button";
import { Field } from "../components/controls";
import { FormDialog } from "../components/dialog";
import { Card, Row } from "../components/layout";
import { ErrorNotice, Notice } from "../components/notice";
import { Time } from "../components/time";
import { useAction } from "../lib/use-action";

const MINUTES = {
  5: "5 minutes",
  15: "15 minutes",
  30: "30 minutes",
  60: "1 hour",
  240: "4 hours",
  480: "8 hours",
  1440: "24 hours",
};

export function AllowDesktop({ onClose }: { onClose: () => void }) {
  return (
    <FormDialog
      title="Turn desktop control on?"
      confirm="Turn on"
      danger
      onSubmit={(fields) => call("desktop.allow", { minutes: Number(fields("minutes")) })}
      onClose={onClose}
    >
      <Notice tone="warning">
        <span>
          <strong>This equals your own hands.</strong> A caller could open a terminal, read what the
          sandbox hides and approve its own requests.
        </span>
      </Notice>
      <Field label="For the next" name="minutes" choices={MINUTES} initial="15" />
    </FormDialog>
  );
}

export function DesktopControl() {
  const endMs = useDesktopEnd();
  const [isAsking, setAsking] = useState(false);
  const ending = useAction();
  return (
    <Card title="Desktop control">
      <Row>
        <div class="grow lead">
          <strong>
            {endMs > 0 ? (
              <>
                On until <Time at={endMs} />
              </>
            ) : (
              "Off"
            )}
          </strong>
          <p class="muted">
            Lets callers see your screen and use your mouse and keyboard, for a time that you
            choose.
          </p>
        </div>
        <div class="cluster">
          <Button onClick={() => setAsking(true)}>{endMs > 0 ? "Change time" : "Turn on"}</Button>
          {endMs > 0 && (
            <Button busy={ending.busy} onClick={() => ending.run(endDesktopControl)}>
              Turn off
            </Button>
          )}
        </div>
        <ErrorNotice error={ending.error} />
        {isAsking && <AllowDesktop onClose={() => setAsking(false)} />}
      </Row>
    </Card>
  );
}
