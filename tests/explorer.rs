//! `yam explore --ui`, which Yam itself drives in a browser.

use std::io::{Read, Write};

use crate::support::{Project, Pty, Site};

const PAGE: &str = r#"<body style="margin:0"><button style="width:640px;height:360px" onclick="said.value = 'Hello, ' + guest.value; fetch('/greeted')">Greet</button>
    <label>Guest <input id=guest></label> <label>Code <input oninput="if (value == 493817) fetch('/verified')"></label> <output id=said></output>
    <p>&lt;img src=x onerror="document.title = 'ran'"&gt;</p>"#;

fn application() -> (Site, Project) {
    let site = Site::of_pages(&[("/", PAGE)]);
    let project = Project::new(&format!("//- yam.config.yaml\napp: {{baseUrl: '{}'}}", site.url));
    (site, project.with_env("YAM_IDLE_SECONDS", "60"))
}

/// With the address that it has printed.
fn explorer(project: &Project, options: &[&str]) -> (Pty, String) {
    let mut yam = Pty::start(project, &[&["explore", "--ui"], options].concat());
    let text = yam.shows("Ctrl-C ends it").text();
    let address = text.split_whitespace().find(|word| word.starts_with("http://127.0.0.1:")).unwrap().to_owned();
    (yam, address)
}

#[track_caller]
fn as_a_person(address: &str, steps: &str) {
    let person = Project::new("//- yam.config.yaml\nrun: {expectTimeoutMs: 30000, stepTimeoutMs: 30000}");
    person.set_steps(&format!("Go to \"{address}\"\n{steps}"));
    let done = person.yam(&["record", "--all"]);
    person.keep_pictures("explorer");
    done.exits(0);
}

fn status_of_a_call(address: &str, headers: &str) -> String {
    let host = address.split('/').nth(2).unwrap();
    let mut socket = std::net::TcpStream::connect(host).unwrap();
    let body = r#"{"want": "start"}"#;
    write!(
        socket,
        "POST /call HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
    let mut answer = String::new();
    socket.read_to_string(&mut answer).unwrap();
    answer[9..12].to_owned()
}

#[test]
fn a_person_points_acts_checks_and_proposes() {
    let (site, project) = application();
    let (mut yam, address) = explorer(&project, &["--name", "Greeting"]);
    let token = format!("Authorization: Bearer {}", address.split('#').nth(1).unwrap());
    for (headers, status) in [
        (format!("Host: localhost\r\n{token}"), "200"),
        ("Host: localhost".to_owned(), "401"),
        (format!("Host: shop.test\r\n{token}"), "403"),
        (format!("Host: localhost\r\nOrigin: {}\r\n{token}", site.url), "403"),
    ] {
        assert_eq!(status_of_a_call(&address, &headers), status, "{headers}");
    }
    as_a_person(
        &address,
        r#"The page should contain "<img src=x onerror="
        Click the "textbox Guest" button
        Type "Say who it is" into the Intent field
        Type "Mira" into the Text field
        Click the "Type" button
        The page should contain "Type \"Mira\" into the Guest field"
        Hover over the "The live page" image at 40, 40
        The page should contain "the Greet button"
        Click the "The live page" image at 40, 40
        The Intent field should be visible
        Take a screenshot named "choosing"
        Click the "Click" button
        The page should contain "status Hello, Mira"
        Click the "status Hello, Mira" button
        Click the "It says this" button
        The page should contain "should contain \"Hello, Mira\""
        The page title should be "Yam explorer"
        Click the Propose button
        The page should contain "yam proposal review""#,
    );
    let text = yam.shows("Next: yam proposal review").text();
    yam.exits(0);
    assert_eq!(site.requests("GET /greeted").len(), 1);
    let proposal = text.split_whitespace().find(|word| word.starts_with("proposals/")).unwrap();
    assert!(project.read(proposal).contains("story: Greeting\n  Go to \"/\"\n  // Say who it is\n  Type \"Mira\""));
    project.yam(&["proposal", "verify", proposal]).exits(0);
}

#[test]
fn a_person_takes_an_agents_session_for_a_second_factor_and_gives_it_back() {
    let (site, project) = application();
    project.yam(&["surface", "connect"]).exits(0);
    let (mut yam, address) = explorer(&project, &["--shared"]);
    as_a_person(
        &address,
        r#"The page should contain "Watching"
        The Address field should be disabled
        Click the "Take control" button
        Click the "textbox Code" button
        Check the "It is a secret" checkbox
        Type "493817" into the Text field
        Click the "Type" button
        The page should contain "Done.""#,
    );
    assert_eq!(site.requests("GET /verified").len(), 1);
    project.yam(&["surface", "act", "click", "e1"]).exits(1).says("the explorer holds this session");
    as_a_person(&address, "Click the \"Give control back\" button\nThe page should contain \"Watching\"");
    assert!(!project.yam(&["surface", "act", "click", "e1"]).exits(0).stdout.contains("493817"));
    yam.press("\x03").shows("nothing to propose").exits(0);
    project.yam(&["surface", "stop"]).exits(0);
    assert_eq!(project.files_containing("493817"), [""; 0]);
}
