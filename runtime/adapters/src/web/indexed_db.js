// Copies an origin's IndexedDB databases out and in, in the shape that Playwright's storage-state files give them.
//
// A value that JSON cannot spell is encoded. A container is a list that starts with its kind ("a" for an array, "o" for
// an object, "m" for a Map, "s" for a Set), and anything else is an object with one key, as in `{d: "2030-01-31…"}`.
// Containers are numbered from 1 as they open, and `{ref: n}` stands for one that has been met before.

/**
 * @typedef {{keyPath?: string, keyPathArray?: string[]}} Keyed
 * @typedef {Keyed & {name: string, multiEntry: boolean, unique: boolean}} Index
 * @typedef {{key?: IDBValidKey, keyEncoded?: unknown, value?: unknown, valueEncoded?: unknown}} StoredRecord
 * @typedef {Keyed & {name: string, autoIncrement: boolean, indexes: Index[], records: StoredRecord[]}} Store
 * @typedef {{name: string, version: number, stores: Store[]}} Database
 * @typedef {{bytesLeft: number, blobs: Promise<unknown>[]}} Reading
 */

/** @type {Record<string, new (buffer: ArrayBuffer) => ArrayBufferView>} */
const TYPED_ARRAYS = {
  i8: Int8Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  i16: Int16Array,
  ui16: Uint16Array,
  i32: Int32Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
};

/** @type {Record<string, unknown>} */
const SPECIAL_VALUES = { undefined, null: null, NaN, Infinity, "-Infinity": -Infinity, "-0": -0 };

/** How many records are fetched at a time, so that a huge store is given up on early. */
const BATCH = 50;
/** JSON readers refuse what nests much deeper. */
const DEEPEST = 100;

/** The database is too large, or holds something that a script cannot take apart, such as a `CryptoKey`. */
class CannotCopy extends Error {}

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {Reading} reading @param {number} bytes */
function spend(reading, bytes) {
  reading.bytesLeft -= bytes;
  if (reading.bytesLeft < 0) throw new CannotCopy();
}

/** @param {Uint8Array} bytes */
const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
/** @param {string} text */
const fromBase64 = (text) => Uint8Array.from(atob(text), (sign) => sign.charCodeAt(0)).buffer;

/** @param {unknown} value @param {Reading} reading @returns {unknown} undefined for a container */
function encodeLeaf(value, reading) {
  spend(reading, typeof value === "string" ? value.length + 8 : 8);
  // Half of a surrogate pair is not valid UTF-8 on the other side.
  if (typeof value === "string" && /\p{Surrogate}/u.test(value)) throw new CannotCopy();
  const special = Object.keys(SPECIAL_VALUES).find((name) => Object.is(SPECIAL_VALUES[name], value));
  if (special) return { v: special };
  if (typeof value === "bigint") return { bi: String(value) };
  if (typeof value !== "object") return value;
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
  if (value instanceof Error) return { e: { n: value.name, m: value.message, s: value.stack } };
  if (value instanceof ArrayBuffer) {
    spend(reading, value.byteLength);
    return { ab: { b: toBase64(new Uint8Array(value)) } };
  }
  const kind = Object.keys(TYPED_ARRAYS).find((name) => value instanceof TYPED_ARRAYS[name]);
  if (kind && ArrayBuffer.isView(value)) {
    spend(reading, value.byteLength);
    return { ta: { k: kind, b: toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)) } };
  }
  // Playwright's files have no blobs. Their bytes come later, since waiting here would end the transaction.
  if (value instanceof Blob) {
    spend(reading, value.size);
    const file = value instanceof File ? { name: value.name, lastModified: value.lastModified } : {};
    const blob = { ...file, type: value.type, b: "" };
    reading.blobs.push(value.arrayBuffer().then((bytes) => (blob.b = toBase64(new Uint8Array(bytes)))));
    return { blob };
  }
  return undefined;
}

/** @param {unknown} container @returns {[string, unknown[]]} its kind, and its keys and values in turn */
function partsOf(container) {
  if (Array.isArray(container)) return ["a", Array.from(container)];
  if (container instanceof Set) return ["s", [...container]];
  if (container instanceof Map) return ["m", [...container].flat()];
  if (container && Object.getPrototypeOf(container) === Object.prototype)
    return ["o", Object.entries(container).flat()];
  throw new CannotCopy();
}

/** @param {unknown} value @param {Reading} reading @param {Map<unknown, number>} numbers @returns {unknown} */
function encode(value, reading, numbers = new Map(), depth = 0) {
  const leaf = encodeLeaf(value, reading);
  if (leaf !== undefined) return leaf;
  if (numbers.has(value)) return { ref: numbers.get(value) };
  if (depth > DEEPEST) throw new CannotCopy();
  numbers.set(value, numbers.size + 1);
  const [kind, parts] = partsOf(value);
  return [kind, ...parts.map((part) => encode(part, reading, numbers, depth + 1))];
}

/** @param {string} kind @param {unknown[]} parts @param {number} number @param {Map<number, unknown>} containers */
function decodeContainer(kind, parts, number, containers) {
  /** @type {any} */
  const container = { a: [], s: new Set(), m: new Map(), o: {} }[kind];
  containers.set(number, container);
  const values = parts.map((part) => decode(part, containers));
  for (let at = 0; at < values.length; at++) {
    if (kind === "a") container.push(values[at]);
    else if (kind === "s") container.add(values[at]);
    else if (kind === "m") container.set(values[at], values[++at]);
    else Object.defineProperty(container, String(values[at]), { value: values[++at], enumerable: true });
  }
  return container;
}

