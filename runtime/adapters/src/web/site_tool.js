// Calls a tool that the page declares through WebMCP. This runs in the page's own world, where a polyfill would be.

/**
 * @typedef {{name: string, inputSchema?: {properties?: Record<string, {type?: string} | undefined>}, execute?: (input: object) => unknown}} Tool
 * @typedef {{getTools?: () => Promise<Tool[]>, listTools?: () => Tool[], tools?: Tool[] | Map<string, Tool>,
 *   executeTool?: (tool: Tool, input: object) => unknown, callTool?: (call: {name: string, arguments: object}) => unknown}} ModelContext
 */

/** @param {string} name @param {Record<string, unknown>} given @returns {Promise<{declared: string[]} | {answer: unknown}>} */
export async function callSiteTool(name, given) {
  const holders = /** @type {{modelContext?: ModelContext}[]} */ (/** @type {unknown} */ ([document, navigator]));
  const declared = [];
  for (const { modelContext: context } of holders) {
    const tools = [...(await (context?.getTools?.() ?? context?.listTools?.() ?? context?.tools?.values() ?? []))];
    declared.push(...tools.map((tool) => tool.name));
    const tool = tools.find((other) => other.name === name);
    if (!context || !tool) continue;
    // A flow's values are text, so those that the tool declares otherwise are read as JSON.
    const typed = Object.entries(given).map(([key, value]) => {
      const type = tool.inputSchema?.properties?.[key]?.type;
      return [key, type && type !== "string" && typeof value === "string" ? JSON.parse(value) : value];
    });
    const input = Object.fromEntries(typed);
    if (tool.execute) return { answer: await tool.execute(input) };
    return {
      answer: await (context.executeTool
        ? context.executeTool(tool, input)
        : context.callTool?.({ name, arguments: input })),
    };
  }
  return { declared };
}
