//! A new user's first minutes, and what the commands do with a project that is not ready.

use serde_json::json;

use crate::support::{Project, free_port};

fn next_verb(project: &Project) -> String {
    project.yam(&["--json"]).exits(0).json()["next"]["verb"].as_str().unwrap().to_owned()
}

#[test]
fn the_example_leads_from_init_to_a_green_run() {
    let project = Project::empty();
    assert_eq!(next_verb(&project), "init");
    project.yam(&["run"]).exits(64).says("yam init");
    project.yam(&["init", "--example"]).exits(0);
    project.yam(&["init"]).exits(64).says("exists already");
    assert_eq!(next_verb(&project), "check");
    assert_eq!(project.yam(&["check", "--json"]).exits(0).json()["diagnostics"], json!([]));
    assert_eq!(next_verb(&project), "record");
    project.yam(&["run"]).exits(1).says("has not been recorded").says("yam record --all");

    let report = project.succeeds(&["record", "--all", "--json"]).json();
    assert_eq!((&report["complete"], &report["gateway"]["name"]), (&json!(true), &json!("local")));
    assert_eq!(report, project.json("record-report.json"));
    assert_eq!(project.succeeds(&["record", "--all", "--json"]).json()["written"], json!([]));
    assert_eq!(next_verb(&project), "run");

    let summary = project.succeeds(&["run", "--json", "--no-check"]).says("› Check the Breakfast checkbox").json();
    assert_eq!(summary, project.json(&format!("{}/summary.json", project.last_run())));
    assert_eq!(summary["totals"], json!({"passed": 37, "skipped": 1, "failed": 0, "healed": 0, "aborted": 0}));
    assert_eq!(summary["planHash"], project.json(".yam/plan.json")["hash"]);
}

#[test]
fn a_new_project_compiles_from_any_folder_inside_it() {
    let project = Project::empty();
    project.yam(&["init", "--url", "localhost:9", "--endpoint", "live=https://example.com@production"]).exits(0);
    project.yam(&["check", "flows"]).exits(0).says("1 story");
    let first = project.read(".yam/plan.json");
    project.yam(&["compile", "--stable"]).exits(0);
    assert_eq!(project.read(".yam/plan.json"), first);
    assert!(first.ends_with("}\n") && first.contains("\"generatedAt\": \"1970-01-01T00:00:00.000Z\""));
    project.yam(&["record", "--all", "--endpoint", "live"]).exits(10);
    project.yam(&["record", "--all", "--base-url", "https://example.com/app"]).exits(10);
    project.yam(&["run", "--endpoint", "liev"]).exits(64).says("did you mean `live`?");
}

#[test]
fn a_failure_says_what_was_there_instead() {
    let project = Project::on_page(
        "<h1>Basket</h1><p id=total>40 kr</p><img src=missing.png><script>console.error('no prices')</script>",
        "The total should say \"45 kr\"\nGo back",
    );
    project.write("yam.config.yaml", "app: {serve: site}\nrun: {expectTimeoutMs: 300}");
    let done = project.yam(&["record", "--all"]).exits(5);
    let report: Vec<&str> = done.stderr.lines().skip_while(|line| !line.starts_with("FAILED")).collect();
    let port = report.iter().find_map(|line| line.split("127.0.0.1:").nth(1)?.split('/').next()).unwrap();
    insta::assert_snapshot!(report.join("\n").replace(port, "PORT"));
    assert!(std::fs::read(project.path(".yam/record/screenshots/A-1.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn a_refusal_lists_phrases_that_work() {
    let html = "<ul><li>Ada <button>Remove</button><li>Robin <button>Remove</button></ul>";
    let project = Project::on_page(html, "Click the Remove button");
    let working = "the Remove button in the item containing \"Robin\"";
    project.yam(&["record", "--all"]).exits(4).says("could be any of 2 elements").says(working);
    project.write("flows/a.flow", format!("scenario: A\nClick {working}\nClick the Remoev button in the first item"));
    assert_eq!(project.yam(&["record", "--all", "--json"]).exits(4).says("closest").json()["totals"]["grounded"], 1);
}

#[test]
fn broken_files_leave_the_last_good_plan_and_bindings() {
    let project = Project::on_page("<button>Save</button>", "Click the Save button").recorded();
    let kept = || [".yam/plan.json", "bindings/save-button.yaml"].map(|path| project.read(path));
    let good = kept();
    for (path, broken, code) in [
        ("flows/a.flow", "scenario: A\nClik it", 2),
        ("data.yaml", "a: [", 2),
        ("yam.config.yaml", "ap: 1", 64),
        ("bindings/other.yaml", "id: [", 64),
    ] {
        let before = std::fs::read(project.path(path));
        project.write(path, broken);
        for command in [&["compile"][..], &["check"], &["lint"], &["run"], &["record", "--all"]] {
            project.yam(command).exits(code).says(path);
        }
        assert_eq!(next_verb(&project), "check");
        assert_eq!(kept(), good);
        match before {
            Ok(content) => project.write(path, content),
            Err(_) => std::fs::remove_file(project.path(path)).unwrap(),
        }
    }
    project.write("flows/a.flow", "scenario: A\nGo back");
    assert_eq!(project.yam(&["run", "--no-check", "--json"]).exits(2).json()["code"], "stale-plan");
}

#[test]
fn a_missing_browser_names_the_line_to_run() {
    let project = Project::on_page("", "Go to \"/\"").with_env("PATH", "/nowhere");
    assert_eq!(project.yam(&["run", "--json"]).exits(1).says("apt-get install chromium").json()["code"], "no-browser");
    project.with_env("YAM_BROWSER", "/bin/false").yam(&["run"]).exits(1).says("/bin/false did not start");
}

#[test]
fn an_application_that_is_not_running_is_named() {
    let url = format!("http://127.0.0.1:{}", free_port());
    let project = Project::new(&format!(
        "//- yam.config.yaml\napp: {{baseUrl: '{url}'}}\n//- flows/a.flow\nscenario: A\nScroll to the top"
    ));
    project.yam(&["run"]).exits(1).says(&format!("nothing answers at {url}")).says("start the application");
    assert_eq!(project.statuses(), ["flows/a.flow#session: failed infrastructure", "A#1: skipped"]);
    project.yam(&["record", "--all"]).exits(5);
}

#[test]
fn mistaken_options_are_refused_with_the_near_name() {
    let project = Project::new(
        "//- flows/a.flow\nscenario (tags=smoke): Book\ninputs: guest: string, nights: number = 1\nOpen {guest}",
    );
    project.yam(&["run", "--story", "Bok"]).exits(64).says("did you mean `Book`?");
    project.yam(&["run", "--tag", "smoek"]).exits(64).says("did you mean `smoke`?");
    project.yam(&["run", "--flow", "flows/b.flow"]).exits(64).says("flows/a.flow");
    project.yam(&["run", "--input", "gust=a"]).exits(64).says("did you mean `guest`?");
    project.yam(&["run"]).exits(64).says("needs the input `guest`");
    project.yam(&["run", "--input", "guest=a", "--input", "nights=two"]).exits(64).says("must be a number");
    project.yam(&["run", "--wokers", "2"]).exits(64).says("--workers");
    project.yam(&["migrate", "a", "b"]).exits(64);
    project.write("yam.config.yaml", "adapter: appium");
    project.yam(&["run", "--input", "guest=a"]).exits(64).says("cannot drive");
}
