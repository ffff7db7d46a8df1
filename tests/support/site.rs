//! A web server on loopback that remembers what it was asked.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::middleware::{self, Next};
use axum::response::Html;
use axum::routing::any;

pub(crate) struct Site {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
    runtime: Option<tokio::runtime::Runtime>,
}

pub(crate) fn free_port() -> u16 {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port()
}

impl Site {
    /// Besides the routes, `/hang` never answers and `/slow` takes a third of a second.
    pub(crate) fn new(routes: Router) -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        let routes = routes
            .route("/hang", any(std::future::pending::<()>))
            .route("/slow", any(|| tokio::time::sleep(Duration::from_millis(300))))
            .layer(middleware::from_fn(move |request: Request, next: Next| {
                log.lock().unwrap().push(format!("{} {}", request.method(), request.uri()));
                next.run(request)
            }));
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(async { axum::serve(listener, routes).await });
        Self { url, requests, runtime: Some(runtime) }
    }

    /// Each path with its page. Any other path gets an empty one.
    pub(crate) fn of_pages(pages: &[(&str, &'static str)]) -> Self {
        Self::with_pages(Router::new(), pages)
    }

    pub(crate) fn with_pages(routes: Router, pages: &[(&str, &'static str)]) -> Self {
        let routes = pages.iter().fold(routes, |routes, (path, html)| {
            let page = Html(format!("<!doctype html><meta charset=utf-8>{html}"));
            routes.route(path, any(async move || page))
        });
        Self::new(routes.fallback(async || Html("<title>Empty</title>")))
    }

    pub(crate) fn forget(&self) {
        self.requests.lock().unwrap().clear();
    }

    /// The requests so far, as `METHOD /path?query`, that start with the text.
    pub(crate) fn requests(&self, start: &str) -> Vec<String> {
        self.requests.lock().unwrap().iter().filter(|request| request.starts_with(start)).cloned().collect()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.runtime.take().unwrap().shutdown_background();
    }
}
