//! A workflow that is cut short goes on without doing anything twice or by halves.

use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;

use crate::support::{Done, Project, Site, eventually, kill, processes_with};

const FORM: &str = "<script>document.cookie ||= `visitor=${Math.random()}`</script>
    <label>Guest <input id=g></label><label><input id=l type=checkbox>Late</label><label>Slot <input id=s></label>
    <button onclick='window.seat=`window`'>Window seat</button>
    <button onclick=\"localStorage.said = `Booked ${s.value}`; fetch(`/book?slot=${s.value}&guest=${g.value}&late=${l.checked}&seat=${window.seat}&${document.cookie}`,
      {method: 'POST'}).then(() => o.value = `Booked ${s.value}`)\">Book</button><output id=o></output>
    <script>o.value = localStorage.said ?? 'Open'</script>";

/// Recorded, and with its recording's requests forgotten.
fn booking(flow: &str, story: &str) -> (Site, Project) {
    let site = Site::of_pages(&[("/", FORM)]);
    let project = Project::new(&format!("//- flows/a.flow\n{flow}")).with_env("YAM_INPUT_GUEST", "Mira-Hush");
    project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}\nrun: {{screenshots: never}}", site.url));
    project.write("steps/gate.yaml", "template: Pass the gate\ncommand: [test, -e, open]");
    project.write("open", "");
    project.succeeds(&["record", "--story", story]);
    site.forget();
    (site, project)
}

#[test]
fn killed_at_random_moments_it_books_each_slot_once() {
    let calls: String =
        (1..=4).map(|slot| format!("Run the \"One\" story with slot=\"{slot}\", guest={{guest}}\n")).collect();
    let (site, project) = booking(
        &format!(
            "story: Four\ninputs: guest: secret\n{calls}
            story: One\ninputs: slot: string, guest: secret
              Go to \"/\"
              Type {{guest}} into the Guest field
              Type {{slot}} into the Slot field
              Click the Book button
              The status should say \"Booked {{slot}}\""
        ),
        "Four",
    );
    let mut random = fastrand::Rng::with_seed(4);
    let mut kills = 0;
    for round in 0..3 {
        let mut going_on: Vec<String> = Vec::new();
        let mut announced = 0;
        for attempt in 0.. {
            assert!(attempt < 100, "it makes no headway");
            let id = format!("r{round}-{attempt}");
            let audit = format!("runs/{id}/audit.jsonl");
            let lines = random.usize(2..14);
            let mut command = project.command(&["workflow", "run", "Four", "--run-id", &id]);
            let mut child = command.args(&going_on).spawn().unwrap();
            let has_enough =
                || std::fs::read_to_string(project.path(&audit)).is_ok_and(|text| text.lines().count() >= lines);
            eventually("the moment comes", || has_enough() || child.try_wait().unwrap().is_some());
            std::thread::sleep(Duration::from_millis(random.u64(0..25)));
            if child.try_wait().unwrap().is_none() {
                kill(child.id(), Signal::KILL);
            }
            let done = Done::of(child);
            eventually("the browser is gone", || processes_with(project.home()).is_empty());

            // After a refusal, do as a person would: look at what is booked, and go on with the first slot that is not.
            let from_next_slot = format!("--from=Four#{}", site.requests("POST").len() + 1);
            if let Some((_, rest)) = done.stderr.split_once("ended with ") {
                let in_flight = &rest[..5];
                going_on.push(if in_flight == "One#4" { from_next_slot } else { format!("--from={in_flight}") });
                continue;
            }
            let clicks = project
                .json_lines(&audit)
                .into_iter()
                .filter(|line| line["stepId"] == "One#4" && line["phase"] == "sending");
            announced += clicks.count();
            assert!(site.requests("POST").len() <= announced, "a booking has no audit line");
            going_on = vec![format!("--resume={id}")];
            match done.code {
                0 => break,
                -1 => kills += 1,
                // Killed between the click and its check, so the page that the check needs is lost.
                12 if done.stderr.contains("may not bring back what One#4 did") => going_on.push(from_next_slot),
                _ => panic!("{}", done.stderr),
            }
        }
        let booked: Vec<String> =
            site.requests("POST").iter().map(|request| request.split("&late").next().unwrap().to_owned()).collect();
        assert_eq!(booked, (1..=4).map(|slot| format!("POST /book?slot={slot}&guest=Mira-Hush")).collect::<Vec<_>>());
        site.forget();
    }
    assert!(kills >= 6, "{kills}");
    assert_eq!(project.files_containing("Mira-Hush"), [""; 0]);
}

