//! A resumed run repeats nothing and leaves nothing out.

use yam_formats::Exit;

use crate::harness::Compiled;
use yam_driver::fake::{App, Glitch};

#[tokio::test(start_paused = true)]
async fn it_goes_on_inside_the_story_that_failed_without_asking_its_guard_again() {
    let flow = "scenario: A\nOnly if the Book button is visible, run the \"Order\" story\nClick the Leave button\n\
        story: Order\nClick the Book button\nClick the Pay button";
    let compiled = Compiled::new(flow, &["A"]);
    let app = App::showing(&["Book"]);
    let first = compiled.run(&app).await;
    first.assert_failed_with("the Pay button");
    app.show(&["Pay", "Leave"]);
    compiled.resume(&app, &first, None).await.unwrap().assert_passed();
    assert_eq!(app.clicked(), ["Book", "Pay", "Leave"]);
}

#[tokio::test(start_paused = true)]
async fn a_click_that_was_never_delivered_is_made_again() {
    let compiled = Compiled::steps("Click the Pay button");
    let covered = App::showing(&["Pay"]).with_glitches(&[Glitch::Covered; 1000]);
    let first = compiled.run(&covered).await;
    let clear = App::showing(&["Pay"]);
    compiled.resume(&clear, &first, None).await.unwrap().assert_passed();
    assert_eq!([covered.clicked(), clear.clicked()].concat(), ["Pay"]);
}

#[tokio::test(start_paused = true)]
async fn a_click_that_may_have_arrived_needs_a_person_to_say_where_to_go_on() {
    for glitch in [Glitch::Unreported, Glitch::Hangs] {
        let compiled = Compiled::steps("Click the Pay button\nClick the Leave button");
        let app = App::showing(&["Pay", "Leave"]).with_glitches(&[glitch]);
        let first = compiled.run(&app).await;
        assert_eq!(compiled.resume(&app, &first, None).await.err().unwrap().exit, Exit::CANNOT_RESUME);
        compiled.resume(&app, &first, Some("A#2")).await.unwrap().assert_passed();
        assert_eq!(app.clicked(), ["Pay", "Leave"]);
    }
}
