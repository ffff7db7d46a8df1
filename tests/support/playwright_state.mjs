// Opens an address in Playwright, waits until the page's title is "ready", and saves the storage state to a file.

import { chromium } from "@playwright/test";

const [executablePath, address, path] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage();
await page.goto(address);
await page.waitForFunction('document.title === "ready"');
await page.context().storageState({ path, indexedDB: true });
await browser.close();
