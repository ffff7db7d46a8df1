//! Rust picks an element from the tree and says how to find it again, and the page script does the finding. They must
//! agree on which element that is.

use fastrand::Rng;
use yam_driver::{Act, Screen};
use yam_formats::config::Config;
use yam_matching::ground::{Grounding, Phrase, Use, ground};
use yam_matching::{bind, locate};

use crate::chromium::{Chromium, Settings, open_session};

const GUESTS: [&str; 6] = ["Ann", "Anna", "Ann Lee", "ann@example.com", "Émile", "O'Neil"];
const ACTIONS: [&str; 3] = ["Edit", "Edit copy", "Send"];
const STYLES: [&str; 6] = ["", "", "", "text-transform: uppercase", "display: none", "position: fixed; left: -900px"];

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// A table or a list of guests, who may repeat, mention each other or be hidden.
fn page(random: &mut Rng) -> String {
    let (list, row, cell) = if random.bool() { ("table", "tr", "td") } else { ("ul", "li", "span") };
    let mut html = format!("<{list}>");
    if list == "table" && random.bool() {
        html += "<tr><th>Guest</th><th>Note</th><th>Actions</th></tr>";
    }
    for _ in 0..random.usize(1..6) {
        let note = if random.bool() { format!("Comes with {}", pick(random, &GUESTS)) } else { "Alone".to_owned() };
        let (style, guest) = (pick(random, &STYLES), pick(random, &GUESTS));
        html += &format!("<{row} style='{style}'><{cell}>{guest}</{cell}> <{cell}>{note}</{cell}> <{cell}>");
        for action in ACTIONS {
            if random.bool() {
                html += &format!("<button>{action}</button> ");
            }
        }
        html += &format!("</{cell}></{row}>");
    }
    html + &format!("</{list}>")
}

fn phrase(random: &mut Rng, row: &str) -> String {
    let (action, guest, place) =
        (pick(random, &ACTIONS), pick(random, &GUESTS), pick(random, &["first", "second", "last"]));
    match random.u8(..5) {
        0 => format!("the {action} button"),
        1 => format!("the {place} {action} button"),
        2 => format!("the {action} button in the {place} {row}"),
        3 => format!("the {row} containing \"{guest}\""),
        _ => format!("the {action} button in the {row} containing \"{guest}\""),
    }
}

#[tokio::test]
async fn the_page_script_finds_the_element_that_rust_chose() {
    let chromium = Chromium { settings: Settings::of(&Config::default(), false).into(), running: Default::default() };
    let running = chromium.connect().await.unwrap();
    let mut session = open_session(running.browser.clone()).await.unwrap();
    let (mut compared, mut differences) = (0, Vec::new());
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let html = page(&mut random);
        let script = format!("document.body.innerHTML = {}", serde_json::json!(html));
        session.act(&Act::Evaluate(script, None)).await.unwrap();
        let tree = session.drawn_tree().await.unwrap();
        for _ in 0..12 {
            let written = phrase(&mut random, if html.starts_with("<table") { "row" } else { "item" });
            let phrase = Phrase::plain(&written);
            let Grounding::One(found) = ground(&tree, &phrase, Use::Point) else { continue };
            let proposed = bind::propose(&tree, &found, &phrase, &[]);
            let located = session.locate(&proposed).await.unwrap();
            for (candidate, live) in proposed.iter().zip(&located.matches) {
                let by_rule = locate::locate(&tree, candidate);
                if (by_rule.count, &by_rule.found) != (live.count, &live.found) {
                    differences
                        .push(format!("seed {seed}: {candidate:?} gives {live:?} and not {by_rule:?} in {html}"));
                }
            }
            let single = located.matches.iter().filter(|matches| matches.count == 1);
            let first = single.map(|matches| matches.found[0].handle).next();
            compared += usize::from(first.is_some());
            if first.is_some() && first != tree[found.node].handle {
                differences.push(format!("seed {seed}: {written} gives {first:?} in {html}"));
            }
        }
    }
    assert!(compared > 150, "only {compared} phrases were bound");
    assert!(differences.is_empty(), "{differences:#?}");
}
