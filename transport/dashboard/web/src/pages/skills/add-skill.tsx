import { call } from "../../api/client";
import { Checkbox, Field } from "../../components/controls";
import { DialogButton } from "../../components/dialog";

export function InstallSkill() {
  return (
    <DialogButton
      text="Install from git"
      title="Install a skill from git"
      confirm="Install"
      onSubmit={(fields) => call("skills.install", { url: fields("url").trim() })}
    >
      <p>It stays disabled until you have reviewed it.</p>
      <Field
        label="Repository"
        name="url"
        look="mono"
        placeholder="https://example.com/skill.git"
        hint="A URL that needs no login, or a folder's full path."
        required
      />
    </DialogButton>
  );
}

export function CreateSkill() {
  return (
    <DialogButton
      text="Create skill"
      icon="plus"
      tone="primary"
      title="Create a skill"
      confirm="Create"
      onSubmit={(fields) =>
        call(fields("infer") ? "skills.generate" : "skills.create", {
          name: fields("name").trim(),
          description: fields("description").trim(),
        })
      }
    >
      <p>
        It starts disabled, with one tool that only echoes until you or a caller write its{" "}
        <code>src/index.ts</code>.
      </p>
      <Field label="Name" name="name" look="mono" hint="Of a-z, 0-9 and hyphens." required />
      <Field label="Description" name="description" rows={3} required />
      <Checkbox label="Infer its permissions from the description" name="infer" />
    </DialogButton>
  );
}
