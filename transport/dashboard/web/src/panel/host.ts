// The panel's side of MCP Apps: JSON-RPC with the page that frames it, over postMessage.

interface Message {
  jsonrpc?: string;
  id?: number | string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string };
}

export interface ToolResult {
  content?: { type: string; text?: string; data?: string; mimeType?: string }[];
  structuredContent?: unknown;
  isError?: boolean;
  _meta?: { deskhand?: unknown };
}

interface HostContext {
  theme?: string;
}

export interface Listener {
  /** The result of the call that opened the panel. */
  onResult(result: ToolResult): void;
  onCancelled(): void;
  onTeardown(): void;
}

const PROTOCOL_VERSION = "2026-01-26";
const UNKNOWN_METHOD = { code: -32601, message: "Method not found" };

const waiting = new Map<Message["id"], (reply: Message) => void>();
let lastId = 0;

function post(message: Message): void {
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

export async function request<Result>(method: string, params: object): Promise<Result> {
  const id = ++lastId;
  const { result, error } = await new Promise<Message>((resolve) => {
    waiting.set(id, resolve);
    post({ id, method, params });
  });
  waiting.delete(id);
  if (error) throw new Error(error.message);
  return result as Result;
}

/** The frame may not open a window itself. */
export async function openLink(url: string): Promise<void> {
  const { isError } = await request<{ isError?: boolean }>("ui/open-link", { url });
  if (isError) throw new Error("The client did not open the link.");
}

/** A change names only what has changed. */
function adopt({ theme }: HostContext = {}): void {
  if (theme) document.documentElement.dataset.theme = theme;
}

function receive(message: Message, listener: Listener): void {
  const { id, method, params } = message;
  switch (method) {
    case undefined:
      waiting.get(id)?.(message);
      break;
    case "ui/notifications/tool-result":
      listener.onResult(params as ToolResult);
      break;
    case "ui/notifications/tool-cancelled":
      listener.onCancelled();
      break;
    case "ui/notifications/host-context-changed":
      adopt(params as HostContext);
      break;
    case "ui/resource-teardown":
      listener.onTeardown();
      post({ id, result: {} });
      break;
    default:
      if (id === undefined) break;
      post(method === "ping" ? { id, result: {} } : { id, error: UNKNOWN_METHOD });
  }
}

function reportSize(): void {
  const height = Math.ceil(document.body.getBoundingClientRect().height);
  post({ method: "ui/notifications/size-changed", params: { height } });
}

export async function connect(listener: Listener): Promise<void> {
  addEventListener("message", ({ source, data }: MessageEvent<Message | null>) => {
    if (source === parent && data?.jsonrpc === "2.0") receive(data, listener);
  });
  const { hostContext } = await request<{ hostContext?: HostContext }>("ui/initialize", {
    appInfo: { name: "deskhand-panel", version: "1" },
    appCapabilities: {},
    protocolVersion: PROTOCOL_VERSION,
  });
  adopt(hostContext);
  post({ method: "ui/notifications/initialized" });
  new ResizeObserver(reportSize).observe(document.body);
}
