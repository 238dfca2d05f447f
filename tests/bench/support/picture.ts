// Pictures that do not compress, and that never repeat.

import { randomBytes } from "node:crypto";
import { deflateSync, gzipSync } from "node:zlib";

function word(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  // Node 18 has no crc32, but gzip's trailer holds it.
  const crc = gzipSync(body, { level: 0 }).subarray(-8).readUInt32LE();
  return Buffer.concat([word(data.length), body, word(crc)]);
}

export function noisePng(side: number): Buffer {
  const [noFilter, rgb8] = [Buffer.of(0), Buffer.of(8, 2, 0, 0, 0)];
  const rows = Array.from({ length: side }, () => [noFilter, randomBytes(3 * side)]);
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", Buffer.concat([word(side), word(side), rgb8])),
    chunk("IDAT", deflateSync(Buffer.concat(rows.flat()), { level: 0 })),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}
