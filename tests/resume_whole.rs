//! A resumed run places the order that an unbroken run places, or it exits 12 and places none.

use axum::Router;
use axum::http::Method;
use axum::response::{Html, Redirect};
use axum::routing::{any, get, post};
use serde_json::Value;

use crate::support::{Done, Project, Site};

/// `wishes` is known only to the script, and no way of adding to it changes how the page looks.
const SHOP: &str = r#"<!doctype html><meta charset=utf-8>
<script>
  const wishes = [];
  const count = () => fetch('/count', {method: 'POST'});
  addEventListener('keydown', (event) => event.key === 'F2' && (wishes.push('key'), count()));
  onhashchange = () => wishes.push(location.hash.slice(1));
  onmessage = (event) => wishes.push(event.data);
</script>
<label>Note <input id=note></label>
<label>Draft <input oninput="navigator.sendBeacon('/draft')"></label>
<input type=hidden id=rush>
<button onclick="wishes.push('gift'); count()">Gift wrap</button>
<button onclick="rush.value = 'yes'; count()">Rush</button>
<button onclick="wishes.push('route'); history.pushState(null, '', '/?step=2')">Continue</button>
<button onmouseenter="wishes.includes('hover') || wishes.push('hover')">Sample</button>
<button onclick="window.open('/popup')">Terms</button>
<button draggable=true>Candle</button>
<button ondragover="event.preventDefault()" ondrop="wishes.push('candle'); count()">Basket</button>
<a href="/?fresh">Start over</a>
<form method=post action=/posted><button>Review</button></form>
<form method=post action=/redirected><button>Save</button></form>
<iframe title=Card srcdoc="<button onclick='parent.postMessage(`card`, `*`); parent.count()'>Use card</button>"></iframe>
<button onclick="fetch(`/order?${[wishes, note.value, rush.value, innerWidth, window.cart].join('&')}`, {method: 'POST'})">Order</button>"#;

/// Records the workflow `Buy`, and runs it once as `whole`. The site remembers only that run.
fn bought(steps: &str) -> (Site, Project) {
    let answer_to_form = async |method: Method| Html(format!("{SHOP}<script>cart = '{method}'</script>"));
    let routes = Router::new()
        .route("/", get(async || Html(SHOP)))
        .route("/posted", any(answer_to_form))
        .route("/redirected", post(async || Redirect::to("/?saved")))
        .fallback(async || Html("<title>Empty</title>"));
    let site = Site::new(routes);
    let project = Project::new(&format!("//- flows/a.flow\nstory: Buy\n{steps}"));
    project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}\nrun: {{screenshots: never}}", site.url));
    project.write(
        "steps/again.yaml",
        "template: Start again with a gift\nsentences: ['Go to \"/\"', Click the Gift wrap button]",
    );
    project.yam(&["record", "--story", "Buy"]).exits(0);
    site.forget();
    project.yam(&["workflow", "run", "Buy", "--run-id", "whole"]).exits(0);
    (site, project)
}

/// Resumes a copy of the run `whole`, as a crash after that many audit lines would have left it.
fn resume_after_crash(project: &Project, lines: usize) -> Done {
    let id = format!("crashed-{lines}");
    let audit: String = project.read("runs/whole/audit.jsonl").split_inclusive('\n').take(lines).collect();
    project.write(&format!("runs/{id}/audit.jsonl"), audit);
    for entry in std::fs::read_dir(project.path("runs/whole/checkpoints")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let saved = project.json(&format!("runs/whole/checkpoints/{name}"));
        if saved["auditSeq"].as_u64().is_none_or(|seq| seq as usize <= lines) {
            project.write(&format!("runs/{id}/checkpoints/{name}"), saved.to_string());
        }
    }
    project.yam(&["workflow", "run", "Buy", "--resume", &id])
}

fn is_sending(line: &Value, action: &str) -> bool {
    line["phase"] == "sending" && line["call"]["action"] == action
}

