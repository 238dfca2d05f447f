// Without Intl, whose first use holds up the page's first paint.
function clock(date: Date): string {
  const parts = [date.getHours(), date.getMinutes(), date.getSeconds()];
  return parts.map((part) => String(part).padStart(2, "0")).join(":");
}

/** `14:05:09` today, and `Jan 06, 14:05` on another day. */
export function shortTime(date: Date): string {
  const day = date.toDateString();
  if (day === new Date().toDateString()) return clock(date);
  return `${day.slice(4, 10)}, ${clock(date).slice(0, 5)}`;
}

export function Time({ at }: { at: string | number }) {
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()} title={`${date.toDateString()} ${clock(date)}`}>
      {shortTime(date)}
    </time>
  );
}
