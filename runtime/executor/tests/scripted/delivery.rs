//! An action is tried again only while nothing has been delivered.

use yam_formats::Exit;

use crate::harness::Compiled;
use yam_driver::fake::{App, Effect, Glitch};

#[tokio::test(start_paused = true)]
async fn the_last_reason_is_the_failure() {
    let app = App::showing(&["Pay"]).with_glitches(&[Glitch::Covered; 1000]);
    let ended = Compiled::steps("Click the Pay button").run(&app).await;
    ended.assert_failed_with("the Pay button is covered by a veil; no click was sent");
    assert_eq!(app.clicked(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn after_any_glitches_a_click_has_arrived_once() {
    let compiled = Compiled::steps("Click the Pay button");
    let all = [Glitch::Covered, Glitch::Covered, Glitch::Replaced, Glitch::Replaced, Glitch::Unreported, Glitch::Hangs];
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let glitches: Vec<Glitch> = (0..random.usize(..6)).map(|_| all[random.usize(..all.len())]).collect();
        let app = App::showing(&["Pay"]).with_glitches(&glitches);
        let ended = compiled.run(&app).await;
        let is_in_doubt = glitches.iter().any(|glitch| matches!(glitch, Glitch::Unreported | Glitch::Hangs));
        assert_eq!(app.clicked(), ["Pay"], "{glitches:?}");
        assert_eq!(ended.exit(), if is_in_doubt { Exit::FAILED } else { Exit::SUCCESS }, "{glitches:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_click_waits_for_the_view_that_the_click_before_it_asked_for() {
    let fetches_bob = Effect { request_ms: 900, views: vec![(900, &["Next", "Delete Bob"])] };
    let app = App::showing(&["Next", "Delete Ann"]).on_click("Next", fetches_bob);
    Compiled::steps("Click the Next button\nClick the last button").run(&app).await.assert_passed();
    assert_eq!(app.clicked(), ["Next", "Delete Bob"]);
}

#[tokio::test(start_paused = true)]
async fn a_request_that_never_ends_does_not_stop_the_next_click() {
    let app = App::showing(&["Follow", "Next"]).on_click("Follow", Effect { request_ms: 600_000, views: Vec::new() });
    Compiled::steps("Click the Follow button\nClick the Next button").run(&app).await.assert_passed();
    assert_eq!(app.clicked(), ["Follow", "Next"]);
}
