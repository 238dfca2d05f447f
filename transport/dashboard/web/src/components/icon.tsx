const PATHS = {
  home: "M2.5 7 8 2.5 13.5 7v6.5h-3.75v-4h-3.5v4H2.5z",
  approvals: "M2 9l1.75-6h8.5L14 9v4H2zM2 9h3.5l1 1.75h3l1-1.75H14",
  jobs: "M2 3h12v10H2zM4.75 6.25 6.75 8l-2 1.75M8.75 10h2.5",
  changes: "M2.75 6.25A5.5 5.5 0 1 1 2.6 9M2.5 3v3.25h3.25M8 5.25V8l1.75 1.5",
  agents: "M3 5.5h10v7.5H3zM8 5.5v-3M6 8.5v1.25M10 8.5v1.25M1 8.5v1.5M15 8.5v1.5",
  audit: "M3.5 2h9v12h-9zM6 5.25h4M6 8h4M6 10.75h2",
  tools: "M2 5.5h12V13H2zM5.75 5.5V3h4.5v2.5M2 9h12M8 8v2.25",
  servers: "M2.5 2.5h11V7h-11zM2.5 9h11v4.5h-11zM5 4.75h.5M5 11.25h.5",
  skills: "M9 1.75 3.25 9H7.5L7 14.25 12.75 7H8.5z",
  browser: "M2 3h12v10H2zM2 6h12",
  security: "M8 1.75 13.25 3.5V8c0 3-2.25 5.25-5.25 6.25C5 13.25 2.75 11 2.75 8V3.5z",
  secrets: "M8 10.5a3 3 0 1 1-6 0 3 3 0 0 1 6 0M7.25 8.25 13 2.5M11.25 4.25l2 2",
  settings: "M2 4.75h7M12 4.75h2M2 11.25h2M7 11.25h7M9 3h3v3.5H9zM4 9.5h3V13H4z",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  check: "M3 8.5 6.5 12 13 4.5",
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 3v10M3 8h10",
  up: "M4 10l4-4 4 4",
  down: "M4 6l4 4 4-4",
  right: "M6 4l4 4-4 4",
  search: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.25 10.25 13.5 13.5",
  refresh: "M13.25 6.25A5.5 5.5 0 1 0 13.4 9M13.5 3v3.25h-3.25",
  outside: "M7 3.5H3V13h9.5V9M9.5 2.5h4v4M13.5 2.5 7.5 8.5",
  theme: "M13.5 9.5A5.75 5.75 0 1 1 6.5 2.5a4.75 4.75 0 0 0 7 7z",
  keyboard: "M1.5 4h13v8.5h-13zM4.25 6.75h.5M7.75 6.75h.5M11.25 6.75h.5M5.5 10h5",
  conversation: "M2.5 3h11v8H7.5l-3 2.5V11h-2z",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
