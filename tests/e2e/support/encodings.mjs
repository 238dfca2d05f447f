import { execFileSync } from "node:child_process";

/** `text` as bytes, converted by the C library and so independently of ICU. */
export function encode(text, encoding) {
  return execFileSync("iconv", ["-f", "UTF-8", "-t", encoding], { input: text });
}

/** For each legacy encoding, enough ordinary writing to recognise it by. */
export const PROSE = {
  Shift_JIS: "これは日本語で書かれた設定ファイルです。表示の名前をここに書いてください。\n".repeat(
    3,
  ),
  GBK: "这是一个用中文写的配置文件，我们可以在这里设置程序的名称和其他的内容。\n".repeat(3),
  "windows-1252":
    "Le café de la gare était fermé, et nous avons décidé de déjeuner à côté — pour 12 €.\n".repeat(
      3,
    ),
};
