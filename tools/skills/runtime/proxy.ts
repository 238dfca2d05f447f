import {
  type AddressInfo,
  createServer,
  type LookupFunction,
  Socket,
  type TcpNetConnectOpts,
} from "node:net";

type Connect = (this: Socket, ...given: unknown[]) => Socket;
const connect = Socket.prototype.connect as Connect;

function tunnel(proxy: URL, destination: string): Promise<Socket> {
  const server = connect.call(new Socket(), { host: proxy.hostname, port: Number(proxy.port) });
  const login = Buffer.from(`${proxy.username}:${proxy.password}`).toString("base64");
  server.write(`CONNECT ${destination} HTTP/1.1\r\nProxy-Authorization: Basic ${login}\r\n\r\n`);
  return new Promise((resolve, reject) => {
    server.on("error", reject).on("end", () => reject(new Error(`Cannot reach ${destination}.`)));
    server.once("data", (answer: Buffer) => {
      const rest = answer.subarray(answer.indexOf("\r\n\r\n") + 4);
      if (!answer.toString("latin1", 0, 12).endsWith("200"))
        return reject(new Error(rest.toString().trim()));
      server.pause().unshift(rest);
      resolve(server);
    });
  });
}

/** The proxy is a skill's only way out, and Node's clients do not look for one: this leads them. */
export function connectThrough(proxy: URL): void {
  (Socket.prototype.connect as Connect) = function (...given) {
    const [first, ...rest] = given.flat();
    const options = (
      typeof first === "object"
        ? first
        : { port: first, host: rest.find((each) => typeof each === "string") }
    ) as TcpNetConnectOpts;
    const port = Number(options.port);
    if (!port || port === Number(proxy.port)) return connect.apply(this, given);
    const host = !options.host || options.host === "localhost" ? "127.0.0.1" : options.host;
    const door = createServer().listen(0).unref();
    // The tunnel is dug in place of the name's lookup, so a refusal is a failure to connect.
    // fetch() misses an error that comes just after its first connection, and waits for ever.
    const lookup: LookupFunction = (_name, _options, found) => {
      tunnel(proxy, `${host.includes(":") ? `[${host}]` : host}:${port}`).then(
        (server) => {
          door.once("connection", (client) => {
            door.close();
            client.on("error", () => server.destroy());
            server.on("error", () => client.destroy());
            client.pipe(server).pipe(client);
          });
          found(null, "127.0.0.1", 4);
        },
        (error) => {
          door.close();
          found(error, "");
        },
      );
    };
    const way = {
      host: "localhost",
      port: (door.address() as AddressInfo).port,
      family: 4,
      lookup,
    };
    return connect.call(
      this,
      { ...options, ...way },
      rest.find((each) => typeof each === "function"),
    );
  };
}
