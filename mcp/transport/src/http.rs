//! Streamable HTTP on the loopback address. The token keeps other users out, and the checks of `Host` and `Origin` keep
//! out the pages in this user's own browser.

use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use rmcp::ServerHandler;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use yam_formats::{Exit, Problem};

pub struct Http {
    /// 0 for any free port.
    pub port: u16,
    /// Without one, a random one is made.
    pub token: Option<String>,
    /// The origins of the pages that may call, such as `http://localhost:6274`.
    pub origins: Vec<String>,
    /// Is told the address and the token once the server listens.
    pub announce: fn(&str, &str),
}

struct Door {
    token: String,
    origins: Vec<String>,
    open: &'static [&'static str],
}

impl Http {
    pub(crate) async fn serve<S: ServerHandler>(self, server: Arc<S>, stop: &CancellationToken) -> Result<(), Problem> {
        let config = StreamableHttpServerConfig::default().with_cancellation_token(stop.child_token());
        let service =
            StreamableHttpService::new(move || Ok(server.clone()), Arc::new(LocalSessionManager::default()), config);
        let router = Router::new()
            .route(
                "/health",
                get(async || answer(StatusCode::OK, json!({"ok": true, "protocolVersion": "2025-11-25"}))),
            )
            .route_service("/mcp", service)
            .fallback(async || refusal(StatusCode::NOT_FOUND, "the server is at /mcp"));
        self.serve_routes(router, "/mcp", &["/health"], stop).await
    }

    /// Serves until `stop` is cancelled, and announces the path `entry`. Only the `open` paths need no token.
    pub async fn serve_routes(
        self,
        router: Router,
        entry: &str,
        open: &'static [&'static str],
        stop: &CancellationToken,
    ) -> Result<(), Problem> {
        let cannot_listen = |error| {
            let message = format!("cannot listen on port {}: {error}", self.port);
            Problem::new(Exit::FAILED, "cannot-listen", message, "choose another --port, or leave it out")
        };
        let token = self.token.unwrap_or_else(|| uuid::Uuid::new_v4().simple().to_string());
        if token.is_empty() || !token.chars().all(|sign| sign.is_ascii_graphic()) {
            return Err(Problem::usage(
                "bad-token",
                "that token cannot be sent in a header",
                "use letters, digits and signs, with no space",
            ));
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, self.port)).await.map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        (self.announce)(&format!("http://{address}{entry}"), &token);
        let own = [format!("http://{address}"), format!("http://localhost:{}", address.port())];
        let door = Door { token, origins: self.origins.into_iter().chain(own).collect(), open };
        let router = router.layer(from_fn_with_state(Arc::new(door), admit));
        let listener = axum::serve::ListenerExt::tap_io(listener, |socket| drop(socket.set_nodelay(true)));
        stop.run_until_cancelled(axum::serve(listener, router).into_future())
            .await
            .transpose()
            .map(drop)
            .map_err(cannot_listen)
    }
}

fn answer(status: StatusCode, body: Value) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], body.to_string()).into_response()
}

fn refusal(status: StatusCode, message: &str) -> Response {
    answer(status, json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32000, "message": message}}))
}

impl Door {
    fn refusal_of_stranger(&self, headers: &HeaderMap) -> Option<Response> {
        let host = text_of(headers, header::HOST).and_then(|host| host.parse::<Authority>().ok());
        if !host.is_some_and(|host| ["127.0.0.1", "localhost"].contains(&host.host())) {
            return Some(refusal(StatusCode::FORBIDDEN, "the Host must be 127.0.0.1 or localhost"));
        }
        let origin = text_of(headers, header::ORIGIN)?;
        let is_listed = self.origins.iter().any(|listed| listed.trim_end_matches('/').eq_ignore_ascii_case(origin));
        (!is_listed)
            .then(|| refusal(StatusCode::FORBIDDEN, "this Origin is not allowed; start the server with --allow-origin"))
    }

    /// Comparing hashes takes the same time however much of the token is right.
    fn has_its_token(&self, headers: &HeaderMap) -> bool {
        let credentials = text_of(headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        credentials.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && Sha256::digest(token) == Sha256::digest(&self.token)
        })
    }
}

fn text_of(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

async fn admit(State(door): State<Arc<Door>>, request: Request, next: Next) -> Response {
    if let Some(refusal) = door.refusal_of_stranger(request.headers()) {
        return refusal;
    }
    let origin = request.headers().get(header::ORIGIN).cloned();
    let asked_headers = request.headers().get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    let mut response = if origin.is_some() && request.method() == Method::OPTIONS {
        StatusCode::NO_CONTENT.into_response()
    } else if door.has_its_token(request.headers()) || door.open.contains(&request.uri().path()) {
        next.run(request).await
    } else {
        (
            [(header::WWW_AUTHENTICATE, "Bearer")],
            refusal(StatusCode::UNAUTHORIZED, "send the server's token as a Bearer token"),
        )
            .into_response()
    };
    if let Some(origin) = origin {
        let headers = response.headers_mut();
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        headers.insert(header::ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static("GET, POST, DELETE"));
        headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("mcp-session-id"));
        headers.extend(asked_headers.map(|asked| (header::ACCESS_CONTROL_ALLOW_HEADERS, asked)));
    }
    response
}
