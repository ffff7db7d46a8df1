//! Each test records on one page, changes it, and heals. A click says in the title which element it reached.

use serde_json::{Value, json};

use crate::django::{admin_project, use_version, users};
use crate::support::{Done, Project, Site, eventually};

const MARKING: &str = "<script>onclick = (event) => (document.title += ' ' + (event.target.closest('[data-is]')?.dataset.is ?? 'wrong'))</script>";
const CONFIG: &str = "app: {serve: site}\nrun: {stepTimeoutMs: 1000}\nbindings: {ignoreAttributes: [data-is]}";

fn changed(before: &str, after: &str, steps: &str) -> Project {
    let project = Project::on_page(&format!("{before}{MARKING}"), steps);
    project.write("yam.config.yaml", CONFIG);
    let project = project.recorded();
    project.set_page(&format!("{after}{MARKING}"));
    project
}

fn outcomes(report: &Value) -> Vec<String> {
    let line = |result: &Value| format!("{} {}", result["id"].as_str().unwrap(), result["outcome"].as_str().unwrap());
    report["results"].as_array().unwrap().iter().map(line).collect()
}

const BEFORE: &str =
    "<h1>Note</h1><a href=#s data-is=save>Save</a> <a href=#p title=Print data-is=print>Print</a> <a href=#q>Quit</a>";
const AFTER: &str = "<h1>Note</h1><button>Quit</button> <button aria-label='Print note' data-is=print>⎙</button> <button data-is=save>Save changes</button>";
const STEPS: &str = "Click the Save link\nClick the Print link\nClick the Save link\nThe page title should be \"Start save print save\"";

#[test]
fn several_broken_steps_are_proposed_and_then_applied() {
    let project = changed(BEFORE, AFTER, STEPS);
    let stored = project.read("bindings/save-link.yaml");
    project.yam(&["run", "--heal"]).exits(6).says("the Save link is now the Save changes button");
    assert_eq!(project.statuses(), ["A#1: healed", "A#2: healed", "A#3: healed", "A#4: passed"]);
    project.yam(&["run"]).exits(1).says("yam heal");
    assert_eq!(project.yam(&["status", "--json"]).json()["next"]["verb"], "heal");

    let report = project.yam(&["heal", "--json"]).exits(0).json();
    assert_eq!(outcomes(&report), ["save-link repaired", "print-link repaired"]);
    assert!(report["results"][0]["score"].as_f64().unwrap() >= 0.72 && report["applied"] == false);
    assert!(
        report["diff"].as_str().unwrap().contains("+# the Save link on /: button \"Save changes\""),
        "{}",
        report["diff"]
    );
    assert_eq!(project.read("bindings/save-link.yaml"), stored);
    let picture = std::fs::read(project.path(report["results"][0]["picture"].as_str().unwrap())).unwrap();
    let mut picture = png::Decoder::new(std::io::Cursor::new(picture)).read_info().unwrap();
    let mut pixels = vec![0; picture.output_buffer_size().unwrap()];
    picture.next_frame(&mut pixels).unwrap();
    assert!(pixels.windows(3).filter(|pixel| *pixel == [0xe8, 0x1e, 0x8c]).count() > 300);

    project.yam(&["heal", "--apply"]).exits(0).says("2 repairs written");
    let entry = project.yam(&["bindings", "show", "save-link", "--json"]).json()["entries"][0].clone();
    assert_eq!((&entry["verified"], &entry["previous"][0]["candidates"][0]["name"]), (&json!(true), &json!("Save")));
    assert_eq!(project.yam(&["status", "--json"]).json()["next"]["verb"], "run");
    project.succeeds(&["run"]);
    project.yam(&["heal"]).exits(0).says("Nothing to repair");
}

#[test]
fn a_repair_keeps_serving_the_state_of_the_page_that_still_passed() {
    let page = "<button data-is=save></button><script>document.querySelector('button').append(location.search ? LABEL : 'Save')</script>";
    let project =
        changed(&page.replace("LABEL", "'Save'"), &page.replace("LABEL", "'Save changes'"), "Click the Save button");
    project.write("flows/b.flow", "scenario: B\nGo to \"/?new\"\nClick the Save button");
    project.yam(&["run"]).exits(1);
    project.yam(&["heal", "--apply"]).exits(0);
    project.succeeds(&["run"]);
}

