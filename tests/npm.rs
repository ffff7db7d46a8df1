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

test("unused mock", async ({ yam }) => {
  await yam('Answer requests to "/never" with "nothing"');
});"#;

const STORY: &str = "story: Greet\ninputs: name: string\noutputs: greeting: string\nType {input.name} into the Name field\n\
    Click the Import button\nThe status should contain {input.name}\nRemember the text of the status as greeting";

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
    kill(server.id(), Signal::TERM);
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
             webServer: {{command: 'python3 -m http.server {port} --bind 127.0.0.1 -d site', port: {port}, stderr: 'ignore'}}, \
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
    fails(playwright("", "unused mock"), "/never");
    project.yam(&["bindings", "prune"]).exits(0).says("Every binding is in use");

    project.set_page(&PAGE.replace("Import", "Import now"));
    fails(playwright("", "bound"), "YAM_MODE=heal");
    let healed = playwright("heal", "bound");
    assert_eq!([&healed["status"], &healed["annotations"][0]["type"]], ["passed", "healed"], "{healed:#}");
    project.set_page(&PAGE.replace("Import", "Export"));
    fails(playwright("heal", "bound"), "Import");
    assert_eq!(processes_with(project.home()), []);
}
