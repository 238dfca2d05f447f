import { Store } from "../lib/store";

const THEMES = ["system", "light", "dark"];

export const theme = new Store(localStorage.getItem("theme") ?? "system");

function apply(name: string): void {
  document.documentElement.dataset.theme = name;
}
apply(theme.value);
theme.watch(apply);

export function nextTheme(): void {
  const next = THEMES[THEMES.indexOf(theme.value) + 1] ?? "system";
  localStorage.setItem("theme", next);
  theme.set(next);
}
