//! What a check may conclude, and when.

use crate::harness::{Compiled, Ended};
use yam_driver::fake::{App, Effect};

async fn after_saving(effect: Effect, check: &str) -> Ended {
    let app = App::showing(&["Save"]).on_click("Save", effect);
    Compiled::steps(&format!("Click the Save button\n{check}")).run(&app).await
}

#[tokio::test(start_paused = true)]
async fn absence_waits_for_the_answer() {
    let fails_late = || Effect { request_ms: 8000, views: vec![(8000, &["Save", "Retry"])] };
    after_saving(fails_late(), "The Retry button should be absent").await.assert_failed_with("the Retry button is");
    after_saving(fails_late(), "There should be 1 button").await.assert_failed_with("has 2 buttons");
    after_saving(fails_late(), "The Undo button should be absent").await.assert_passed();
}

#[tokio::test(start_paused = true)]
async fn nothing_is_absent_while_a_request_is_open_but_something_can_be_present() {
    let slow = || Effect { request_ms: 20_000, views: Vec::new() };
    after_saving(slow(), "The Retry button should be absent").await.assert_failed_with("POST /save has not ended");
    after_saving(slow(), "The Retry button should be absent within 30 seconds").await.assert_passed();
    after_saving(slow(), "The Save button should be visible").await.assert_passed();
}

#[tokio::test(start_paused = true)]
async fn an_error_is_not_waited_out_unless_the_flow_says_so() {
    let toast = || Effect { request_ms: 100, views: vec![(100, &["Save", "Failed"]), (2000, &["Save"])] };
    after_saving(toast(), "The page should not contain \"Failed\"").await.assert_failed_with("Save Failed");
    after_saving(toast(), "The page should not contain \"Failed\" within 5 seconds").await.assert_passed();
}

#[tokio::test(start_paused = true)]
async fn text_that_shows_only_until_the_answer_comes_is_no_error() {
    let busy = Effect { request_ms: 3000, views: vec![(0, &["Saving"]), (3000, &["Save"])] };
    after_saving(busy, "The page should not contain \"Saving\"").await.assert_passed();
}

#[tokio::test(start_paused = true)]
async fn twins_are_not_absent_and_let_no_guard_pass() {
    let app = App::showing(&["Locked", "Locked", "Delete"]);
    for step in ["The Locked button should be absent", "Unless the Locked button is visible, click the Delete button"] {
        Compiled::steps(step).run(&app).await.assert_failed_with("could be any of 2");
    }
    assert_eq!(app.clicked(), [""; 0]);
}
