import { createServer, Socket, type TcpNetConnectOpts } from "node:net";

type Connect = (this: Socket, ...given: unknown[]) => Socket;
const connect = Socket.prototype.connect as Connect;

function tunnel(client: Socket, proxy: URL, destination: string, refuse: (error: Error) => void): void {
  const server = connect.call(new Socket(), { host: proxy.hostname, port: Number(proxy.port) });
  const login = Buffer.from(`${proxy.username}:${proxy.password}`).toString("base64");
  server.write(`CONNECT ${destination} HTTP/1.1\r\nProxy-Authorization: Basic ${login}\r\n\r\n`);
  server.on("error", refuse);
  client.on("error", () => server.destroy());
  server.once("data", (answer: Buffer) => {
    const rest = answer.subarray(answer.indexOf("\r\n\r\n") + 4);
    if (!answer.toString("latin1", 0, 12).endsWith("200")) return refuse(new Error(rest.toString().trim()));
    client.write(rest);
    client.pipe(server).pipe(client);
  });
}

/** The proxy is a skill's only way out, and Node's clients do not look for one. So every socket is led there. */
export function connectThrough(proxy: URL): void {
  (Socket.prototype.connect as Connect) = function (...given) {
    const [first, ...rest] = given.flat();
    const options = (typeof first === "object" ? first : { port: first, host: rest.find((each) => typeof each === "string") }) as TcpNetConnectOpts;
    const port = Number(options.port);
    if (!port || port === Number(proxy.port)) return connect.apply(this, given);
    const host = !options.host || options.host === "localhost" ? "127.0.0.1" : options.host;
    const door = createServer((client) => {
      door.close();
      tunnel(client, proxy, `${host.includes(":") ? `[${host}]` : host}:${port}`, (error) => this.destroy(error));
    });
    const address = door.listen(0).unref().address() as { port: number };
    return connect.call(this, { ...options, host: "127.0.0.1", port: address.port }, rest.find((each) => typeof each === "function"));
  };
}
