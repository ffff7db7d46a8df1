// The traces and their files lie in the page as gzip in base64.

/** @import { Trace } from "./types.js" */

const KINDS = new Map([
  ["css", "text/css"],
  ["svg", "image/svg+xml"],
]);
const DEEPEST_IMPORT = 4;
const ADDRESS_IN_A_STYLE = /url\(\s*(?:"([^"]*)"|'([^']*)'|([^)\s]*))\s*\)|@import\s+(?:"([^"]*)"|'([^']*)')/g;

/** @param {string} name @returns {Promise<Blob>} */
async function unpack(name) {
  const packed = document.querySelector(`script[data-packed="${CSS.escape(name)}"]`)?.textContent;
  if (!packed) return new Blob();
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).blob();
}

/** @param {Blob} content @param {string} type @returns {Promise<string>} */
function dataAddress(content, type) {
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([content], { type }));
  return new Promise((resolve) => (reader.onload = () => resolve(String(reader.result))));
}

/** A trace's files, by their addresses. */
export class Files {
  /** @type {Map<string, string>} */
  sheets = new Map();
  /** As data addresses. @type {Map<string, string>} */
  others = new Map();

  /** @param {string} address @param {string} base @param {number} depth @returns {string} */
  resolve(address, base, depth = 0) {
    if (/^(data:|#)/.test(address)) return address;
    const absolute = URL.parse(address, base)?.href.replace(/#.*/, "") ?? "";
    if (!this.sheets.has(absolute) || depth >= DEEPEST_IMPORT) return this.others.get(absolute) ?? "data:,";
    return `data:text/css;charset=utf-8,${encodeURIComponent(this.sheet(absolute, base, depth + 1))}`;
  }

  /** @param {string} style @param {string} base @param {number} depth @returns {string} */
  withFilesInside(style, base, depth = 0) {
    return style.replace(ADDRESS_IN_A_STYLE, (whole, ...groups) => {
      const address = groups.slice(0, 5).find((group) => group !== undefined);
      if (/^(data:|#)/.test(address)) return whole;
      return `${whole.startsWith("@") ? "@import " : ""}url("${this.resolve(address, base, depth)}")`;
    });
  }

  /** @param {string} address @param {string} base the document's @param {number} depth @returns {string} */
  sheet(address, base, depth = 0) {
    // No script defines the page's own elements here.
    const text = (this.sheets.get(address) ?? "").replaceAll(":defined", ":is(*)");
    return this.withFilesInside(text, address.startsWith("inline:") ? base : address, depth);
  }
}

/** @param {string} place @returns {Promise<[Trace, Files]>} */
export async function openTrace(place) {
  /** @type {Trace} */
  const trace = JSON.parse(await (await unpack(place)).text());
  const files = new Files();
  const add = async (/** @type {[string, string]} */ [address, name]) => {
    const kind = KINDS.get(name.split(".")[1]) ?? "application/octet-stream";
    if (kind === "text/css") files.sheets.set(address, await (await unpack(name)).text());
    else files.others.set(address, await dataAddress(await unpack(name), kind));
  };
  await Promise.all(Object.entries(trace.files).map(add));
  return [trace, files];
}
