//! Holds the page script's roles and names against Chromium's own accessibility tree.

use chromiumoxide::cdp::browser_protocol::accessibility::GetPartialAxTreeParams;
use chromiumoxide::cdp::browser_protocol::dom::BackendNodeId;
use serde_json::Value;
use yam_driver::Screen;
use yam_formats::collapsed;
use yam_formats::config::Config;
use yam_matching::describe::{lines, outline};

use crate::chromium::{Chromium, Settings, open_session};

/// Where Chromium departs from accname or web-platform-tests: an element's id, and its name by those.
const BY_THE_STANDARD: [(&str, &str); 2] = [("kbd", "Control"), ("embedded-number-text", "Wait four days")];

#[tokio::test]
async fn roles_and_names_agree_with_the_browser() {
    let chromium = Chromium { settings: Settings::of(&Config::default(), false).into(), running: Default::default() };
    let running = chromium.connect().await.unwrap();
    let mut session = open_session(running.browser.clone()).await.unwrap();
    let page = std::fs::canonicalize(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/names.html")).unwrap();
    session.navigate(url::Url::from_file_path(page).unwrap().as_str()).await.unwrap();
    let tree = session.tree(None).await.unwrap();

    let (mut compared, mut differences) = (0, Vec::new());
    for node in tree.nodes.iter().filter(|node| !node.attr("id").is_empty()) {
        let element = session.node_of(node.handle.unwrap()).await.unwrap();
        let ask = GetPartialAxTreeParams::builder().backend_node_id(BackendNodeId::new(element.id.as_i64().unwrap()));
        let answer: Value =
            running.browser.connection.ask_for(&element.channel, ask.fetch_relatives(false).build()).await.unwrap();
        let theirs = |key: &str| collapsed(answer["nodes"][0][key]["value"].as_str().unwrap_or_default());
        let role = match theirs("role").as_str() {
            "image" => "img".to_owned(),
            "none" | "Abbr" => "generic".to_owned(),
            role => role.to_owned(),
        };
        let standard = BY_THE_STANDARD.iter().find(|(id, _)| *id == node.attr("id"));
        let name = standard.map_or(theirs("name"), |(_, name)| (*name).to_owned());
        let is_cell = role.ends_with("cell") || role == "rowheader";
        let our_name = if is_cell { node.label() } else { &node.name };
        compared += 1;
        if node.role_or_generic() != role || our_name != name {
            differences.push(format!(
                "#{}: ours {} {our_name:?}, expected {role} {name:?}",
                node.attr("id"),
                node.role
            ));
        }
    }
    let row = tree.nodes.iter().position(|node| node.attr("id") == "labelled-row").unwrap();
    let shown = outline::items(&tree, 0..tree.nodes.len(), false).into_iter().find(|item| item.node == row).unwrap();
    assert_eq!(lines::words(&tree, shown).0, "Totals");
    assert!(compared > 70, "only {compared} elements were found");
    assert!(differences.is_empty(), "{differences:#?}");
}
