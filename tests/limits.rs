//! Past each limit there is a short refusal, under a cap on memory and on processor time.

use crate::support::{Done, Project};

#[track_caller]
fn refuses(path: &str, text: String, reason: &str) {
    let project = Project::new("");
    project.write(path, text);
    let mut capped = project.program("sh");
    capped.args(["-c", "ulimit -d 1500000 && ulimit -t 60 && exec yam lint"]);
    let done = Done::of(capped.spawn().unwrap()).exits(2).says(reason);
    assert!(done.stderr.len() < 100_000, "{}", done.stderr.len());
}

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn flows_have_limits() {
    let flow = |text: String, reason| refuses("flows/a.flow", format!("story: A\n{text}"), reason);
    flow("Go back\n".repeat(2_200_000), "larger than 16 MB");
    flow(format!("Click {}", "x ".repeat(1_000_000)), "at most 400 words and 64 KB");
    flow(format!("inputs: {}", each(100_000, |n| format!("a{n}: string,"))), "at most 1000 inputs");
    flow(each(2000, |n| format!("Run the \"S{n}\" story\nstory: S{n}\n")), "more than 64 deep");
    flow(
        each(30, |n| format!("Run the \"S{n}\" story\nRun the \"S{n}\" story\nstory: S{n}\n")),
        "more than 1000000 stories",
    );
    flow(each(2000, |n| format!("story: S{n}\nRun the \"Other {n}\" story\n")), "200 errors");
    flow(each(2000, |n| format!("Remember the URL as a{n}\nGo to {{b{n}}}\n")), "200 errors");
}

#[test]
fn yaml_has_limits() {
    refuses("data.yaml", format!("a: {}", "[".repeat(100_000)), "limit");
    let aliases = each(30, |n| format!("a{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(9)));
    refuses("data.yaml", format!("a0: &a0 [x]\n{aliases}"), "expand too far");
}
