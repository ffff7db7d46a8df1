// Adds, edits and deletes a user in the admin of a stock Django site.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { django } from "../support/applications.mjs";
import { PASSWORD } from "../support/browser.mjs";
import { ROOT } from "../support/measure.mjs";
import { playwright, yam } from "../support/projects.mjs";

export async function djangoAdmin() {
  const url = await django();
  const flows = { "flows/users.flow": readFileSync(join(ROOT, "fixtures/django/flows/users.flow"), "utf8") };
  const tests = `test("the life of a user", async ({ page }) => {
    const press = (name) => page.getByRole("button", { name, exact: true }).click();
    const fill = (label, text) => page.getByLabel(label, { exact: true }).fill(text);
    const [row, message] = [page.getByRole("row").filter({ hasText: "zoe" }), page.locator(".messagelist .success")];
    await page.goto("/admin/");
    await fill("Username:", "admin");
    await fill("Password:", "${PASSWORD}");
    await press("Log in");
    await expect(page.locator("body")).toContainText("Site administration");
    await page.getByRole("row", { name: "Users" }).getByRole("link", { name: "Add" }).click();
    await fill("Username:", "zoe");
    await fill("Password:", "${PASSWORD}");
    await fill("Password confirmation:", "${PASSWORD}");
    await press("Save");
    await expect(message).toContainText("was added successfully");
    await page.goto("/admin/auth/user/");
    await row.getByRole("link", { name: "zoe" }).click();
    await fill("First name:", "Edited zoe");
    await page.getByLabel("Staff status").check();
    await press("Save");
    await expect(row).toContainText("Edited zoe");
    await page.goto("/admin/auth/user/");
    await row.getByRole("checkbox").check();
    await page.getByRole("combobox", { name: "Action" }).selectOption({ label: "Delete selected users" });
    await press("Go");
    await expect(page.locator("body")).toContainText("Are you sure");
    await press("Yes, I’m sure");
    await expect(message).toHaveText("Successfully deleted 1 user.");
    await expect(row).toHaveCount(0);
  });`;
  return { yam: await yam("django", url, flows), playwright: playwright("django", url, tests) };
}
