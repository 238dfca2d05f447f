import type { FunctionComponent } from "preact";
import { ApprovalsPanel } from "./views/approvals";
import { BrowserPanel } from "./views/browser";
import { ChangesPanel } from "./views/changes";
import { HomePanel } from "./views/home";
import { ImagePanel } from "./views/image";
import { JobsPanel } from "./views/jobs";
import { ServersPanel } from "./views/servers";
import { SkillsPanel } from "./views/skills";

export interface PanelProps {
  /** Given only to the panel that the call named. */
  path?: string;
  dashboardUrl: string;
}

export interface Panel {
  /** The value of `panel` in `show_panel`. */
  name: string;
  title: string;
  /** The dashboard's page on the same subject. */
  page: string;
  /** It has a tab only if the call named it. */
  needsPath?: boolean;
  View: FunctionComponent<PanelProps>;
}

export const HOME: Panel = { name: "home", title: "Home", page: "", View: HomePanel };

export const PANELS: Panel[] = [
  HOME,
  { name: "approvals", title: "Approvals", page: "approvals", View: ApprovalsPanel },
  { name: "changes", title: "Changes", page: "changes", View: ChangesPanel },
  { name: "jobs", title: "Jobs", page: "jobs", View: JobsPanel },
  { name: "browser", title: "Browser", page: "", View: BrowserPanel },
  { name: "servers", title: "Servers", page: "servers", View: ServersPanel },
  { name: "skills", title: "Skills", page: "skills", View: SkillsPanel },
  { name: "image", title: "Image", page: "", needsPath: true, View: ImagePanel },
];