/// Stops at the gate, which then opens.
fn halted(steps: &str) -> (Site, Project) {
    let (site, project) = booking(
        &format!(
            "story: Book\ninputs: guest: secret\noutputs: said: string\n{steps}\nRemember the text of the status as said"
        ),
        "Book",
    );
    std::fs::remove_file(project.path("open")).unwrap();
    project.yam(&["workflow", "run", "Book", "--run-id", "first"]).exits(1);
    project.write("open", "");
    (site, project)
}

fn resume(project: &Project, more: &[&str]) -> Done {
    project.yam(&[&["workflow", "run", "Book", "--resume", "runs/first"], more].concat())
}

#[test]
fn a_half_filled_form_is_filled_again_with_the_same_cookies() {
    let (site, project) = halted(
        "Click the Book button\nGo to \"/\"\nType {guest} into the Guest field\nCheck the Late checkbox
        Pass the gate\nClick the Book button",
    );
    resume(&project, &[]).exits(12).says("Book#5 sent but not finished");
    project.write("flows/a.flow", format!("# A new comment changes nothing.\n{}", project.read("flows/a.flow")));
    assert_eq!(resume(&project, &["--from", "Book#5"]).exits(0).json(), json!({"said": "Booked"}));
    assert_eq!(project.statuses(), ["Book#5: passed", "Book#6: passed", "Book#7: passed"]);
    let booked = site.requests("POST");
    assert_eq!(booked[1..], [booked[0].replace("guest=&late=false", "guest=Mira-Hush&late=true")]);
    resume(&project, &[]).exits(12).says("was resumed already");
    let mode = std::fs::metadata(project.path("runs/first/checkpoints/Book-3.json")).unwrap().permissions();
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&mode) & 0o777, 0o600);
}

/// Takes the checkpoints that a run wrote after the step out of its folder.
fn lose_checkpoints_after(project: &Project, run: &str, step_id: &str) {
    let paths = std::fs::read_dir(project.path(&format!("runs/{run}/checkpoints"))).unwrap();
    let paths = paths.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some());
    let all: Vec<(serde_json::Value, _)> =
        paths.map(|path| (serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap(), path)).collect();
    let own = all.iter().filter(|(checkpoint, _)| checkpoint["stepId"] == step_id);
    let last = own.map(|(checkpoint, _)| checkpoint["seq"].as_u64()).min().unwrap();
    for (_, path) in all.iter().filter(|(checkpoint, _)| checkpoint["seq"].as_u64() > last) {
        std::fs::remove_file(path).unwrap();
    }
}

#[test]
fn a_kill_while_the_form_is_filled_again_does_not_lead_back_to_what_was_sent() {
    let (site, project) = booking(
        "story: Book\nClick the Book button\nGo to \"/\"\nType \"7\" into the Slot field\nThe Slot field should have the value \"7\"",
        "Book",
    );
    project.yam(&["workflow", "run", "Book", "--run-id", "first"]).exits(0);
    lose_checkpoints_after(&project, "first", "Book#3");
    resume(&project, &["--run-id", "second"]).exits(0);
    lose_checkpoints_after(&project, "second", "Book#3");
    assert!(project.json_lines("runs/second/audit.jsonl").iter().any(|line| line["stepId"] == "Book#3"));
    project.yam(&["workflow", "run", "Book", "--resume", "second"]).exits(0);
    assert_eq!(site.requests("POST").len(), 1);
}

#[test]
fn a_step_is_not_taken_for_one_of_an_earlier_run_of_its_story() {
    let (site, project) = booking(
        "story: Book\nRun the \"One\" story with slot=\"1\"\nRun the \"One\" story with slot=\"2\"
        story: One\ninputs: slot: string\nGo to \"/\"\nType {slot} into the Slot field\nClick the Book button",
        "Book",
    );
    project.yam(&["workflow", "run", "Book", "--run-id", "first"]).exits(0);
    lose_checkpoints_after(&project, "first", "Book#1");
    site.forget();
    // Typing and clicking were both sent, so no one step can be advised.
    let refused = resume(&project, &[]).exits(12).says("from One#2 to One#3");
    assert!(!refused.stderr.contains("--from \""), "{}", refused.stderr);
    resume(&project, &["--from", "One#1"]).exits(12);
    resume(&project, &["--from", "Book#2"]).exits(0);
    assert!(matches!(&site.requests("POST")[..], [only] if only.contains("slot=2")));
}

