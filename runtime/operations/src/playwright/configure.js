// Points the project's own Playwright configuration at the generated spec.

/** @import { PlaywrightTestConfig } from "@playwright/test" */

/** @param {PlaywrightTestConfig & {default?: PlaywrightTestConfig}} imported @param {string} folder @returns {PlaywrightTestConfig} */
export function configure(imported, folder) {
  const own = imported.default ?? imported;
  const projects = own.projects ?? [{}];
  // Projects that others depend on, such as one that signs in, keep their own tests.
  const supporting = projects.flatMap((project) => [...(project.dependencies ?? []), project.teardown]);
  const flows = { testDir: folder, testMatch: "flows.spec.ts", testIgnore: [], fullyParallel: true };
  return {
    // Each step has a time limit of its own.
    timeout: 0,
    ...own,
    projects: projects.map((project) =>
      project.name && supporting.includes(project.name) ? project : { ...project, ...flows },
    ),
  };
}
