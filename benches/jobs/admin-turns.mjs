// A job in the Django admin as an agent does it: on each page it fills in what it has to, presses something, and looks again.

import { PASSWORD } from "../support/browser.mjs";

/**
 * @typedef {{action: "type" | "check" | "click", line: RegExp, value?: string}} Move
 * @typedef {{path?: string, moves?: Move[], shows: RegExp}} Turn
 * @typedef {Move & {ref: string}} Aimed
 * @typedef {{go: (url: string, shows: RegExp) => Promise<string>, act: (moves: Aimed[], shows: RegExp) => Promise<string>}} Driver Both give the new page.
 */

/** @param {RegExp} line @param {string} value @returns {Move} */
const type = (line, value) => ({ action: "type", line, value });
/** @param {RegExp} line @returns {Move} */
const click = (line) => ({ action: "click", line });

/** @param {string} user @returns {Turn[]} */
const life = (user) => [
  { path: "/admin/auth/user/add/", shows: /Add user/ },
  {
    moves: [
      type(/textbox "Username/, user),
      type(/textbox "Password:/, PASSWORD),
      type(/textbox "Password confirmation/, PASSWORD),
      click(/button "Save"/),
    ],
    shows: /added successfully/,
  },
  {
    moves: [
      type(/textbox "First name/, "Edited"),
      { action: "check", line: /checkbox "Staff status/ },
      click(/button "Save"/),
    ],
    shows: /changed successfully/,
  },
  { moves: [click(new RegExp(`link "${user}"`))], shows: /Change user/ },
  { moves: [click(/link "Delete"/)], shows: /Are you sure/ },
  { moves: [click(/button "Yes/)], shows: /deleted successfully/ },
];

/** @type {Turn[]} */
export const TURNS = [
  { path: "/admin/", shows: /Username/ },
  {
    moves: [type(/textbox "Username/, "admin"), type(/textbox "Password/, PASSWORD), click(/button "Log in"/)],
    shows: /Site administration/,
  },
  ...life("zoe"),
  ...life("max"),
];

/** @param {string} site @param {Driver} driver */
export async function doTheJob(site, driver) {
  let page = "";
  const aim = (/** @type {Move} */ move) => {
    const ref = /ref=(\w+)/.exec(page.split("\n").find((line) => move.line.test(line)) ?? "")?.[1];
    if (!ref) throw new Error(`no ${move.line} in\n${page}`);
    return { ...move, ref };
  };
  for (const { path, moves = [], shows } of TURNS) {
    page = await (path ? driver.go(site + path, shows) : driver.act(moves.map(aim), shows));
    if (!shows.test(page)) throw new Error(`no ${shows} in\n${page}`);
  }
}
