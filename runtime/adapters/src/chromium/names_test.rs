//! Holds the page script's roles and names against Chromium's own accessibility tree.

use chromiumoxide::cdp::browser_protocol::accessibility::GetPartialAxTreeParams;
use chromiumoxide::cdp::browser_protocol::dom::BackendNodeId;
use serde_json::Value;
use yam_formats::collapsed;
use yam_formats::config::Config;
use yam_surface::Surface;

use super::{Chromium, Session, Settings};

#[tokio::test]
async fn roles_and_names_agree_with_the_browser() {
    let chromium = Chromium { settings: Settings::of(&Config::default(), false).into(), running: Default::default() };
    let running = chromium.connect().await.unwrap();
    let mut session = Session::open(running.browser.clone()).await.unwrap();
    let page = std::fs::canonicalize(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/names.html")).unwrap();
    session.navigate(url::Url::from_file_path(page).unwrap().as_str()).await.unwrap();
    let tree = session.tree(None).await.unwrap();

    let (mut compared, mut differences) = (0, Vec::new());
    for node in tree.nodes.iter().filter(|node| !node.attr("id").is_empty()) {
        let (frame, element) = session.described(node.handle.unwrap()).await.unwrap();
        let ask = GetPartialAxTreeParams::builder().backend_node_id(BackendNodeId::new(element.backend_node_id));
        let answer: Value =
            session.connection.ask_for(&frame.session, ask.fetch_relatives(false).build()).await.unwrap();
        let theirs = |key: &str| collapsed(answer["nodes"][0][key]["value"].as_str().unwrap_or_default());
        let role = match theirs("role").as_str() {
            "image" => "img".to_owned(),
            "none" => "generic".to_owned(),
            role => role.to_owned(),
        };
        compared += 1;
        if (
            node.role_or_generic(),
            if role.ends_with("cell") || role == "rowheader" { node.label() } else { &node.name },
        ) != (&role, &theirs("name"))
        {
            differences.push(format!(
                "#{}: ours {} {:?}, Chromium's {role} {:?}",
                node.attr("id"),
                node.role,
                node.name,
                theirs("name")
            ));
        }
    }
    assert!(compared > 70, "only {compared} elements were found");
    assert!(differences.is_empty(), "{differences:#?}");
}
