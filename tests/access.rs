//! Basic authentication, headers, proxies and certificates. Credentials reach only their own origin, and no file.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect};

use crate::support::{HttpsSite, Project, Site};

/// `ann:harbour-77`
const ANNS: &str = "Basic YW5uOmhhcmJvdXItNzc=";

/// Asks everyone for Ann's password, and notes each request as `path authorization x-key`.
fn guarded(page: String, redirect: String) -> (Site, Arc<Mutex<Vec<String>>>) {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    let answer = async move |request: Request| {
        let given = |name| request.headers().get(name).map_or("-", |value| value.to_str().unwrap());
        log.lock().unwrap().push(format!("{} {} {}", request.uri(), given("authorization"), given("x-key")));
        match request.uri().path() {
            _ if given("authorization") != ANNS => {
                (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Basic realm=staff")], "Who?").into_response()
            }
            "/away" => Redirect::to(&redirect).into_response(),
            _ => Html(page).into_response(),
        }
    };
    (Site::new(Router::new().fallback(answer)), heard)
}

#[test]
fn credentials_and_headers_go_only_to_the_application_and_to_listed_origins() {
    let (other, heard_elsewhere) = guarded("Partner".into(), String::new());
    let page = format!("Welcome <iframe src='{}/frame'></iframe><img src=/away>", other.url);
    let (site, heard) = guarded(page, format!("{}/redirected", other.url));
    let project = Project::new("").with_env("WORD", "harbour-77").with_env("KEY", "k3y-of-ours");
    let configure = |password: &str, origins: &str| {
        let login = format!("httpCredentials: {{username: ann, password: '{password}', origins: [{origins}]}}");
        let headers = format!("headers: {{X-Key: '${{KEY}}', origins: [{origins}]}}");
        project.write("yam.config.yaml", format!("app: {{baseUrl: '{}', {login}, {headers}}}", site.url));
    };

    configure("${WORD}", "");
    project.passes("The page should contain \"Welcome\"\nThe page should not contain \"Partner\"\nGET /api");
    assert!(heard.lock().unwrap().contains(&format!("/api {ANNS} k3y-of-ours")));
    assert!(heard.lock().unwrap().iter().all(|line| line.ends_with("k3y-of-ours")));
    let elsewhere = heard_elsewhere.lock().unwrap().clone();
    assert!(elsewhere.contains(&"/redirected - -".to_owned()) && elsewhere.iter().all(|line| line.ends_with("- -")));
    project.yam(&["record", "--save-har", "all.har"]).exits(0);
    assert!(["harbour-77", "k3y-of-ours", &ANNS[6..]].iter().all(|secret| project.files_containing(secret).is_empty()));

    configure("${WORD}", &format!("'{}'", other.url));
    project.passes("The page should contain \"Partner\"");
    assert!(heard_elsewhere.lock().unwrap().contains(&format!("/frame {ANNS} k3y-of-ours")));

    configure("wrong", "");
    project.fails("Go to \"/\"", "answered 401").says("app.httpCredentials");
    configure("${UNSET}", "");
    project.yam(&["run"]).exits(64).says("set the environment variable UNSET");
    configure("x", "'https://shop.test/path'");
    project.yam(&["compile"]).exits(64).says("an origin with no path");
}

#[test]
fn the_browser_goes_through_the_proxy() {
    let proxy = Site::new(Router::new().fallback(async |request: Request| {
        match request.headers().get("proxy-authorization") {
            Some(given) if given == ANNS => format!("Through for {}", request.uri()).into_response(),
            _ => (StatusCode::PROXY_AUTHENTICATION_REQUIRED, [(header::PROXY_AUTHENTICATE, "Basic realm=out")])
                .into_response(),
        }
    }));
    let site = Site::of_pages(&[("/", "Direct")]);
    let project = Project::new("").with_env("WORD", "harbour-77");
    let configure = |more: &str| {
        let proxy = format!("{{server: '{}', username: ann, password: '${{WORD}}', {more}}}", proxy.url);
        project.write("yam.config.yaml", format!("app: {{baseUrl: '{}', proxy: {proxy}}}", site.url));
    };
    configure("");
    project.passes(&format!("The page should contain \"Through for {}/\"", site.url));
    assert_eq!(site.requests(""), [""; 0]);
    configure("bypass: 127.0.0.1");
    project.passes("The page should contain \"Direct\"");
}

#[test]
fn a_self_signed_certificate_is_an_error_unless_the_configuration_accepts_it() {
    let site = HttpsSite::start(false);
    let project = Project::new("");
    project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}", site.url));
    project.fails("The page should contain \"nobody\"", "app.ignoreHttpsErrors");
    project.write("yam.config.yaml", format!("app: {{baseUrl: '{}', ignoreHttpsErrors: true}}", site.url));
    project.passes("The page should contain \"nobody\"\nGET /api");
}
