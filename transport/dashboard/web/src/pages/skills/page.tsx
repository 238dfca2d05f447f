import { useState } from "preact/hooks";
import { call } from "../../api/client";
import type { Answer } from "../../api/operations";
import { useResource } from "../../api/resources";
import { Button } from "../../components/button";
import { Switch } from "../../components/controls";
import { Dialog, DialogButton } from "../../components/dialog";
import { List, Page, Row } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { ErrorNotice, Notice } from "../../components/notice";
import { SkillSummary } from "../../components/skill";
import { visible, visibleLine } from "../../lib/text";
import { useAction } from "../../lib/use-action";
import type { Skill } from "../../model";
import { CreateSkill, InstallSkill } from "./add-skill";
import { useReview } from "./review";

function Validate({ name }: { name: string }) {
  const { run, busy, result, error, reset } = useAction<Answer<"skills.validate">>();
  return (
    <>
      <Button
        label={`Validate ${name}`}
        busy={busy}
        onClick={() => run(() => call("skills.validate", { name }))}
      >
        Validate
      </Button>
      {(result || error) && (
        <Dialog title={`${name} ${error ? "did not pass" : "is valid"}`} wide onClose={reset}>
          <pre>{visible(error?.message ?? result?.tests ?? "")}</pre>
        </Dialog>
      )}
    </>
  );
}

function SkillRow({ skill, onRemoved }: { skill: Skill; onRemoved: (message: string) => void }) {
  const { name, state, bundled, problem } = skill;
  const shown = visibleLine(name);
  const review = useReview(name);
  const disabling = useAction();
  const disable = () => disabling.run(() => call("skills.disable", { name }));
  return (
    <Row>
      <SkillSummary skill={skill} />
      <div class="cluster">
        {!bundled && (
          <DialogButton
            text="Remove"
            label={`Remove ${shown}`}
            title={`Remove ${shown}?`}
            confirm="Remove"
            danger
            onSubmit={async () => onRemoved((await call("skills.uninstall", { name })).message)}
          >
            <p>Callers lose its tools. Its files and data are moved aside, not deleted.</p>
          </DialogButton>
        )}
        {!problem && (
          <>
            <Validate name={name} />
            <Button label={`Review ${name}`} busy={review.busy} onClick={review.open}>
              Review
            </Button>
            <Switch
              label={`Enable ${name}`}
              value={state === "enabled"}
              onChange={(on) => (on ? review.open() : disable())}
            />
          </>
        )}
      </div>
      <ErrorNotice error={review.error ?? disabling.error} />
      {review.dialog}
    </Row>
  );
}

export function SkillsPage() {
  const [removal, setRemoval] = useState("");
  return (
    <Page
      title="Skills"
      hint="Small programs that callers can run, once you have reviewed and enabled them."
      actions={
        <>
          <InstallSkill />
          <CreateSkill />
        </>
      }
    >
      {removal && <Notice tone="neutral">{visible(removal)}</Notice>}
      <div class="card">
        <Loaded from={useResource("skills.list", {})}>
          {({ skills }) => (
            <List label="Skills" items={skills} keyOf={({ name }) => name}>
              {(skill) => <SkillRow skill={skill} onRemoved={setRemoval} />}
            </List>
          )}
        </Loaded>
      </div>
    </Page>
  );
}
