//! Hard pages, from `fixtures/pages`. Each is recorded and then replayed, and must end as its flow's first line says
//! with no wrong action reported by the page.

use axum::Router;
use tower_http::services::ServeDir;

use crate::support::{Project, Site, repository};

fn fault(site: &Site, browser: &str, name: &str) -> Option<String> {
    let folder = repository("fixtures/pages").join(name);
    let flow = std::fs::read_to_string(folder.join("case.flow")).unwrap();
    let failure = flow.lines().next().unwrap().strip_prefix("# expect: fail").map(str::trim);
    let project = Project::new("").with_env("YAM_BROWSER", browser);
    let timeout = if failure.is_some() { 2000 } else { 15_000 };
    project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}\nrun: {{stepTimeoutMs: {timeout}}}", site.url));
    project.write("flows/case.flow", &flow);
    for upload in std::fs::read_dir(&folder)
        .unwrap()
        .flatten()
        .filter(|file| file.path().extension().is_some_and(|end| end == "txt"))
    {
        project.write(&format!("{name}/{}", upload.file_name().display()), std::fs::read(upload.path()).unwrap());
    }
    [(&["record", "--all"][..], &[4, 5][..]), (&["run"], &[1])].into_iter().find_map(|(command, failure_codes)| {
        let done = project.yam(command);
        let wrong = site.requests(&format!("GET /wrong/{name}"));
        // What failed to record is not bound, so only the recording can give the reason.
        let is_as_expected = match failure {
            Some(reason) => failure_codes.contains(&done.code) && (command[0] == "run" || done.stderr.contains(reason)),
            None => done.code == 0,
        };
        (!wrong.is_empty() || !is_as_expected)
            .then(|| format!("{name}: {} exited {} {wrong:?}\n{}", command[0], done.code, done.stderr))
    })
}

/// `PAGES=hover cargo test pages` runs only those with that in their name.
fn check(browser: &str, half: usize) {
    let site = Site::new(Router::new().fallback_service(ServeDir::new(repository("fixtures/pages"))));
    let folders =
        std::fs::read_dir(repository("fixtures/pages")).unwrap().flatten().filter(|entry| entry.path().is_dir());
    let mut names: Vec<String> = folders.map(|folder| folder.file_name().into_string().unwrap()).collect();
    assert!(names.len() > 50);
    names.retain(|name| name.contains(&std::env::var("PAGES").unwrap_or_default()));
    names.sort();
    let faults: Vec<String> =
        names.iter().skip(half).step_by(2).filter_map(|name| fault(&site, browser, name)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn one_half_in_the_headless_shell() {
    check("chromium-headless-shell", 0);
}

#[test]
fn the_other_half_in_the_headless_shell() {
    check("chromium-headless-shell", 1);
}

#[test]
fn one_half_in_full_chromium() {
    check("chromium", 0);
}

#[test]
fn the_other_half_in_full_chromium() {
    check("chromium", 1);
}
