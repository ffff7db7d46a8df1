//! A person at a visible browser: pointing at elements, and performing a flow for Yam to write down.

use std::fs::File;
use std::process::Child;

use crate::support::{Desktop, Done, Project, Site, eventually};

const BAR_BUTTON: u32 = 0x463a50;
const OUTLINE: u32 = 0xe81e8c;
const RED: u32 = 0xffc0c0;
const GREEN: u32 = 0xc0ffc0;
const BLUE: u32 = 0xc0c0ff;
const GOLD: u32 = 0xffe080;
const TEAL: u32 = 0x80f0f0;

fn on(site: &Site) -> (Project, Desktop) {
    let project = Project::new(&format!("//- yam.config.yaml\napp: {{baseUrl: '{}'}}", site.url));
    let desktop = Desktop::new(&project);
    (project.with_env("DISPLAY", &desktop.display), desktop)
}

fn start(project: &Project, arguments: &[&str]) -> Child {
    project.command(arguments).stderr(File::create(project.path("../said")).unwrap()).spawn().unwrap()
}

fn await_line(project: &Project, text: &str) {
    eventually(&format!("Yam has said {text}"), || project.read("../said").contains(text));
}

const ROWS: &str = "<style>button{border:0;padding:14px}</style><h1>Guests</h1>
    <p>Ann <button style=background:#ffc0c0 onclick=\"fetch('/saved/ann')\">Remove</button>
    <p>Bob <button style=background:#c0ffc0 onclick=\"fetch('/saved/bob')\">Remove</button>";

#[test]
fn a_person_points_at_each_element_and_can_correct_one() {
    let site = Site::of_pages(&[("/", ROWS)]);
    let (project, desktop) = on(&site);
    project.write("flows/a.flow", "scenario: A\nClick the way out\nThe error banner should be hidden\nClick the rest");
    let recording = start(&project, &["record", "--gateway", "human"]);
    desktop.await_patches(BAR_BUTTON, 1);
    let ann = desktop.await_patches(RED, 1)[0];
    desktop.hover_at(ann);
    desktop.await_patches(OUTLINE, 1);
    desktop.keep("pick");
    desktop.click_at(ann);
    desktop.click_at(desktop.await_patches(BAR_BUTTON, 2)[0]);
    await_line(&project, "not seen");
    desktop.await_patches(BAR_BUTTON, 1);
    desktop.input(&["mousemove", "600", "500", "key", "Escape"]);
    Done::of(recording).exits(5);
    assert_eq!(site.requests("GET /saved"), ["GET /saved/ann"]);
    assert!(project.read("bindings/way-out.yaml").contains("model: \"human\""));

    project.write("flows/a.flow", "scenario: A\nClick the way out");
    let recording = start(&project, &["record", "--gateway", "human", "--rebind"]);
    desktop.await_patches(BAR_BUTTON, 1);
    desktop.click(GREEN);
    Done::of(recording).exits(0);
    site.forget();
    project.yam(&["run"]).exits(0);
    assert_eq!(site.requests("GET /saved"), ["GET /saved/bob"]);
}

const SIGN_IN: &str =
    "<style>input,select,button{border:0;padding:14px;margin:8px;outline:0}label{display:block}</style>
    <h1>Sign in</h1><form action=/guests method=post>
    <label>Name <input style=background:#ffc0c0></label>
    <label>Room <select style=background:#80f0f0><option>Attic<option>Loft</select></label>
    <label style='background:#c0c0ff;width:300px;padding:8px'><input type=checkbox> Stay signed in</label>
    <label>Password <input type=password style=background:#c0ffc0></label><button>Go</button></form>";
const GUESTS: &str = "<style>button,h2{border:0;padding:14px}</style><h2 id=outcome style='background:#80f0f0;width:300px'>2 guests</h2>
    <table><tr><td>Ann<td><button>Remove</button><tr><td>Bob<td><button style=background:#ffe080
    onclick=\"if (confirm('Sure?')) { fetch('/saved/bob'); closest('tr').remove(); outcome.textContent = '1 guest' }\">Remove</button></table>";

#[test]
fn what_a_person_does_becomes_a_flow_that_replays() {
    let site = Site::of_pages(&[("/", SIGN_IN), ("/guests", GUESTS)]);
    let (project, desktop) = on(&site);
    let recording = start(&project, &["record", "--name", "Remove Bob", "--json"]);
    desktop.await_patches(BAR_BUTTON, 2);
    desktop.click(RED);
    desktop.input(&["mousemove", "900", "500", "type", "Mira \"M\" {x}\tL"]);
    await_line(&project, "Select");
    desktop.click(BLUE);
    await_line(&project, "Check");
    desktop.click(GREEN);
    desktop.input(&["mousemove", "900", "500", "type", "q7-hush-19\n"]);
    await_line(&project, "Press");
    let remove = desktop.await_patches(GOLD, 1)[0];
    desktop.await_patches(BAR_BUTTON, 2);
    desktop.click_at(remove);
    eventually("the question has been answered", || {
        desktop.input(&["mousemove", "700", "200", "sleep", "0.6"]);
        let is_answered = project.read("../said").contains("Accept");
        is_answered || {
            desktop.input(&["key", "Return"]);
            false
        }
    });
    desktop.click_at(desktop.await_patches(BAR_BUTTON, 2)[0]);
    desktop.await_patches(BAR_BUTTON, 1);
    desktop.click(TEAL);
    await_line(&project, "should say");
    let finish = desktop.await_patches(BAR_BUTTON, 2)[1];
    desktop.keep("capture");
    desktop.click_at(finish);
    let answer = Done::of(recording).exits(0).json();
    let expected = r#"story: Remove Bob
inputs: password: secret
  Go to "/"
  Type "Mira \"M\" \{x}" into the Name field
  Select "Loft" in the Room select
  Check the Stay signed in checkbox
  Type {input.password} into the Password field
  Press "Enter" in the Password field
  Click the Remove button in the row containing "Bob"
  Accept the dialog
  The outcome heading should say "1 guest"
  The URL should contain "/guests"

test: Remove Bob
"#;
    assert_eq!(project.read(answer["file"].as_str().unwrap()), expected);
    assert_eq!((site.requests("POST /guests").len(), site.requests("GET /saved").len()), (1, 1));
    project.yam(&["run", "--input", "password=q7-hush-19"]).exits(0);
    assert_eq!((site.requests("GET /saved").len(), project.files_containing("hush").len()), (2, 0));
}
