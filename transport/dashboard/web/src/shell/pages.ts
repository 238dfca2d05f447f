import type { FunctionComponent } from "preact";
import type { IconName } from "../components/icon";
import { AgentsPage } from "../pages/agents/page";
import { ApprovalsPage } from "../pages/approvals/page";
import { AuditPage } from "../pages/audit/page";
import { ChangesPage } from "../pages/changes";
import { HomePage } from "../pages/home/page";
import { JobsPage } from "../pages/jobs/page";
import { SecretsPage } from "../pages/secrets";
import { SecurityPage } from "../pages/security";
import { ServersPage } from "../pages/servers/page";
import { SettingsPage } from "../pages/settings/page";
import { SkillsPage } from "../pages/skills/page";
import { ToolsPage } from "../pages/tools";

export interface PageEntry {
  path: string;
  title: string;
  icon: IconName;
  /** The key that goes there after `g`. */
  key: string;
  View: FunctionComponent<{ id: string }>;
}

export const HOME: PageEntry = { path: "", title: "Home", icon: "home", key: "h", View: HomePage };

function page(path: IconName, title: string, key: string, View: PageEntry["View"]): PageEntry {
  return { path, title, icon: path, key, View };
}

export const SECTIONS = {
  Activity: [
    HOME,
    page("approvals", "Approvals", "a", ApprovalsPage),
    page("jobs", "Jobs", "j", JobsPage),
    page("changes", "Changes", "c", ChangesPage),
    page("agents", "Agents", "g", AgentsPage),
    page("audit", "Audit", "l", AuditPage),
  ],
  Configure: [
    page("tools", "Tools", "t", ToolsPage),
    page("skills", "Skills", "k", SkillsPage),
    page("servers", "MCP servers", "m", ServersPage),
    page("security", "Security", "r", SecurityPage),
    page("secrets", "Secrets", "v", SecretsPage),
    page("settings", "Settings", "s", SettingsPage),
  ],
};

export const PAGES = Object.values(SECTIONS).flat();
