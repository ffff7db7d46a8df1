//! The npm packages, packed and installed as a user would: the launcher, and the fixtures in a real Playwright Test.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use rustix::process::Signal;
use serde_json::Value;

use crate::support::{Done, Project, eventually, kill, processes_with, repository, tool};

const PAGE: &str = r#"<label>Name <input id=guest></label><button onclick="greet()">Import</button>
    <button onclick="said.textContent = confirm('Sure?')">Ask</button><a href="/index.html?again">Again</a>
    <p id=said role=status>Nobody</p><script>
    const greet = async () => (said.textContent = await (await fetch('/hello.txt')).text() + guest.value)</script>"#;

const SPEC: &str = r#"import { test, expect } from "yam/playwright";

test("turns", async ({ page, yam, bind }) => {
  await page.goto("/");
  const name = 'Mira" and {x} \\';
  await yam("Type {name} into the Name field", { name });
  await yam("Click the Import button");
  // The test's own input and dialogs are left alone, right after Yam's and on a page that has just come.
  page.once("dialog", (dialog) => dialog.accept());
  await expect(page.getByRole("status")).toHaveText(`Hello, ${name}`);
  await page.getByRole("button", { name: "Ask" }).click();
  await expect(page.getByRole("status")).toHaveText("true", { timeout: 2000 });
  await page.getByRole("link", { name: "Again" }).click();
  await page.getByLabel("Name").pressSequentially("Ola");
  await (await bind("desk.import", "the Import button")).click();
  await yam('The status should say "Hello, Ola"');
  await expect(await bind("desk.import")).toHaveText(/Import/);
  expect(await yam.story("Greet", { name: "Ada" })).toEqual({ greeting: "Hello, Ada" });
  await expect(yam("Clik the Import button")).rejects.toThrow(/Click/);
  await expect(yam('The status should say "Nobody" within 1 second')).rejects.toThrow(/Hello, Ada/);
});

test("bound", async ({ page, bind }) => {
  await page.goto("/");
  await (await bind("desk.import")).click();
});

test("shared", async ({ page, yam, bind }) => {
  await page.goto("/list.html");
  const deleted = () => page.evaluate(() => deleted.join());
  const bob = await bind("list.bob", 'the Delete button in the row containing "Bob"');
  await page.evaluate(() => draw(["Bob", "Ann", "Cy"]));
  await bob.click();
  expect(await deleted()).toBe("Bob");
  await page.evaluate(() => (document.querySelector("table").innerHTML += ""));
  await expect(expect(bob).toBeHidden({ timeout: 300 })).rejects.toThrow();
  await page.evaluate(() => draw(["Di", "Ann", "Cy"]));
  await expect(bob).toBeHidden();
  await expect(yam("Type {name} into the Name field", { name: undefined })).rejects.toThrow(/is undefined/);

  // The page has loaded before the mock is set.
  await yam('Answer requests to "/hello.txt" with "mocked"');
  expect(await page.evaluate(async () => (await fetch("/hello.txt")).text())).toBe("mocked");
  await page.getByLabel("Key").fill("Quokka-77431");
  await page.evaluate(() => console.error(key.value));
  await expect(yam("There should be no console errors")).rejects.toThrow(/logged .*redacted/);
  await page.evaluate(() => confirm("Sure?"));
  await expect(yam("The dialog should be absent")).rejects.toThrow(/own code/);
  await yam('Switch to the "Inner" frame');
  await expect(await bind("list.inner", "the Inner button")).toHaveText("Inner");
});

test("timed out", async ({ page, yam }) => {
  await page.goto("/");
  for (const name of ["ann", "bob"]) await yam('Afterwards, send a GET request to "/hello.txt?tidy-{name}"', { name });
  test.setTimeout(10_000);
  await yam('Wait until the page contains "never" within 600 seconds');
});

test("unused mock", async ({ yam }) => {
  await yam('Answer requests to "/never" with "nothing"');
});"#;

const LIST: &str = r#"<table><tr><td><td><button>Delete</button><tr><td><td><button>Delete</button><tr><td><td><button>Delete</button>
    </table><label>Key <input id=key type=password></label><iframe title=Inner srcdoc="<button>Inner</button>"></iframe><script>
    var deleted = [], draw = (names) => names.forEach((name, n) => (document.querySelectorAll('tr')[n].cells[0].textContent = name));
    onclick = ({target}) => deleted.push(target.closest('tr').cells[0].textContent); draw(['Ann', 'Bob', 'Cy'])</script>"#;

const STORY: &str = "story: Greet\ninputs: name: string\noutputs: greeting: string\nType {input.name} into the Name field\n\
    Click the Import button\nThe status should contain {input.name}\nRemember the text of the status as greeting\nRemember 1 as private";

