//! A flow that starts in a wiped context finds nothing of the flow before.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::any;

use crate::support::{Project, Site};

const PAGE: &str = r#"<script src=/app.js></script><style>button:hover { color: red }</style><button>Rest here</button><p></p>
<script>
  const text = async (path) => (await fetch(path)).text();
  async function dirty() {
    document.cookie = "left=1";
    localStorage.left = sessionStorage.left = window.name = "left";
    history.pushState("left", "", "?left");
    await new Promise((done) => (indexedDB.open("left").onsuccess = done));
    await caches.open("left");
    await (await navigator.storage.getDirectory()).getFileHandle("left", { create: true });
    await navigator.storageBuckets.open("left");
    navigator.locks.request("left", () => new Promise(() => {}));
    onpagehide = () => { localStorage.late = sessionStorage.late = "left"; navigator.sendBeacon("/late-cookie") };
    const busy = URL.createObjectURL(new Blob(["setInterval(() => indexedDB.open('worker' + Math.random()), 5)"]));
    new Worker(busy), new SharedWorker(busy);
    await text("/cookie");
  }
  const framed = () => new Promise((done) => {
    onmessage = ({ data }) => done(data);
    const src = location.origin.replace("127.0.0.1", "localhost") + "/framed";
    document.body.append(Object.assign(document.createElement("iframe"), { src }));
  });
  async function look() {
    const names = async (entries) => (await Array.fromAsync(entries)).length;
    return JSON.stringify({
      cookies: await text("/cookies"), local: localStorage.length, session: sessionStorage.length, name,
      history: [history.length, history.state], opener: opener, referrer: document.referrer,
      databases: await indexedDB.databases(), caches: await caches.keys(), buckets: await navigator.storageBuckets.keys(),
      files: await names((await navigator.storage.getDirectory()).keys()), locks: (await navigator.locks.query()).held,
      workers: (await navigator.serviceWorker.getRegistrations()).length, guarded: await text("/guarded"),
      permission: (await navigator.permissions.query({ name: "geolocation" })).state, mocked: await text("/plain"),
      device: [innerWidth, devicePixelRatio, navigator.maxTouchPoints, navigator.userAgent, navigator.language, navigator.onLine],
      format: Intl.DateTimeFormat().resolvedOptions(), year: new Date().getFullYear(),
      dark: matchMedia("(prefers-color-scheme: dark)").matches, hovered: document.querySelector("button").matches(":hover"),
    });
  }
</script>"#;

const FRAMED: &str = "<script>parent.postMessage([localStorage.length, sessionStorage.length], '*'); localStorage.a = sessionStorage.a = 1</script>";

fn site() -> Site {
    static SERVED: AtomicUsize = AtomicUsize::new(0);
    let kept = |control: &'static str| {
        any(async move || ([("cache-control", control)], format!("{}", SERVED.fetch_add(1, Ordering::Relaxed))))
    };
    let late_cookie = async || {
        tokio::time::sleep(Duration::from_millis(300)).await;
        [("set-cookie", "late=1")]
    };
    let guarded = async |headers: HeaderMap| match headers.contains_key("authorization") {
        true => (StatusCode::OK, [("cache-control", "no-store")], "let in"),
        false => (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=x")], "kept out"),
    };
    let routes = Router::new()
        .route("/app.js", kept("max-age=600"))
        .route("/api", kept("max-age=600"))
        .route("/mine.js", kept("private, max-age=600"))
        .route("/moved", any(async || (StatusCode::MOVED_PERMANENTLY, [("location", "/plain")])))
        .route("/worker.js", any(async || ([("content-type", "text/javascript")], "")))
        .route("/cookie", any(async || [("set-cookie", "hidden=1; HttpOnly")]))
        .route("/late-cookie", any(late_cookie))
        .route("/cookies", any(async |headers: HeaderMap| format!("{:?}", headers.get("cookie"))))
        .route("/guarded", any(guarded));
    Site::with_pages(routes, &[("/", PAGE), ("/framed", FRAMED)])
}

fn script(source: &str) -> String {
    format!("Run the script \"{}\"\n", source.replace('{', "\\{"))
}

