//! What follows a failure.

use yam_formats::Exit;

use crate::harness::Compiled;
use yam_driver::fake::App;

async fn with_policy(policy: &str) -> (Exit, Vec<&'static str>) {
    let flow = format!(
        "scenario (onFailure={policy}): A\nClick the Book button\nClick the Missing button\nClick the Pay button\n\
         scenario: B\nClick the Leave button\n\
         story: Undo\nClick the Cancel button"
    );
    let app = App::showing(&["Book", "Pay", "Cancel", "Leave"]);
    let ended = Compiled::new(&flow, &["A", "B"]).run(&app).await;
    (ended.exit(), app.clicked())
}

#[tokio::test(start_paused = true)]
async fn a_failure_ends_its_story_and_the_policy_decides_the_rest() {
    assert_eq!(with_policy("stop").await, (Exit::FAILED, vec!["Book"]));
    assert_eq!(with_policy("continue").await, (Exit::FAILED, vec!["Book", "Leave"]));
    assert_eq!(with_policy("compensate:Undo").await, (Exit::ABORTED, vec!["Book", "Cancel"]));
}