#[test]
fn a_choice_that_only_the_page_knew_is_not_lost() {
    let (site, project) =
        halted("Type \"7\" into the Slot field\nClick the Window seat button\nPass the gate\nClick the Book button");
    resume(&project, &["--from", "Book#3"]).exits(12).says("what Book#2 did");
    assert_eq!(site.requests("POST"), [""; 0]);
    resume(&project, &["--from", "Book#1"]).exits(0);
    assert!(matches!(&site.requests("POST")[..], [only] if only.contains("slot=7") && only.contains("seat=window")));
}

#[test]
fn a_click_that_is_passed_over_is_missing_from_the_page() {
    let (site, project) = halted("Pass the gate\nClick the Window seat button\nClick the Book button");
    resume(&project, &["--from", "Book#3"]).exits(12).says("what Book#2 did");
    assert_eq!(site.requests("POST"), [""; 0]);
}

#[test]
fn a_checkpoint_of_the_first_release_is_not_believed_about_a_click() {
    let (site, project) =
        halted("Type \"7\" into the Slot field\nClick the Window seat button\nPass the gate\nClick the Book button");
    for path in [0, 1, 2].map(|step| format!("runs/first/checkpoints/Book-{step}.json")) {
        let mut checkpoint = project.json(&path);
        let unsaved = &mut checkpoint["session"]["unsaved"];
        *unsaved = json!({"fields": unsaved["fields"], "fills": unsaved["fills"], "obstacle": null, "since": null});
        project.write(&path, checkpoint.to_string());
    }
    resume(&project, &["--from", "Book#3"]).exits(12).says("did to it");
    resume(&project, &["--from", "Book#2"]).exits(0);
    assert!(matches!(&site.requests("POST")[..], [only] if only.contains("slot=7") && only.contains("seat=window")));
}

#[test]
fn fills_that_are_passed_over_still_reach_the_form() {
    let (site, project) = halted("Pass the gate\nType \"7\" into the Slot field\nClick the Book button");
    resume(&project, &["--from", "Book#3"]).exits(0);
    assert_eq!(site.requests("POST /book?slot=7").len(), 1);
}

#[test]
fn changed_steps_and_damaged_checkpoints_are_refused() {
    let (site, project) = halted("Type \"7\" into the Slot field\nPass the gate\nClick the Book button");
    let from = ["--from", "Book#2"];
    resume(&project, &["--from", "Book#9"]).exits(64).says("no step");
    resume(&project, &[&from[..], &["--base-url", "http://127.0.0.1:1"]].concat()).exits(12).says("was against");
    let flow = project.read("flows/a.flow");
    project.write("flows/a.flow", flow.replace("\"7\"", "\"8\""));
    resume(&project, &from).exits(12).says("have changed");
    project.write("flows/a.flow", flow);
    project.write("runs/first/checkpoints/Book-1.json", "{\"schemaV");
    resume(&project, &from).exits(12).says("Book-1.json is damaged");
    assert_eq!(site.requests("POST"), [""; 0]);
}

#[test]
fn a_side_effect_that_cannot_be_audited_is_not_sent() {
    let (site, project) = booking("story: Book\nClick the Book button", "Book");
    std::fs::create_dir_all(project.path("runs/full")).unwrap();
    std::os::unix::fs::symlink("/dev/full", project.path("runs/full/audit.jsonl")).unwrap();
    project.yam(&["workflow", "run", "Book", "--run-id", "full"]).exits(1).says("free some disk space");
    assert_eq!(site.requests("POST"), [""; 0]);
}

#[test]
fn a_checkpoint_does_not_keep_a_draft_of_a_half_typed_secret() {
    let html = "<label>Key <input oninput='if (value.length == 12) localStorage.draft = btoa(value)'></label>";
    let project = Project::on_page(html, "inputs: key: secret\nType {key} into the Key field");
    let project = project.with_env("YAM_INPUT_KEY", "Zq7-hush-4411-owl").recorded();
    project.yam(&["workflow", "run", "A", "--run-id", "typed"]).exits(0);
    assert!(project.read("runs/typed/checkpoints/A-1.json").contains("draft"));
    assert_eq!(project.files_containing("WnE3LWh1c2gtNDQx"), [""; 0]);
}
