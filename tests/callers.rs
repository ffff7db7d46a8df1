//! One story as a test, a workflow and a tool.

use serde_json::{Value, json};

use crate::support::{Done, Project, repository};

const PAGE: &str = "<label>Name <input id=n></label><label>PIN <input type=password></label>
    <button onclick=\"localStorage.n=+(localStorage.n??0)+1; o.value=`${n.value} is guest ${localStorage.n}`\">Greet</button>
    <output id=o>Nobody</output>";
const STORIES: &str = "story: Greet a guest
    inputs: guest: string, pin: secret, nights: number = 2
    outputs: greeting: string
      Type {guest} into the Name field
      Type {pin} into the PIN field
      Click the Greet button
      Remember the text of the status as greeting
    story (idempotent): Look
    outputs: shown: string
      Remember the text of the status as shown
    story: Dawdle
    inputs: guest: string
      Type {guest} into the Name field
      Wait 60 seconds
      Click the Greet button";
const INPUTS: [&str; 4] = ["--input", "guest=Mira", "--input", "pin=q7-hush-19"];

fn desk() -> Project {
    let project = Project::on_page(PAGE, "");
    project.write("flows/a.flow", STORIES);
    project.yam(&[&["record", "--story", "Greet a guest"], &INPUTS[..]].concat()).exits(0);
    project
}

fn steps_of(project: &Project, run: &str) -> Vec<Value> {
    let results = project.json_lines(&format!("{run}/results.jsonl"));
    results
        .iter()
        .map(|result| json!([result["stepId"], result["status"], result["element"], result["captured"]]))
        .collect()
}

#[test]
fn one_story_gives_the_same_steps_and_outputs_three_ways() {
    let project = desk();
    let expected = json!({"greeting": "Mira is guest 1"});
    let test = project.yam(&[&["run", "--json", "--story", "Greet a guest"], &INPUTS[..]].concat()).exits(0).json();
    assert_eq!(test["outputs"]["Greet a guest.greeting"], expected["greeting"]);
    let steps = steps_of(&project, &project.last_run());
    assert_eq!(steps.len(), 4);

    assert_eq!(project.yam(&[&["workflow", "run", "Greet a guest"], &INPUTS[..]].concat()).exits(0).json(), expected);
    assert_eq!(steps_of(&project, &project.last_run()), steps);

    let script = "return [tools[0], await call('greet_a_guest', {guest: 'Mira', pin: 'q7-hush-19'})]";
    let answer = project.as_mcp_client(&["tool", "serve", "--expose", "Greet a guest"], script);
    assert_eq!(answer[0]["inputSchema"]["required"], json!(["guest", "pin"]));
    assert_eq!(answer[0]["inputSchema"]["properties"]["nights"], json!({"type": "number", "default": 2}));
    assert_eq!(answer[0]["annotations"]["idempotentHint"], false);
    let result: Value = serde_json::from_str(answer[1]["content"][0]["text"].as_str().unwrap()).unwrap();
    assert_eq!((&result["outputs"], &result["status"]), (&expected, &json!("passed")));
    let run = format!("runs/{}", result["runId"].as_str().unwrap());
    assert_eq!(steps_of(&project, &run), steps);
    let summary = project.json(&format!("{run}/summary.json"));
    assert_eq!(summary["invoker"], json!({"kind": "agent", "id": "test-client", "via": "mcp"}));
    assert_eq!((&summary["planHash"], &summary["bindingsHash"]), (&test["planHash"], &test["bindingsHash"]));
    assert_eq!(project.files_containing("q7-hush-19"), [""; 0]);
}

#[test]
fn calls_share_nothing_and_bad_ones_start_no_run() {
    let project = desk();
    let answer = project.as_mcp_client(
        &["tool", "serve", "--expose", "Greet a guest", "--input", "pin=1234"],
        "const inputs = [{guest: 'A'}, {guest: 'B'}, {guest: 'C'}, {}, {guest: 7}, {guest: 'D', pin: '1'}];
         const results = await Promise.all(inputs.map((input) => call('greet_a_guest', input)));
         return results.map(({isError, structuredContent: {outputs, failure}}) => isError ? failure.message.split(';')[0] : outputs.greeting)",
    );
    let refusals =
        ["the input `guest` is missing", "the input `guest` must be of type string", "there is no input named `pin`"];
    assert_eq!(answer, json!([["A is guest 1", "B is guest 1", "C is guest 1"], refusals].concat()));
    assert_eq!(std::fs::read_dir(project.path("runs")).unwrap().count(), 3);
}

