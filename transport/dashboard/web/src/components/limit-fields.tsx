import { humanize } from "../lib/text";
import { type Limits, PROFILES } from "../model";
import { Checkbox, choicesOf, Field } from "./controls";
import type { Fields } from "./form";

export function LimitFields({ limits = {} }: { limits?: Limits }) {
  return (
    <>
      <Field
        label="Tool profile"
        name="profile"
        initial={limits.profile}
        choices={{ "": "As in the settings", ...choicesOf(PROFILES, humanize) }}
      />
      <Field
        label="Folder"
        name="folder"
        look="mono"
        initial={limits.folder}
        hint="Keeps the client to one folder. Leave it empty for no such limit."
      />
      <Checkbox label="Read-only" name="readOnly" initial={limits.readOnly} />
    </>
  );
}

export function limitsFrom(fields: Fields): Limits {
  return {
    profile: PROFILES.find((profile) => profile === fields("profile")),
    folder: fields("folder").trim() || undefined,
    readOnly: fields("readOnly") !== "",
  };
}
