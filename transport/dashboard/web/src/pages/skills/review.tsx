import { useLayoutEffect } from "preact/hooks";
import { call } from "../../api/client";
import type { Answer } from "../../api/operations";
import { Dialog, FormDialog } from "../../components/dialog";
import { Disclosure } from "../../components/disclosure";
import { List } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { Notice } from "../../components/notice";
import { SkillPermissions, SkillTools } from "../../components/skill";
import { visible, visibleLine } from "../../lib/text";
import { useAction } from "../../lib/use-action";
import type { SkillInfo } from "../../model";

/** The gateway names no more than these. */
const MOST_FILES = 200;

function FileText({ name, file }: { name: string; file: string }) {
  const { run, result, error } = useAction<Answer<"skills.info">>();
  useLayoutEffect(() => {
    run(() => call("skills.info", { name, file }));
  }, []);
  return (
    <div class="skill-file">
      <Loaded from={{ data: result, error }}>
        {({ content }) => <pre>{content ? visible(content) : "Empty"}</pre>}
      </Loaded>
    </div>
  );
}

function Contents({ skill }: { skill: SkillInfo }) {
  const { name, description, state, summary, files, digest } = skill;
  return (
    <>
      {state === "changed" && (
        <Notice tone="warning">It has changed since you enabled it, so it does not run.</Notice>
      )}
      <p>{visible(description)}</p>
      <h3>Permissions</h3>
      <SkillPermissions summary={summary} />
      <section>
        <h3>Tools</h3>
        <SkillTools skill={skill} />
      </section>
      <section>
        <h3>{files.length < MOST_FILES ? "Files" : `The first ${MOST_FILES} files`}</h3>
        <List label={`Files of ${name}`} items={files} keyOf={(file) => file}>
          {(file) => (
            <Disclosure summary={<span class="mono">{visibleLine(file)}</span>}>
              <FileText name={name} file={file} />
            </Disclosure>
          )}
        </List>
      </section>
      <p class="muted small">
        Digest <code>{digest}</code>. Only this content is approved: any change stops the skill.
      </p>
    </>
  );
}

function ReviewDialog({ skill, onClose }: { skill: SkillInfo; onClose: () => void }) {
  const { name, version, state, digest } = skill;
  const dialog = { title: `${name} ${visibleLine(version)}`, wide: true, onClose };
  const children = <Contents skill={skill} />;
  if (state === "enabled") return <Dialog {...dialog}>{children}</Dialog>;
  return (
    <FormDialog
      {...dialog}
      confirm="Enable"
      onSubmit={() => call("skills.enable", { name, digest })}
    >
      {children}
    </FormDialog>
  );
}

/** Asks once and does not follow the news, so that what is enabled is what was read. */
export function useReview(name: string) {
  const { run, busy, result, error, reset } = useAction<SkillInfo>();
  const open = () => run(() => call("skills.info", { name }));
  return { open, busy, error, dialog: result && <ReviewDialog skill={result} onClose={reset} /> };
}
