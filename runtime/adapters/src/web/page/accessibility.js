// Runs axe-core, which the driver has loaded into this world in each of the tab's frames.

const LONGEST_EXAMPLE = 120;

/** @typedef {{id: string, impact: string | null, help: string, nodes: {html: string}[]}} Result */

const axe = () => /** @type {any} */ (globalThis).axe;

/** Says whether axe-core is here, and if so lets it speak with the other frames. */
export function readyAxe() {
  axe()?.configure({ allowedOrigins: ["<unsafe_all_origins>"] });
  return Boolean(axe());
}

/** @param {Element | null} root */
export async function violations(root) {
  // With `preload`, it would send requests of its own.
  const results = await axe().run(root ?? document, { resultTypes: ["violations"], preload: false });
  return results.violations.map((/** @type {Result} */ { id, impact, help, nodes }) => ({
    rule: id,
    impact,
    help,
    count: nodes.length,
    example: nodes[0]?.html.slice(0, LONGEST_EXAMPLE) ?? "",
  }));
}
