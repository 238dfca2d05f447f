const TODAY = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const OTHER_DAY = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
});

export function shortTime(date: Date): string {
  const isToday = date.toDateString() === new Date().toDateString();
  return (isToday ? TODAY : OTHER_DAY).format(date);
}

export function Time({ at }: { at: string | number }) {
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()} title={date.toString()}>
      {shortTime(date)}
    </time>
  );
}
