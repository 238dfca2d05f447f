import { fromHex, toHex, utf8 } from "../lib/bytes";

interface Credential {
  id: string;
  key: CryptoKey;
}

const TABLE = "credential";
const ROW = "current";

async function transact<T>(
  mode: IDBTransactionMode,
  ask: (table: IDBObjectStore) => IDBRequest<T>,
): Promise<T> {
  const database = await new Promise<IDBDatabase>((resolve, reject) => {
    const opening = indexedDB.open("deskhand");
    opening.onupgradeneeded = () => opening.result.createObjectStore(TABLE);
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
  return new Promise((resolve, reject) => {
    const transaction = database.transaction(TABLE, mode);
    const request = ask(transaction.objectStore(TABLE));
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
    database.close();
  });
}

/** The key cannot be exported again, so a later page on this origin cannot carry it off. */
export async function saveCredential(id: string, hexKey: string): Promise<void> {
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", fromHex(hexKey), algorithm, false, ["sign"]);
  await transact("readwrite", (table) => table.put({ id, key } satisfies Credential, ROW));
}

/** A token for one run of the gateway on this port, or nothing if this browser has no key. */
export async function answerChallenge(asking: Promise<string>): Promise<string | undefined> {
  const [challenge, credential] = await Promise.all([
    asking,
    transact<Credential | undefined>("readonly", (table) => table.get(ROW)),
  ]);
  if (!credential) return undefined;
  const message = utf8(`${challenge}:${location.port}`);
  const proof = await crypto.subtle.sign("HMAC", credential.key, message);
  return `${credential.id}:${toHex(new Uint8Array(proof))}`;
}