/** @param {any} encoded @param {Map<number, unknown>} containers @returns {any} */
function decode(encoded, containers = new Map()) {
  if (typeof encoded !== "object" || encoded === null) return encoded;
  if (Array.isArray(encoded)) return decodeContainer(encoded[0], encoded.slice(1), containers.size + 1, containers);
  // Earlier versions of Playwright wrote a container as `{a: [value], id}` or `{o: [{k, v}], id}`.
  for (const kind of ["a", "s", "o", "m"].filter((kind) => kind in encoded)) {
    const hasKeys = kind === "o" || kind === "m";
    const parts = hasKeys ? encoded[kind].flatMap((/** @type {any} */ { k, v }) => [k, v]) : encoded[kind];
    return decodeContainer(kind, parts, encoded.id, containers);
  }
  if ("ref" in encoded) return containers.get(encoded.ref);
  if ("v" in encoded) return SPECIAL_VALUES[encoded.v];
  if ("bi" in encoded) return BigInt(encoded.bi);
  if ("d" in encoded) return new Date(encoded.d ?? NaN);
  if ("r" in encoded) return new RegExp(encoded.r.p, encoded.r.f);
  if ("e" in encoded) return Object.assign(new Error(encoded.e.m), { name: encoded.e.n, stack: encoded.e.s });
  if ("ab" in encoded) return fromBase64(encoded.ab.b);
  if ("ta" in encoded) return new TYPED_ARRAYS[encoded.ta.k](fromBase64(encoded.ta.b));
  if ("blob" in encoded) {
    const { b, name, ...options } = encoded.blob;
    return name === undefined ? new Blob([fromBase64(b)], options) : new File([fromBase64(b)], name, options);
  }
  throw new Error(`a value is of an unknown kind, "${Object.keys(encoded)}"`);
}

/** @param {{keyPath: string | string[] | null}} source @returns {Keyed} */
function keyPathOf({ keyPath }) {
  return Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined };
}

/** @param {IDBObjectStore} store @param {Reading} reading @returns {Promise<Store>} */
async function readStore(store, reading) {
  const indexes = [...store.indexNames].map((name) => {
    const index = store.index(name);
    return { name, multiEntry: index.multiEntry, unique: index.unique, ...keyPathOf(index) };
  });
  /** @type {StoredRecord[]} */
  const records = [];
  /** @type {IDBKeyRange | null} */
  let range = null;
  for (;;) {
    /** @type {[IDBValidKey[], unknown[]]} */
    const [keys, values] = await Promise.all([
      resultOf(store.getAllKeys(range, BATCH)),
      resultOf(store.getAll(range, BATCH)),
    ]);
    keys.forEach((key, at) => {
      const keyEncoded = store.keyPath === null ? encode(key, reading) : undefined;
      records.push({ keyEncoded, valueEncoded: encode(values[at], reading) });
    });
    if (keys.length < BATCH) break;
    range = IDBKeyRange.lowerBound(keys[BATCH - 1], true);
  }
  return { name: store.name, autoIncrement: store.autoIncrement, ...keyPathOf(store), indexes, records };
}

/** @param {string} name @param {number} mostBytes @returns {Promise<Database | null>} null if it has just been deleted */
async function readDatabase(name, mostBytes) {
  const opening = indexedDB.open(name);
  // Opening a database that is gone would make an empty one, which the application would take for its own.
  opening.onupgradeneeded = () => opening.transaction?.abort();
  const database = await resultOf(opening).catch((error) => {
    if (error.name === "AbortError") return null;
    throw error;
  });
  if (!database) return null;
  try {
    /** @type {Reading} */
    const reading = { bytesLeft: mostBytes, blobs: [] };
    const names = [...database.objectStoreNames];
    const stores = [];
    if (names.length > 0) {
      const transaction = database.transaction(names);
      for (const store of names) stores.push(await readStore(transaction.objectStore(store), reading));
    }
    await Promise.all(reading.blobs);
    return { name, version: database.version, stores };
  } finally {
    database.close();
  }
}

/** @param {number} mostBytes of one database @returns {Promise<{kept: Database[], omitted: string[]}>} */
export async function readDatabases(mostBytes) {
  const kept = [];
  const omitted = [];
  for (const { name = "" } of await indexedDB.databases()) {
    try {
      const database = await readDatabase(name, mostBytes);
      if (database) kept.push(database);
    } catch (error) {
      if (!(error instanceof CannotCopy)) throw error;
      omitted.push(name);
    }
  }
  return { kept, omitted };
}

/** @param {IDBDatabase} database @param {Store} store */
function createStore(database, { name, autoIncrement, keyPath, keyPathArray, indexes }) {
  if (database.objectStoreNames.contains(name)) return;
  const store = database.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
  for (const { name, keyPath, keyPathArray, unique, multiEntry } of indexes)
    store.createIndex(name, keyPathArray ?? keyPath ?? "", { unique, multiEntry });
}

/** @param {IDBDatabase} database @param {Store} store @returns {Promise<unknown>} */
function fillStore(database, { name, records }) {
  const transaction = database.transaction(name, "readwrite");
  for (const record of records) {
    const value = "value" in record ? record.value : decode(record.valueEncoded);
    transaction.objectStore(name).put(value, "key" in record ? record.key : decode(record.keyEncoded));
  }
  return new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
}

/** @param {Database[]} databases */
export async function writeDatabases(databases) {
  for (const { name, version, stores } of databases) {
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => stores.forEach((store) => createStore(opening.result, store));
    const database = await resultOf(opening);
    try {
      for (const store of stores) await fillStore(database, store);
    } finally {
      database.close();
    }
  }
}
