// The example suite for Gitea on a desktop, and the same tests for Playwright.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { gitea } from "../support/applications.mjs";
import { PASSWORD } from "../support/browser.mjs";
import { ROOT, run } from "../support/measure.mjs";
import { playwright, yam } from "../support/projects.mjs";

const EXAMPLE = join(ROOT, "examples/gitea");

const TESTS = `
const headers = { authorization: "Basic " + btoa("ann:${PASSWORD}") };
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const sees = (page, text) => expect(page.locator("body")).toContainText(text);
const it = test.extend({
  name: async ({ request }, use) => {
    const name = "r" + Math.random().toString(36).slice(2);
    await use(name);
    await request.delete("/api/v1/repos/ann/" + name, { headers });
  },
  repo: async ({ request, name }, use) => {
    await request.post("/api/v1/user/repos", { headers, data: { name, auto_init: true } });
    await use("/ann/" + name);
  },
  bob: async ({ browser }, use) => {
    const context = await browser.newContext({ storageState: "bob.json" });
    await use(await context.newPage());
    await context.close();
  },
});
async function openIssue(page, repo, title) {
  await page.goto(repo + "/issues/new");
  await page.getByPlaceholder("Title").fill(title);
  await press(page, "Create Issue");
  await expect(page).toHaveTitle(new RegExp(title));
}
for (const user of ["ann", "bob"]) test("sign in " + user, async ({ page }) => {
  await page.goto("/user/login");
  await page.getByLabel("Username or Email Address").fill(user);
  await page.getByLabel("Password").fill("${PASSWORD}");
  await press(page, "Sign In");
  await expect(page).toHaveTitle(/Dashboard/);
  await page.context().storageState({ path: user + ".json" });
});
test("looks", async ({ page }) => {
  await page.goto("/user/login");
  await expect(page.locator("form.ui.form")).toHaveScreenshot();
});
it.describe(() => {
  it.use({ storageState: "ann.json" });
  it("close", async ({ page, repo }) => {
    await openIssue(page, repo, "Paint the shed");
    await press(page, "Close Issue");
    await expect(page.getByRole("button", { name: "Reopen" })).toBeVisible();
    await page.goto(repo + "/issues?state=open");
    await sees(page, "1 Closed");
    await expect(page.locator("body")).not.toContainText("Paint the shed");
  });
  it("create", async ({ page, name }) => {
    await page.goto("/repo/create");
    await page.getByLabel("Repository Name").fill(name);
    await page.getByLabel("Description").fill("Notes from the garden");
    await page.locator("input[name=auto_init]").check();
    await press(page, "Create Repository");
    await expect(page).toHaveURL("/ann/" + name);
    await sees(page, "Notes from the garden");
  });
  it("dark", async ({ page }) => {
    await page.emulateMedia({ colorScheme: "dark" });
    await page.goto("/explore/users");
    await expect(page.locator("#navbar")).toHaveCSS("color-scheme", "dark");
  });
  it("discuss", async ({ page, repo, bob }) => {
    await openIssue(page, repo, "The hose leaks");
    await bob.goto(repo + "/issues/1");
    await bob.getByRole("textbox", { name: "Leave a comment" }).fill("Try a new washer");
    await Promise.all([bob.waitForResponse("**/comments"), press(bob, "Comment")]);
    await page.reload();
    await sees(page, "Try a new washer");
  });
  it("download", async ({ page, repo, name }) => {
    await page.goto(repo + "/src/branch/main/README.md");
    const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Download file" }).click()]);
    expect(file.suggestedFilename()).toBe("README.md");
    expect((await import("node:fs")).readFileSync(await file.path(), "utf8")).toContain(name);
  });
  it("labels", async ({ page, repo }) => {
    await page.goto(repo + "/labels");
    for (const label of ["weeding", "watering"]) {
      await press(page, "New Label");
      await page.locator(".modal.active input[name=title]").fill(label);
      await page.locator(".modal.active input[name=color]").fill("#00aabb");
      await press(page, "Save");
      await sees(page, label);
    }
    await sees(page, "2 labels");
  });
  it("milestone", async ({ page, repo }) => {
    await page.goto(repo + "/milestones/new");
    await page.getByPlaceholder("Title").fill("Harvest");
    await page.locator("input[name=deadline]").fill("2041-03-09");
    await press(page, "Create Milestone");
    await sees(page, "has been created");
  });
  it("preview", async ({ page, repo }) => {
    let sent = "";
    await page.route("**/markup", (route) => {
      sent = route.request().postData();
      return route.fulfill({ body: "<p>Rendered elsewhere</p>" });
    });
    await page.goto(repo + "/issues/new");
    await page.getByRole("textbox", { name: "Leave a comment" }).fill("Some **bold** text");
    await page.getByText("Preview", { exact: true }).click();
    await sees(page, "Rendered elsewhere");
    expect(sent).toContain("Some **bold** text");
  });
  it("settings", async ({ page, repo, name, bob }) => {
    await page.goto(repo + "/settings");
    await expect(page.locator("input[name=repo_name]").first()).toHaveValue(name);
    expect((await bob.goto(repo + "/settings")).status()).toBe(404);
  });
  it("star", async ({ page, repo, bob }) => {
    await bob.goto(repo);
    await press(bob, "Star");
    await expect(bob.getByRole("button", { name: "Unstar" })).toBeVisible();
    await page.goto(repo + "/stars");
    await sees(page, "bob");
  });
  it("taken", async ({ page, repo, name }) => {
    await page.goto("/repo/create");
    await page.getByLabel("Repository Name").fill(name);
    await press(page, "Create Repository");
    await sees(page, "The repository name is already used.");
  });
});`;

export async function giteaSuite() {
  const url = await gitea();
  const paths = ["flows", "api"].flatMap((folder) =>
    readdirSync(join(EXAMPLE, folder)).map((name) => `${folder}/${name}`),
  );
  const files = Object.fromEntries(
    [...paths, "data.yaml"].map((path) => [path, readFileSync(join(EXAMPLE, path), "utf8")]),
  );
  const config = {
    app: { baseUrl: url },
    run: { workers: 1, signIn: "Sign in as Ann" },
    users: { bob: { signIn: "Sign in", inputs: { name: "bob" } } },
  };
  const peer = playwright("gitea", url, TESTS);
  await run({ ...peer, argv: [...peer.argv, "--update-snapshots"] });
  return { yam: await yam("gitea", url, { ...files, "yam.config.yaml": JSON.stringify(config) }), playwright: peer };
}
