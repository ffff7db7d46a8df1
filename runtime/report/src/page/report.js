// Filters the timeline, fills the filmstrips and enlarges pictures. The page can be read without it.

/** @template {Element} T @param {string} selector @param {new () => T} kind @param {ParentNode} [root] @returns {T[]} */
const all = (selector, kind, root = document) =>
  /** @type {T[]} */ ([...root.querySelectorAll(selector)].filter((found) => found instanceof kind));

const [filters] = all(".filters", HTMLFormElement);
const [viewer] = all("dialog", HTMLDialogElement);
const stories = all("details", HTMLDetailsElement);
const frames = all("#frames", HTMLScriptElement)[0].text.split(" ");
/** More than this many matches stay folded. */
const MOST_OPENED = 20;

/** @param {Element | null} element @param {string} text @returns {boolean} */
const says = (element, text) => (element?.textContent ?? "").toLowerCase().includes(text);

/** @returns {void} */
function filter() {
  const chosen = new FormData(filters);
  const text = String(chosen.get("text")).trim().toLowerCase();
  for (const story of stories) {
    const isNamed = says(story.querySelector(".name"), text);
    const steps = all(".steps li", HTMLElement, story);
    for (const step of steps) step.hidden = !isNamed && !says(step.children[2], text);
    const hasVerdict = ["", story.dataset.verdict].includes(String(chosen.get("verdict")));
    story.hidden = !hasVerdict || steps.every((step) => step.hidden);
  }
  const shown = stories.filter((story) => !story.hidden);
  if (text) for (const story of shown) story.open = shown.length <= MOST_OPENED;
  all("#shown", HTMLElement)[0].textContent =
    shown.length < stories.length ? `${shown.length} of ${stories.length} stories match.` : "";
}

/** @param {HTMLDetailsElement} story @returns {void} */
function fillFilm(story) {
  for (const image of all("img[data-frame]:not([src])", HTMLImageElement, story))
    image.src = frames[Number(image.dataset.frame)];
}

/** @type {Element | null} */
let enlarged = null;

/** @param {Element | null | undefined} picture @returns {void} */
function enlarge(picture) {
  if (!picture?.matches(".picture")) return;
  enlarged = picture;
  const [[small], [large]] = [picture, viewer].map((root) => all("img", HTMLImageElement, root));
  large.src = small.src;
  large.alt = all("span", HTMLElement, viewer)[0].textContent = picture.textContent || small.alt;
  if (!viewer.open) viewer.showModal();
}

/** @param {HTMLButtonElement} button @returns {Promise<void>} */
async function copy(button) {
  const [command] = all("code", HTMLElement, button.parentElement ?? document);
  getSelection()?.selectAllChildren(command);
  // Without a secure context there is no clipboard, and the selection must do.
  await navigator.clipboard?.writeText(command.textContent).then(() => (button.textContent = "Copied"));
}

filters.addEventListener("input", filter);
filters.addEventListener("submit", (event) => event.preventDefault());
for (const story of stories) story.addEventListener("toggle", () => fillFilm(story));
for (const story of stories.filter((story) => story.open)) fillFilm(story);
for (const button of all(".picture", HTMLButtonElement)) button.addEventListener("click", () => enlarge(button));
for (const button of all(".copy", HTMLButtonElement)) button.addEventListener("click", () => copy(button));
for (const time of all("time", HTMLTimeElement))
  time.textContent = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

viewer.addEventListener("click", (event) => event.target === viewer && viewer.close());
addEventListener("keydown", (event) => {
  if (viewer.open && event.key === "ArrowLeft") enlarge(enlarged?.previousElementSibling);
  if (viewer.open && event.key === "ArrowRight") enlarge(enlarged?.nextElementSibling);
  const [search] = all("[type=search]", HTMLInputElement);
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});

export {};
