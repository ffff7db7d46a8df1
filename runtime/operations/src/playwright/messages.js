// Reads what Yam says.

/** Each message is JSON, ended by a NUL. @param {import("node:stream").Readable} stream @returns {AsyncGenerator<any>} */
export async function* messages(stream) {
  let rest = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const [first, ...others] = chunk.split("\0");
    const parts = [rest + first, ...others];
    rest = parts.pop() ?? "";
    for (const part of parts) yield JSON.parse(part);
  }
}
