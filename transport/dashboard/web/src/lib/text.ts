const UNSEEN = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/** Spells out control, bidi and other invisible characters, as the gateway does. */
export function visible(text: string): string {
  return text.replace(UNSEEN, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
    return `<U+${code.padStart(4, "0")}>`;
  });
}

export function visibleLine(text: string): string {
  return visible(text).replaceAll("\n", "↵");
}

export function counted(count: number, noun: string): string {
  return `${count < 1000 ? count : count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

/** Turns `maxFixRounds` or `rate_limit` into words with a capital. */
export function humanize(name: string): string {
  const words = name
    .replace(/([a-z])([A-Z\d])/g, "$1 $2")
    .replace(/[_-]/g, " ")
    .toLowerCase()
    .replace(/\b(mcp|urls?|ttl|lsp|adb|id|mime|voicevox)\b/g, (acronym) => acronym.toUpperCase())
    .replace("URLS", "URLs")
    .replace(/ ms$/, " (ms)");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function duration(ms: number): string {
  if (ms < 1) return "<1 ms";
  if (ms < 1000) return `${ms} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}

export function nonEmptyLines(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

export function matches(search: string, ...texts: string[]): boolean {
  const all = texts.join(" ").toLowerCase();
  const words = search.toLowerCase().split(/\s+/);
  return words.every((word) => all.includes(word));
}

export function pretty(value: unknown): string {
  return JSON.stringify(value, null, 2);
}