/// The run crashes after `before`, and is resumed for `after` and the order.
#[track_caller]
fn check(before: &str, after: &str, exit: i32) {
    let (site, project) = bought(&format!("Go to \"/\"\n{before}\n{after}\nClick the Order button"));
    let order = site.requests("POST /order");
    site.forget();
    let next_step = format!("Buy#{}", before.lines().count() + 2);
    let audit = project.json_lines("runs/whole/audit.jsonl");
    let done = resume_after_crash(&project, audit.iter().position(|line| line["stepId"] == next_step).unwrap());
    assert!(!done.stderr.contains("--from \""), "it advises a step:\n{}", done.stderr);
    done.exits(exit);
    assert_eq!(site.requests("POST"), if exit == 0 { order } else { Vec::new() });
}

#[test]
fn a_post_after_a_click_is_no_proof_that_it_was_saved() {
    check("Click the Gift wrap button", "", 12);
}

#[test]
fn a_new_address_is_no_proof_either() {
    check("Click the Continue button", "", 12);
}

#[test]
fn a_hidden_field_is_not_lost() {
    check("Click the Rush button", "", 12);
}

#[test]
fn a_key_is_not_lost() {
    check("Press \"F2\"", "", 12);
}

#[test]
fn a_drag_is_not_lost() {
    check("Drag the Candle button to the Basket button", "", 12);
}

#[test]
fn a_script_is_not_lost() {
    check("Run the script \"wishes.push('script'); count()\"", "", 12);
}

#[test]
fn work_in_a_frame_is_not_lost() {
    check(
        "Switch to the \"Card\" frame\nClick the Use card button\nSwitch back to the main page\nRun the script \"count()\"",
        "",
        12,
    );
}

#[test]
fn coming_back_from_another_tab_is_no_load() {
    let visit =
        "Click the Terms button\nSwitch to the new tab\nRun the script \"setTimeout(close, 200)\"\nWait 1 second";
    check(&format!("Click the Gift wrap button\n{visit}\nSwitch to the main tab"), "", 12);
}

#[test]
fn the_answer_to_a_form_cannot_be_opened_again() {
    check("Click the Review button", "", 12);
}

#[test]
fn a_click_after_a_load_within_one_step_is_not_lost() {
    check("Start again with a gift", "", 12);
}

#[test]
fn going_to_a_fragment_still_needs_the_page() {
    check("Click the Gift wrap button", "Go to \"/#pay\"", 12);
}

#[test]
fn a_field_that_saves_itself_is_not_filled_again() {
    check("Type \"x\" into the Draft field", "", 12);
}

#[test]
fn after_a_load_the_fields_the_pointer_and_the_window_are_put_back() {
    let before = "Resize the window to 900 by 700\nClick the Gift wrap button\nClick the Save button
        Type \"Ring twice\" into the Note field\nHover over the Sample button";
    check(before, "", 0);
}

#[test]
fn for_a_crash_at_any_audit_line_resume_repeats_nothing_and_leaves_out_nothing() {
    let mut choices = [
        "Click the Gift wrap button",
        "Click the Continue button",
        "Click the Review button",
        "Click the Save button",
        "Click the Start over link",
        "Type \"Ring twice\" into the Note field",
    ];
    fastrand::Rng::with_seed(13).shuffle(&mut choices);
    let visit = |steps: &[&str]| format!("Go to \"/\"\n{}\nClick the Order button\n", steps.join("\n"));
    let (site, project) = bought(&choices.chunks(2).map(visit).collect::<String>());
    let posts = site.requests("POST");
    let audit = project.json_lines("runs/whole/audit.jsonl");
    let buttons_that_post = ["gift-wrap-button", "review-button", "save-button", "order-button"];
    let sends_a_post =
        |line: &&Value| is_sending(line, "click") && buttons_that_post.iter().any(|id| line["call"]["ref"] == *id);
    assert_eq!(audit.iter().filter(sends_a_post).count(), posts.len());

    let mut exits = Vec::new();
    // The first two lines open the run and the story, and the first checkpoint follows them.
    for lines in 2..=audit.len() {
        site.forget();
        let done = resume_after_crash(&project, lines);
        let still_to_send = match done.code {
            0 => &posts[audit[..lines].iter().filter(sends_a_post).count()..],
            12 => &[],
            _ => panic!("after {lines} lines:\n{}", done.stderr),
        };
        assert_eq!(site.requests("POST"), still_to_send, "after {lines} lines of {choices:?}");
        exits.push(done.code);
    }
    assert!(exits.iter().filter(|exit| **exit == 0).count() >= 10 && exits.contains(&12), "{exits:?}");
}
