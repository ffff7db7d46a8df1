// The body of a client's script. It explores at random a page that logs its effects, and holds each draft to them.
/* global process, serve, connect, ask, assert */

const LOG = `<script>function log(effect) {
  const request = new XMLHttpRequest(); request.open("POST", "/log", false); request.send(effect);
}
addEventListener("change", ({target}) => target.type !== "text" && log(target.name + "=" + (target.type === "checkbox" ? target.checked : target.value)));
addEventListener("input", ({target}) => target.type === "text" && target.value.endsWith(".") && log(target.name + "=" + target.value));
</script>`;
const row = (name) =>
  `<tr><td>${name}<td><input type=checkbox name=${name}><td><button onclick="const yes = confirm('Remove?');
    log('remove ${name} ' + yes); if (yes) closest('tr').remove()">Remove</button>`;
const PAGES = {
  "/": `<table>${["Ann", "Anna", "Bob"].map(row).join("")}</table>
    <label>Note <input name=note></label><label>Size <select name=size><option>S<option>M<option>L</select></label>
    <button onclick="log('rename ' + confirm('Sure?') + ' ' + prompt('To?'))">Rename</button>
    <button onclick="alert('Hello'); log('greeted')">Greet</button>
    <span onclick="log('less')">−</span> <span onclick="log('more')">+</span>
    <iframe title=Left src=/frame?left></iframe><iframe title=Right src=/frame?right></iframe>`,
  "/frame": `<button onclick="log('pay ' + location.search + confirm('Pay?'))">Pay</button><label>Note <input name=inner></label>`,
};

async function exploreAndVerify(seeds, length) {
  let effects = [];
  await serve((path, body) => (path === "/log" ? (effects.push(body), "") : LOG + PAGES[path.split("?")[0]]));
  for (let seed of seeds) {
    const choose = (items) => items[((seed = (seed * 48271) % 2147483647) >> 8) % items.length];
    const page = await connect();
    for (let step = 0; step < length; step++) {
      const lines = (await page.must("snapshot", { interactiveOnly: true })).text.split("\n");
      const line = choose(lines.filter((line) => line.includes("[ref=") && !line.includes("iframe")));
      const [, role, ref] = /- (\w+).*\[ref=(\w+)]/.exec(line);
      const answer = () => ({
        action: "dialog",
        args: choose([{ action: "dismiss" }, { action: "accept", text: "x" }]),
      });
      const own = {
        textbox: { action: "type", args: { value: choose(["one.", 'say "{two}".', "Ann."]) } },
        combobox: { action: "selectOption", args: { value: choose(["S", "M", "L"]) } },
        checkbox: { action: "setChecked", args: { checked: choose([true, false]) } },
      }[role] ?? { action: "click" };
      const actions = [...Array.from({ length: choose([0, 0, 1, 2]) }, answer), { ...own, ref }];
      await page.must("act", { actions, intent: `step ${step}` });
    }
    await page.must("close");
    const explored = effects;
    effects = [];
    const { proposal, flow, review } = await ask("yam_propose", {});
    const verified = await ask("yam_verify", { proposal });
    assert(verified.ok && review.length === 0 && explored.length > length / 2, flow + JSON.stringify(verified));
    assert.deepEqual(effects, explored, flow);
    effects = [];
  }
}

await exploreAndVerify(JSON.parse(process.env.SEEDS ?? "[11, 222, 3333]"), 14);