/// Runs each of the flows between two that look at two origins, and gives what those saw.
fn seen_around(site: &Site, flows: &[String]) -> Vec<String> {
    let project = Project::empty();
    project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}\nrun: {{workers: 1}}", site.url));
    let look = |name: &str| format!("Run the script \"return look()\" and remember the result as {name}\n");
    let other = site.url.replace("127.0.0.1", "localhost");
    let looking = format!("Go to \"/\"\nWait 0.4 seconds\n{}Go to \"{other}\"\n{}", look("here"), look("there"));
    let steps = flows.iter().flat_map(|flow| [flow, &looking]);
    for (place, steps) in [&looking].into_iter().chain(steps).enumerate() {
        project.write(&format!("flows/{place:02}.flow"), format!("scenario: Flow {place}\n{steps}"));
    }
    project.write("targets.yaml", "rest: {phrases: [the Rest here button], css: button}");
    project.yam(&["run"]).exits(0);
    let captured = project.results().into_iter().filter_map(|result| result.get("captured").cloned());
    captured.collect::<Vec<_>>().chunks(2).map(|both| format!("{} {}", both[0], both[1])).collect()
}

#[test]
fn a_wiped_context_is_as_good_as_new() {
    // On a busy machine a wipe may take too long, and Yam then takes a new context.
    assert!((0..5).any(|_| dirties_and_looks_in_one_context()), "the flows never shared a context");
}

fn dirties_and_looks_in_one_context() -> bool {
    let site = site();
    let other = site.url.replace("127.0.0.1", "localhost");
    let flow = [
        "Emulate the device \"Pixel 7\"\nSet the language to \"de-DE\"\nSet the time zone to \"Asia/Tokyo\"\n",
        "Use dark mode\nSet the location to 59.91, 10.75\nSet the clock to \"2041-03-09T10:00:00Z\"\n",
        &format!("Go to \"{other}\"\n{}Go to \"/\"\n{}", script("await dirty()"), script("await dirty()")),
        "Answer requests to \"/plain\" with \"mocked\"\n",
        &script("await text('/plain')"),
        "Hover over the Rest here button\nGo offline\n",
    ];
    let seen = seen_around(&site, &[flow.concat()]);
    assert_eq!(seen[1], seen[0]);
    assert!(seen[0].contains("kept out"), "{}", seen[0]);
    // Each of the two origins has the script.
    site.requests("GET /app.js").len() == 2
}

#[test]
fn what_cannot_be_wiped_gets_a_new_context() {
    let site = site();
    let scripts = [
        "const asked = new XMLHttpRequest(); asked.open('GET', '/guarded', false, 'ann', 'x'); asked.send()",
        "navigator.serviceWorker.register('/worker.js'); return 1",
        "const popup = open('/'); await new Promise((done) => (popup.onload = done)); await popup.dirty()",
        "navigator.sendBeacon('/late-cookie')",
        "fetch('/late-cookie', {keepalive: true}); return 1",
        "fetchLater('/late-cookie'); return 1",
    ];
    let seen = seen_around(&site, &scripts.map(|source| format!("Go to \"/\"\n{}", script(source))));
    for (source, after) in scripts.iter().zip(&seen[1..]) {
        assert_eq!(after, &seen[0], "{source}");
    }
}

#[test]
fn only_static_files_stay_cached() {
    let site = site();
    let add_script = "await new Promise((onload) => document.body.append(Object.assign(document.createElement('script'), \
        {src: '/mine.js', onload})))";
    for (path, source) in [("/api", "await text('/api')"), ("/moved", "await text('/moved')"), ("/mine.js", add_script)]
    {
        let project = Project::empty();
        project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}\nrun: {{workers: 1}}", site.url));
        for name in ["a", "b"] {
            project.write(&format!("flows/{name}.flow"), format!("scenario: {name}\nGo to \"/\"\n{}", script(source)));
        }
        project.yam(&["run"]).exits(0);
        assert_eq!(site.requests(&format!("GET {path}")).len(), 2, "{path}");
    }
}

#[test]
fn a_frame_of_another_site_leaves_nothing() {
    let site = site();
    let project = Project::empty();
    project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}\nrun: {{workers: 1}}", site.url));
    for name in ["a", "b"] {
        let steps =
            "Run the script \"(await framed()).join()\" and remember the result as kept\n{kept} should be \"0,0\"";
        project.write(&format!("flows/{name}.flow"), format!("scenario: {name}\n{steps}"));
    }
    project.yam(&["run"]).exits(0);
}