#[test]
fn a_cancelled_call_stops_between_steps_and_is_audited() {
    let project = desk();
    let run = project.as_mcp_client(
        &["tool", "serve", "--expose", "Dawdle"],
        "const abort = new AbortController();
         call('dawdle', {guest: 'A'}, {signal: abort.signal}).catch(() => {});
         await until(() => fs.existsSync('runs') && fs.readdirSync('runs').length);
         const run = `runs/${fs.readdirSync('runs')[0]}`;
         await until(() => fs.existsSync(`${run}/checkpoints/Dawdle-1.json`));
         abort.abort();
         await until(() => fs.existsSync(`${run}/summary.json`));
         return run",
    );
    let run = run.as_str().unwrap();
    assert_eq!(
        steps_of(&project, run).iter().map(|step| &step[1]).collect::<Vec<_>>(),
        ["passed", "skipped", "skipped"]
    );
    assert_eq!(project.json_lines(&format!("{run}/audit.jsonl")).last().unwrap()["kind"], "stop");
}

#[test]
fn production_runs_only_idempotent_stories_unless_told() {
    let project = desk();
    project.write("yam.config.yaml", "environment: production\napp: {serve: site}");
    let greet = [&["workflow", "run", "Greet a guest"], &INPUTS[..]].concat();
    assert_eq!(project.yam(&greet).exits(10).says("--allow-side-effects").json(), json!({}));
    assert!(!project.path("runs").exists());
    project.yam(&[&greet[..], &["--allow-side-effects"]].concat()).exits(0);
    assert_eq!(project.yam(&["workflow", "run", "Look"]).exits(0).json(), json!({"shown": "Nobody"}));
    let listed =
        project.yam(&["tool", "serve", "--json", "--expose", "Look, Greet a guest"]).exits(0).says("not marked");
    assert_eq!(
        listed.json()["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]).collect::<Vec<_>>(),
        ["look"]
    );
    project.yam(&["tool", "serve", "--expose", "Greet a guest"]).exits(64).says("no story to serve");
}

#[test]
fn bad_inputs_are_refused_before_anything_starts() {
    let project = Project::new(&format!("//- flows/a.flow\n{STORIES}")).with_env("YAM_BROWSER", "/no/browser");
    for (arguments, message) in [
        (&["Greet a gest"][..], "Greet a guest"),
        (&["Greet a guest", "--input", "guest=A"], "needs the input `pin`"),
        (&["Greet a guest", "--input", "gest=A"], "`guest`"),
        (&[&["Greet a guest", "--input", "nights=two"], &INPUTS[..]].concat(), "must be a number"),
    ] {
        assert_eq!(project.yam(&[&["workflow", "run"], arguments].concat()).exits(64).says(message).json(), json!({}));
    }
    assert!(!project.path("runs").exists());
}

#[test]
fn the_cron_and_agent_examples_work() {
    let project = Project::empty();
    project.yam(&["init", "--example", "."]).exits(0);
    let project = project.recorded();
    let run =
        |program, arguments: &[&str]| Done::of(project.program(program).args(arguments).spawn().unwrap()).exits(0);
    let nightly = || run(repository("examples/cron/nightly.sh"), &[".", "Mira"]).json();
    let booked = nightly();
    assert!(booked["code"].as_str().unwrap().starts_with("HH-"));
    assert_eq!(nightly(), booked);
    assert_eq!(project.statuses(), [""; 0]);
    let agent = repository("examples/mcp-agent/agent.mjs");
    let answer = run("node".into(), &[agent.to_str().unwrap(), ".", "Ola"]).json();
    assert!(answer["outputs"]["code"].as_str().unwrap().starts_with("HH-"));
}

#[test]
fn a_space_that_only_looks_ordinary_does_not_hide_a_story() {
    let project = Project::new(
        "//- yam.config.yaml\nadapter: http\n//- flows/a.flow\nstory: Sign\u{a0}in\nWait 0 seconds\nscenario: A\nRun the \"Sign\u{a0}in\" story",
    );
    project.succeeds(&["run", "--story", "A", "--story", "Sign\u{a0}in"]);
    project.yam(&["workflow", "run", "Sign\u{a0}in"]).exits(0);
    project.yam(&["run", "--story", "Sign in\u{200b}"]).exits(64).says("Sign in<U+200B>");
    project.write("yam.config.yaml", "run: {signIn: \"Sign\u{a0}in\"}");
    project.yam(&["lint"]).says("no story named \"Sign<U+00A0>in\"");
}

#[test]
fn a_workflow_that_finishes_on_a_full_disk_still_gives_its_outputs() {
    let project = Project::new(
        r#"//- yam.config.yaml
adapter: http
//- flows/a.flow
story: Book
outputs: code: string
  Book and fill the disk
//- steps/book.yaml
template: Book and fill the disk
command: [sh, -c, 'cat /dev/zero > runs/filler; echo {\"code\": \"BK-7\"}']
"#,
    );
    let mut on_a_small_disk = project.program("unshare");
    let script = "mkdir runs && mount -t tmpfs -o size=256k none runs && exec yam workflow run Book";
    on_a_small_disk.args(["--map-root-user", "--mount", "sh", "-c", script]);
    let done = Done::of(on_a_small_disk.spawn().unwrap()).exits(0).says("Its record is incomplete");
    assert_eq!(done.json(), json!({"code": "BK-7"}));
}
