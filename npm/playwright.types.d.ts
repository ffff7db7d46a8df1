import type {
  Locator,
  PlaywrightTestArgs,
  PlaywrightTestOptions,
  PlaywrightWorkerArgs,
  PlaywrightWorkerOptions,
  TestType,
} from "@playwright/test";

export { expect } from "@playwright/test";

/** Values reach the page as text, and are never read as part of a sentence. */
export type Values = Record<string, string | number | boolean>;

export interface Yam {
  /**
   * Performs one sentence on the test's page, and gives what it remembers.
   * @example await yam("Type {guest} into the Name field", { guest: "Mira" })
   */
  (sentence: string, values?: Values): Promise<Record<string, unknown>>;

  /**
   * Performs one of the project's stories on the test's page, and gives its outputs.
   * @example const { code } = await yam.story("Book a room", { guest: "Mira" })
   */
  story(name: string, inputs?: Values): Promise<Record<string, unknown>>;
}

export interface YamFixtures {
  yam: Yam;

  /**
   * Gives a locator that finds its element by a binding, anew for each call. The phrase is needed until the binding has
   * been recorded.
   * @example await (await bind("desk.save", "the Save button")).click()
   */
  bind(id: string, phrase?: string): Promise<Locator>;
}

export declare const test: TestType<
  PlaywrightTestArgs & PlaywrightTestOptions & YamFixtures,
  PlaywrightWorkerArgs & PlaywrightWorkerOptions
>;
