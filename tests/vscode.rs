//! The extension in real VS Code, which Yam itself drives in a browser.

use serde_json::json;

use crate::support::{Done, Project, free_port, repository, tool};

#[test]
fn stories_are_listed_and_run_in_the_testing_view_with_failures_on_their_lines() {
    let steps = "  Go to \"/\"\nscenario: Wrong title\n  Go to \"/\"\n  The page title should be \"Shop\"\n";
    let tested = Project::on_page("", steps);
    tested.write("yam.config.yaml", "app: {serve: site}\nrun: {expectTimeoutMs: 100}");

    let driver = Project::empty();
    let code = tool("target/tools/code-server/bin/code-server");
    let path = format!("{}:{}", code.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let home = driver.home().display().to_string();
    let driver = driver.with_env("HOME", &home).with_env("EXTENSIONS_GALLERY", "{}").with_env("PATH", &path);
    Done::of(driver.program(repository("scripts/extension")).arg("yam.vsix").spawn().unwrap()).exits(0);
    Done::of(driver.program(&code).args(["--install-extension", "yam.vsix"]).spawn().unwrap()).exits(0);
    let settings = json!({"yam.path": env!("CARGO_BIN_EXE_yam"), "workbench.startupEditor": "none", "chat.disableAIFeatures": true});
    driver.write("../.local/share/code-server/Machine/settings.json", settings.to_string());

    let address = format!("127.0.0.1:{}", free_port());
    let options =
        "--auth none --disable-telemetry --disable-update-check --disable-proxy --disable-workspace-trust --bind-addr";
    let start: Vec<&str> =
        [code.to_str().unwrap()].into_iter().chain(options.split(' ')).chain([address.as_str()]).collect();
    let app = json!({"start": start, "baseUrl": format!("http://{address}")});
    driver.write(
        "yam.config.yaml",
        json!({"app": app, "run": {"stepTimeoutMs": 40_000, "expectTimeoutMs": 40_000}}).to_string(),
    );
    let folder = tested.path("").canonicalize().unwrap();
    driver.set_steps(&format!(
        r#"Go to "/?folder={}"
        Wait until the Testing tab is visible within 90 seconds
        Click the Testing tab
        The page should contain "flows/a.flow"
        Press "Control+p"
        Type "a.flow"
        Wait until the "a.flow flows, file results" option is visible
        Press "Enter"
        The page should contain "scenario: Wrong title"
        Press "Control+;"
        Press "a"
        The page should contain "1/2"
        Run the script "const all = (it) => [...document.querySelectorAll(it)]; const top = (it) => it.getBoundingClientRect().top; for (;; await new Promise(requestAnimationFrame)) for (const message of all('.test-error-content-widget')) for (const line of all('.line-numbers')) if (Math.abs(top(line) - top(message)) < 8) return line.textContent + ' ' + message.textContent" and remember the result as shown
        {{shown}} should match "^5 the title is"
        Take a screenshot named "results""#,
        folder.display()
    ));
    let done = driver.yam(&["record", "--all"]);
    driver.keep_pictures("vscode");
    done.exits(0);
}
