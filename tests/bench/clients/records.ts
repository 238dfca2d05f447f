// Splits a stream at a delimiter byte, looking at each byte once however large a record is.

import type { Readable } from "node:stream";

export function onRecord(stream: Readable, delimiter: string, handle: (text: string) => void) {
  const byte = delimiter.charCodeAt(0);
  let parts: Buffer[] = [];
  stream.on("data", (chunk: Buffer) => {
    let from = 0;
    for (let end = chunk.indexOf(byte); end >= 0; end = chunk.indexOf(byte, from)) {
      const record = Buffer.concat([...parts, chunk.subarray(from, end)]).toString();
      parts = [];
      from = end + 1;
      handle(record);
    }
    if (from < chunk.length) parts.push(chunk.subarray(from));
  });
}
