//! Several signed-in people in one story.

use rustix::process::Signal;

use crate::cleanup::interrupted;
use crate::support::{Project, Site};

const SIGN_IN: &str = "<label>Name <input id=who></label><label>Password <input id=word type=password></label>\
    <button onclick=\"if (word.value.endsWith(who.value)) { document.cookie = 'who=' + who.value; \
    localStorage.who = who.value; location = '/?signed-in=' + who.value }\">Sign in</button>";
const HOME: &str = "<h1></h1><label>Draft <input></label><button onclick=\"fetch('/do/' + localStorage.who, {method: 'POST'})\">Send</button>\
    <script>document.querySelector('h1').append(`Hello ${document.cookie.slice(4) || 'nobody'}`)</script>";

/// Ann is the main user. Bob and Carol are configured, and Carol's password is wrong.
pub(crate) fn team(settings: &str) -> (Project, Site) {
    let site = Site::of_pages(&[("/in", SIGN_IN), ("/", HOME)]);
    let project = Project::new(
        "//- flows/in.flow\nstory: Sign in\ninputs: name: string = \"ann\", word: secret\nGo to \"/in\"\n\
         Type {name} into the Name field\nType {word} into the Password field\nClick the Sign in button\n\
         The URL should contain \"signed-in\"",
    );
    project.write(
        "yam.config.yaml",
        format!(
            "app: {{baseUrl: '{}'}}\nrun: {{signIn: Sign in, expectTimeoutMs: 1500, {settings}}}\nusers:\n  \
             bob: {{signIn: Sign in, inputs: {{name: bob, word: '${{BOBS_WORD}}'}}}}\n  \
             carol: {{signIn: Sign in, inputs: {{name: carol, word: guess}}}}",
            site.url
        ),
    );
    (project.with_env("YAM_INPUT_WORD", "harbour-ann").with_env("BOBS_WORD", "harbour-bob"), site)
}

pub(crate) const THREE_PEOPLE: &str = "Type \"Ann's\" into the Draft field\nSwitch to the user \"bob\"\n\
    The page should contain \"Hello bob\"\nThe Draft field should be empty\nAfterwards, click the Send button\n\
    As \"guest\", the page should contain \"Hello nobody\"\nThe page should contain \"Hello bob\"\n\
    Switch back to the main user\nThe Draft field should have the value \"Ann's\"\nClick the Send button";

#[test]
fn each_has_a_session_of_their_own_and_signs_in_once() {
    let (project, site) = team("");
    project.write(
        "flows/b.flow",
        "scenario: B\nSwitch to the user \"bob\"\nscenario: C\nThe page should contain \"Hello ann\"",
    );
    project.passes(THREE_PEOPLE);
    site.forget();
    project.yam(&["run"]).exits(0);
    assert_eq!(site.requests("GET /?signed-in"), ["GET /?signed-in=ann", "GET /?signed-in=bob"]);
    assert_eq!(site.requests("POST /do"), ["POST /do/ann", "POST /do/bob"]);
    assert_eq!(project.files_containing("harbour-bob"), [""; 0]);
    let audit = project.json_lines(&format!("{}/audit.jsonl", project.last_run()));
    assert!(audit.iter().any(|line| line["stepId"] == "A#5" && line["user"] == "bob"));
}

#[test]
fn one_who_cannot_sign_in_fails_only_the_flows_that_need_them() {
    let (project, _site) = team("");
    project.write("flows/b.flow", "scenario: B\nAs \"bob\", the page should contain \"Hello bob\"");
    project.passes("As \"bbo\", the page should contain \"Hello nobody\"");
    project.yam(&["compile"]).exits(0).says("W_UNKNOWN_USER").says("did you mean `bob`?");
    project.set_steps("As \"carol\", the page should contain \"Hello\"");
    project.yam(&["run"]).exits(1).says("\"carol\" could not sign in");
    assert!(project.statuses().contains(&"B#1: passed".to_owned()));
    project.fails("As \"bob\", the page should contain \"Hello ann\"", "Hello bob");
}

#[test]
fn a_resumed_run_has_everyone_back() {
    let (project, site) = team("checkpoints: true");
    project.passes(
        "Type \"Ann's\" into the Draft field\nAs \"bob\", run the \"Write\" story\n\
         The Draft field should have the value \"Ann's\"\nClick the Send button\n\
         story: Write\nType \"Bob's\" into the Draft field\nGET /waiting\nWait 1 second\n\
         The Draft field should have the value \"Bob's\"\nClick the Send button",
    );
    site.forget();
    interrupted(&project, &site, "GET /waiting", Signal::KILL);
    project.yam(&["run", "--resume", "first"]).exits(0);
    assert_eq!(site.requests("POST /do"), ["POST /do/bob", "POST /do/ann"]);
    assert_eq!(site.requests("GET /?signed-in=bob").len(), 1);
}
