import { useResource } from "../api/resources";
import { Button } from "../components/button";
import { Icon } from "../components/icon";
import { useStore } from "../lib/store";
import { type PageEntry, SECTIONS } from "./pages";
import { hrefOf } from "./route";
import { Shortcuts } from "./shortcuts";
import { nextTheme, theme } from "./theme";

export function Sidebar({ current, waiting }: { current: PageEntry; waiting: number }) {
  const status = useResource("gateway.status", {}).data;
  return (
    <header class="sidebar">
      <div class="brand">
        <img src="/icon.svg" alt="" width="22" height="22" />
        Deskhand
      </div>
      <nav aria-label="Pages">
        {Object.entries(SECTIONS).map(([section, pages]) => (
          <ul key={section} aria-label={section}>
            {pages.map((page) => (
              <li key={page.path}>
                <a
                  href={hrefOf(page.path)}
                  aria-current={page === current ? "page" : undefined}
                  title={`${page.title} (g ${page.key})`}
                >
                  <Icon name={page.icon} />
                  {page.title}
                  {page.path === "approvals" && waiting > 0 && <span class="count">{waiting}</span>}
                </a>
              </li>
            ))}
          </ul>
        ))}
      </nav>
      <div class="sidebar-end">
        <span class="muted small grow">{status?.version}</span>
        <Shortcuts />
        <Button tone="quiet" icon="theme" label={`Theme: ${useStore(theme)}`} onClick={nextTheme} />
      </div>
    </header>
  );
}
