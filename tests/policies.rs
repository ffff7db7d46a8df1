//! What runs, in which order, and what follows a failure.

use crate::support::Project;

fn run(flow: &str, arguments: &[&str], exit: i32) -> String {
    let flow = flow.replace("PASS", "{data.one} should be \"1\"").replace("FAIL", "{data.one} should be \"2\"");
    let project =
        Project::new(&format!("//- yam.config.yaml\nadapter: http\n//- data.yaml\none: 1\n//- flows/a.flow\n{flow}"));
    project.yam(&[&["run"], arguments].concat()).exits(exit);
    project.statuses().join(", ").replace(" assertion", "")
}

#[test]
fn each_policy_has_its_own_sequel_and_exit_code() {
    let with = |policy: &str, exit| {
        run(&format!("scenario (onFailure={policy}): A\nFAIL\nPASS\nscenario: B\nPASS\nstory: Undo\nPASS"), &[], exit)
    };
    assert_eq!(with("stop", 1), "A#1: failed, A#2: skipped, B#1: skipped");
    assert_eq!(with("continue", 1), "A#1: failed, A#2: skipped, B#1: passed");
    assert_eq!(with("compensate:Undo", 11), "A#1: failed, A#2: skipped, Undo#1: passed, B#1: skipped");
}

#[test]
fn compositions_nest_and_tags_and_guards_select() {
    let flow = "story (tags=x): A\nPASS\nstory: B\nUnless {data.one} is \"1\", run the \"A\" story
        compose: Inner\nA\nB\ncompose: Outer\nInner\nA\ntest: Outer";
    assert_eq!(run(flow, &[], 0), "A#1: passed, B#1: skipped, A#1: passed");
    assert_eq!(run(flow, &["--tag", "x"], 0), "A#1: passed, A#1: passed");
    assert_eq!(run(flow, &["--story", "Inner"], 0), "A#1: passed, B#1: skipped");
}
