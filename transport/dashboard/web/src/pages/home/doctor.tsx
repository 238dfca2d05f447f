import { call } from "../../api/client";
import type { Answer } from "../../api/operations";
import { StatusBadge } from "../../components/badge";
import { Button } from "../../components/button";
import { Card, List } from "../../components/layout";
import { ErrorNotice } from "../../components/notice";
import { Prose } from "../../components/prose";
import { humanize, visible } from "../../lib/text";
import { useAction } from "../../lib/use-action";

export function Doctor() {
  const doctor = useAction<Answer<"doctor">>();
  return (
    <Card
      title="Doctor"
      hint="Finds what is wrong, and its fix."
      actions={
        <Button busy={doctor.busy} onClick={() => doctor.run(() => call("doctor", {}))}>
          Run checks
        </Button>
      }
    >
      <ErrorNotice error={doctor.error} />
      <List label="Checks" items={doctor.result?.checks ?? []}>
        {({ name, status, detail, fix }) => (
          <div class="body">
            <div class="cluster">
              <strong class="grow">{humanize(name)}</strong>
              <StatusBadge status={status} />
            </div>
            <p class="muted small">{visible(detail)}</p>
            {fix && (
              <p class="small">
                <Prose text={fix} />
              </p>
            )}
          </div>
        )}
      </List>
    </Card>
  );
}
