// Parses HTTP/1.1 responses from a socket. node:http would double the fastest calls' time.

export interface Response {
  status: number;
  /** The status line and the headers. */
  head: string;
  body: string;
}

export function header(head: string, name: string): string | undefined {
  return new RegExp(`\r\n${name}: *([^\r]*)`, "i").exec(head)?.[1];
}

export class ResponseParser {
  private buffer = Buffer.allocUnsafe(8 << 20);
  private size = 0;

  /** Takes the next bytes, and returns the response once it is whole. */
  push(chunk: Buffer): Response | undefined {
    if (this.size + chunk.length > this.buffer.length) {
      this.buffer = Buffer.concat([this.buffer], 2 * (this.size + chunk.length));
    }
    this.size += chunk.copy(this.buffer, this.size);
    const data = this.buffer.subarray(0, this.size);
    const headEnd = data.indexOf("\r\n\r\n");
    if (headEnd < 0) return undefined;

    const head = data.toString("latin1", 0, headEnd);
    const rest = data.subarray(headEnd + 4);
    const body =
      header(head, "transfer-encoding") === "chunked"
        ? chunkedBody(rest)
        : sizedBody(rest, Number(header(head, "content-length") ?? 0));
    if (!body) return undefined;
    this.size = 0;
    return { status: Number(head.slice(9, 12)), head, body: body.toString() };
  }
}

function sizedBody(data: Buffer, length: number): Buffer | undefined {
  return data.length >= length ? data.subarray(0, length) : undefined;
}

function chunkedBody(data: Buffer): Buffer | undefined {
  const parts: Buffer[] = [];
  for (let at = 0; ; ) {
    const lineEnd = data.indexOf("\r\n", at);
    if (lineEnd < 0) return undefined;
    const length = Number.parseInt(data.toString("latin1", at, lineEnd), 16);
    at = lineEnd + 2 + length + 2;
    if (!(at <= data.length)) return undefined;
    if (length === 0) return Buffer.concat(parts);
    parts.push(data.subarray(lineEnd + 2, at - 2));
  }
}