#[test]
fn a_repair_is_not_written_unless_its_story_passes() {
    let project = changed(BEFORE, &AFTER.replace("data-is=save", "data-is=other"), STEPS);
    let stored = project.read("bindings/save-link.yaml");
    project.yam(&["run"]).exits(1);
    let report = project.yam(&["heal", "--apply", "--json"]).exits(7).json();
    assert_eq!(outcomes(&report), ["save-link unverified", "print-link unverified"]);
    assert_eq!((project.read("bindings/save-link.yaml"), &report["diff"]), (stored, &json!("")));
}

/// Each pair of pages has one step, which must be healed to the element marked `right`, or else click nothing.
#[test]
fn what_is_healed_and_what_is_refused() {
    let row = |name: &str, control: &str| format!("<tr><td>{name}<td>{control}");
    let rows = |rows: &[String]| format!("<table>{}</table>", rows.concat());
    let (link, button, right) =
        ("<a href=#>Remove</a>", "<button>Delete</button>", "<button data-is=right>Delete</button>");
    let guests = rows(&[row("Ann", link), row("Bob", link), row("Cy", link)]);
    let forms =
        |billing: &str| format!("{billing}<form><h2>Shipping</h2><button type=button>Save address</button></form>");
    let billing = "<form><h2>Billing</h2><a href=#>Save</a></form>";
    let in_row = "the Remove link in the row containing \"Bob\"";
    let cases = [
        (true, in_row, guests.clone(), rows(&[row("Cy", button), row("Bob", right), row("Ann", button)])),
        (false, in_row, guests.clone(), rows(&[row("Ann", button), row("Bobby", button)])),
        (false, "the Save link in the Billing form", billing.to_owned(), forms("")),
        (false, "the Save button", "<button>Save</button><button>Save draft</button>".into(), "<button>Save draft</button>".into()),
        (false, "the Import button", "<button id=go>Import</button>".into(), "<button id=go>Export</button>".into()),
        (false, "the Archive button", "<button data-testid=act>Archive</button>".into(), "<button data-testid=act>Share</button>".into()),
        (true, "the Sign in button", "<button data-testid=enter>Sign in</button>".into(), "<button data-testid=enter data-is=right>Log in</button>".into()),
        (false, "the Follow button", "<button id=f>Follow</button>".into(), "<button id=f>Unfollow</button>".into()),
        (false, "the Save button", "<button class=main>Save</button>".into(), "<button class=main>Save and delete all</button>".into()),
        (true, "the Delete link", "<a href=#>Delete</a>".into(), "<button><i class='fa fa-pen'></i>&nbsp;</button><button data-is=right><i class='fa fa-trash'></i>&nbsp;</button>".into()),
        (true, "the 保存する link", "<a href=#>保存する</a><a href=#>削除する</a>".into(), "<button>削除する</button><button data-is=right>変更を保存する</button>".into()),
        (false, "the 保存する link", "<a href=#>保存する</a>".into(), "<button>削除する</button>".into()),
        (true, "the Сохранить link", "<a href=#>Сохранить</a>".into(), "<button>Удалить</button><button data-is=right>Сохранить файл</button>".into()),
    ];
    // Several pages load at once, and the first in Japanese loads a font too. On a busy machine that takes over a second.
    let project = Project::new(&format!("//- yam.config.yaml\n{}", CONFIG.replace("1000", "5000")));
    let page = |case: usize, html: &str| {
        project.write(&format!("site/{case}.html"), format!("<meta charset=utf-8><title>Start</title>{html}{MARKING}"))
    };
    for (case, (_, phrase, before, _)) in cases.iter().enumerate() {
        page(case, before);
        let flow = format!(
            "scenario (onFailure=continue): A{case}\nGo to \"/{case}.html\"\nClick {phrase}\nscenario: B{case}\nRemember the page title as clicked"
        );
        project.write(&format!("flows/{case}.flow"), flow);
    }
    project.succeeds(&["record", "--all"]);
    cases.iter().enumerate().for_each(|(case, (.., after))| page(case, after));
    let done = project.yam(&["run", "--heal", "--workers", "5"]).exits(1);
    for (case, (is_healed, phrase, ..)) in cases.iter().enumerate() {
        let title = project.results().into_iter().find(|result| result["story"] == format!("B{case}")).unwrap();
        assert_eq!(
            title["captured"]["clicked"],
            if *is_healed { "Start right" } else { "Start" },
            "{case}: {phrase}\n{}",
            done.stderr
        );
    }
}