fn installed() -> Project {
    let project = Project::new("//- package.json\n{}");
    let run = |program: &str, arguments: &[&str]| {
        Done::of(project.program(program).args(arguments).spawn().unwrap()).exits(0)
    };
    run("strip", &[env!("CARGO_BIN_EXE_yam"), "-o", "../yam"]);
    let packed = run("node", &[repository("scripts/pack.mjs").to_str().unwrap(), "../yam", "../npm"]).stdout;
    run("npm", &[vec!["install", "--offline", "--no-audit", "--cache", "../cache"], packed.lines().collect()].concat());
    std::os::unix::fs::symlink(tool("node_modules/@playwright"), project.path("node_modules/@playwright")).unwrap();
    project
}

#[test]
fn the_packages_install_and_serve_mcp_and_playwright() {
    let project = installed();
    let launcher = |name: &str| project.program(project.path("node_modules/.bin").join(name));
    Done::of(launcher("yam").arg("nonsense").spawn().unwrap()).exits(64);
    Done::of(launcher("yam").args(["init", "--agent"]).spawn().unwrap()).exits(0);
    assert!(project.read(".mcp.json").contains("yam-mcp"));
    let mut server = launcher("yam-mcp").stdin(Stdio::piped()).spawn().unwrap();
    writeln!(server.stdin.as_mut().unwrap(), r#"{{"jsonrpc":"2.0","id":1,"method":"ping"}}"#).unwrap();
    assert!(BufReader::new(server.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap().contains("\"id\":1"));
    let _input = server.stdin.take();
    kill(server.id(), Signal::KILL);
    server.wait().unwrap();
    eventually("the server has gone", || processes_with(project.home()).is_empty());
    use_the_fixtures(&project);
}

fn use_the_fixtures(project: &Project) {
    let port = crate::support::free_port();
    project.write("yam.config.yaml", "run: {stepTimeoutMs: 8000}");
    project.write("flows/greet.flow", STORY);
    project.write("site/hello.txt", "Hello, ");
    project.write("checks/a.spec.ts", SPEC);
    project.write(
        "playwright.config.ts",
        format!(
            "export default {{workers: 1, timeout: 90000, reporter: 'json', \
             webServer: {{command: 'python3 -m http.server {port} --bind 127.0.0.1 -d site 2>>requests.log', port: {port}, stderr: 'ignore'}}, \
             use: {{baseURL: 'http://127.0.0.1:{port}', launchOptions: {{executablePath: '/usr/bin/chromium-headless-shell'}}}}}}"
        ),
    );
    let playwright = |mode: &str, title: &str| -> Value {
        let mut command = project.program(tool("node_modules/.bin/playwright"));
        let report = Done::of(command.args(["test", "--grep", title]).env("YAM_MODE", mode).spawn().unwrap()).json();
        report["suites"][0]["specs"][0]["tests"][0]["results"][0].clone()
    };
    let fails = |result: Value, why: &str| assert!(result["error"]["message"].to_string().contains(why), "{result:#}");
    let passes = |result: Value| assert_eq!(result["status"], "passed", "{result:#}");

    project.set_page(PAGE);
    fails(playwright("", "turns"), "YAM_MODE=record");
    passes(playwright("record", "turns"));
    passes(playwright("", "turns"));
    project.write("site/list.html", LIST);
    passes(playwright("record", "shared"));
    assert_eq!(playwright("", "timed out")["status"], "timedOut");
    let tidied = ["tidy-ann", "tidy-bob"].map(|name| project.read("requests.log").matches(name).count());
    assert_eq!(tidied, [1, 1]);
    fails(playwright("", "unused mock"), "/never");
    project.yam(&["compile"]).exits(0);
    assert!(
        !project.json(".yam/plan.json")["stories"].to_string().contains("desk.import"),
        "a flow keeps its own binding"
    );
    project.yam(&["bindings", "prune"]).exits(0).says("Every binding is in use");

    project.set_page(&PAGE.replace("Import", "Import now"));
    fails(playwright("", "bound"), "YAM_MODE=heal");
    let binding = project.read("bindings/desk/import.yaml");
    let healed = playwright("heal", "bound");
    assert_eq!(project.read("bindings/desk/import.yaml"), binding);
    assert_eq!([&healed["status"], &healed["annotations"][0]["type"]], ["passed", "healed"], "{healed:#}");
    project.set_page(&PAGE.replace("Import", "Export"));
    fails(playwright("heal", "bound"), "Import");
    assert_eq!(processes_with(project.home()), []);
}