#[test]
fn a_healed_binding_still_follows_its_input() {
    let rows = |control: &str| {
        ["Ann", "Bob"].map(|name| format!("<tr><td>{name}<td><{control} data-is={name}>Remove")).concat()
    };
    let steps = "inputs: who: string = \"Ann\"\nClick the Remove link in the row containing \"{input.who}\"\nThe page title should be \"Start {input.who}\"";
    let project =
        changed(&format!("<table>{}</table>", rows("a href=#")), &format!("<table>{}</table>", rows("button")), steps);
    project.yam(&["run"]).exits(1);
    project.yam(&["heal", "--apply"]).exits(0);
    project.succeeds(&["run", "--input", "who=Bob"]);
    project.yam(&["run", "--heal", "--input", "who=Cy"]).exits(1).says("cannot find");
}

#[test]
fn healing_is_refused_in_production_on_a_changed_flow_and_on_a_damaged_store() {
    let project = changed(BEFORE, AFTER, STEPS);
    project.yam(&["heal"]).exits(64).says("there has been no run yet");
    project.yam(&["run"]).exits(1);
    project.write("yam.config.yaml", format!("{CONFIG}\nenvironment: production"));
    project.yam(&["heal"]).exits(10).says("--allow-side-effects");
    project.write("yam.config.yaml", CONFIG);
    let stored = project.read("bindings/save-link.yaml");
    project.write("bindings/save-link.yaml", stored.replace("candidates:", "candidate:"));
    project.yam(&["heal", "--apply"]).exits(64).says("did you mean `candidates`");
    project.yam(&["bindings", "list"]).exits(64).says("save-link.yaml");
    project.write("bindings/save-link.yaml", stored);
    project.write("flows/a.flow", "scenario: A\nClick the Print link");
    project.yam(&["heal"]).exits(64).says("the flow has changed since run");
}

#[test]
fn nothing_is_applied_over_a_binding_that_changed_meanwhile() {
    let site = Site::of_pages(&[]);
    let project = changed(BEFORE, AFTER, &format!("{STEPS}\nGo to \"{}/end\"\nWait 1 second", site.url));
    project.yam(&["run"]).exits(1);
    let stored = project.read("bindings/save-link.yaml");
    site.forget();
    let lock = std::fs::File::create(project.path(".yam/bindings.lock")).unwrap();
    lock.lock().unwrap();
    let healing = project.command(&["heal", "--apply"]).spawn().unwrap();
    eventually("the replay is at its end", || !site.requests("GET /end").is_empty());
    project.write(
        "bindings/print-link.yaml",
        project.read("bindings/print-link.yaml").replace("verified: true", "verified: false"),
    );
    drop(lock);
    Done::of(healing).exits(7).says("print-link.yaml was changed while healing ran");
    assert_eq!(project.read("bindings/save-link.yaml"), stored);
}

#[test]
fn an_agent_heals_but_cannot_ask_a_person() {
    let project = changed(BEFORE, AFTER, STEPS);
    let script = "const {runId} = await ask('yam_run', {});
        await assert.rejects(call('yam_heal', {runId: '../../..'}), {code: -32602});
        assert.equal((await ask('yam_record', {gateway: 'human'})).error.code, 'INVALID_ARGUMENT');
        const healed = await ask('yam_heal', {runId, apply: true});
        assert.deepEqual([healed.exitCode, healed.totals.repaired, healed.receipt.command], [0, 2, `yam heal --run ${runId} --apply`]);
        assert((await ask('yam_run', {})).ok);";
    project.as_mcp_client(&["mcp", "."], script);
}

#[test]
fn recorded_on_django_2_and_healed_on_django_5() {
    let project = admin_project("2.2");
    project.write("flows/upgrade.flow", include_str!("../fixtures/django/flows/upgrade.flow"));
    project.succeeds(&["record", "--all"]);
    use_version(&project, "5.2");
    project.write("yam.config.yaml", project.read("yam.config.yaml").replace("20000", "5000"));
    project.yam(&["run"]).exits(1);
    let report = project.yam(&["heal", "--apply", "--json"]).exits(0).json();
    assert_eq!(report["totals"], json!({"repaired": 6, "regrounded": 0, "unrepaired": 0}), "{:?}", outcomes(&report));
    assert_eq!(project.yam(&["bindings", "list"]).stdout.lines().count(), 19);
    project.succeeds(&["run"]);
    assert_eq!(users(&project)[1], json!({"username": "ann", "first_name": "Ann", "is_staff": true}));
    assert_eq!(project.files_containing("tr0ub4dor"), [""; 0]);
}
