//! Sends one request, and follows its redirects.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::time::Duration;

use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Certificate, Client, Identity, Method, RequestBuilder, multipart, redirect, retry};
use url::Url;
use yam_driver::{Call, Cookies, Fault, Response, Result, is_loopback};
use yam_formats::config::request::Tls;
use yam_formats::run::FailureClass;

use super::guard;
use super::jar::Jar;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 20;
const MAX_BODY_BYTES: usize = 32 << 20;

fn unsendable(message: impl ToString) -> Fault {
    Fault::Refused(message.to_string())
}

fn failed(message: impl ToString) -> Fault {
    Fault::Failed(FailureClass::Navigation, message.to_string())
}

/// One request of a chain of redirects.
struct Hop {
    url: Url,
    method: Method,
    has_body: bool,
    /// Every request so far went to the first one's origin, so this one may carry the given headers and credentials.
    is_trusted: bool,
}

/// Sends the request and follows its redirects. Gives [`Fault::Unreachable`] when no connection was made.
pub(crate) async fn exchange(call: &Call, jar: &mut Jar, browser: &Jar) -> Result<Response> {
    let limit = call.request.timeout_ms.map_or(DEFAULT_TIMEOUT, |millis| millis.duration());
    let late =
        |_| Fault::Failed(FailureClass::Timeout, format!("{} did not answer within {limit:?}", call.request.url));
    tokio::time::timeout(limit, follow(call, jar, browser)).await.map_err(late)?
}

async fn follow(call: &Call, jar: &mut Jar, browser: &Jar) -> Result<Response> {
    let request = &call.request;
    let url =
        Url::parse(&request.url).map_err(|why| unsendable(format!("{} is not an address: {why}", request.url)))?;
    let method = request.method.as_str().parse().map_err(unsendable)?;
    let mut hop = Hop { url, method, has_body: true, is_trusted: true };
    for redirects in 0..=MAX_REDIRECTS {
        let mut cookies = if call.cookies == Cookies::None { BTreeMap::new() } else { jar.values_for(&hop.url) };
        cookies.extend(browser.values_for(&hop.url));
        // Another port of the same host is another application, although cookies do not tell them apart.
        let is_neighbour = !hop.is_trusted && Url::parse(&request.url).is_ok_and(|first| same_host(&first, &hop.url));
        cookies.retain(|_, _| !is_neighbour);
        let answer = send(call, &hop, cookies).await.map_err(|fault| match fault {
            Fault::Unreachable(why) | Fault::Refused(why) if redirects > 0 => {
                failed(format!("after a redirect, {why}"))
            }
            other => other,
        })?;
        if call.cookies != Cookies::None {
            for line in answer.headers().get_all(header::SET_COOKIE) {
                jar.set(&String::from_utf8_lossy(line.as_bytes()), &hop.url);
            }
        }
        let status = answer.status().as_u16();
        let is_followed = request.follow_redirects != Some(false) && matches!(status, 301..=303 | 307 | 308);
        let location = if is_followed { answer.headers().get(header::LOCATION) } else { None };
        let Some(location) = location else {
            return read(answer).await;
        };
        let next = hop.url.join(&String::from_utf8_lossy(location.as_bytes())).map_err(failed)?;
        if (status == 303 && hop.method != Method::HEAD) || (status < 303 && hop.method == Method::POST) {
            hop.method = Method::GET;
            hop.has_body = false;
        }
        hop.is_trusted &= next.origin() == hop.url.origin();
        if hop.has_body && !hop.is_trusted && request.has_body() {
            let origin = next.origin().ascii_serialization();
            return Err(failed(format!(
                "{} redirects to {origin}, and a body is not sent on to another origin",
                hop.url
            )));
        }
        hop.url = next;
    }
    Err(failed(format!("{} redirects more than {MAX_REDIRECTS} times", request.url)))
}

fn same_host(a: &Url, b: &Url) -> bool {
    a.host() == b.host() || (is_loopback(a) && is_loopback(b))
}

async fn send(call: &Call, hop: &Hop, mut cookies: BTreeMap<String, String>) -> Result<reqwest::Response> {
    let request = &call.request;
    guard::check(&hop.url).map_err(unsendable)?;
    let mut builder = client(call, hop)?.request(hop.method.clone(), hop.url.clone());
    if hop.has_body {
        builder = with_body(builder, call).await?;
    }
    let mut headers = HeaderMap::new();
    if hop.is_trusted {
        if let Some((name, _)) = request.cookies.iter().find(|(_, value)| value.contains(';')) {
            return Err(unsendable(format!("the cookie `{name}` cannot hold a `;`")));
        }
        cookies.extend(request.cookies.clone());
        if let Some(auth) = &request.auth {
            builder = builder.basic_auth(&auth.username, Some(&auth.password));
        }
    }
    let cookies = cookies.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("; ");
    let own = request.headers.iter().map(|(name, value)| (name.as_str(), value));
    let own = own.filter(|(name, _)| {
        // Any header that the request was given may hold a credential, so only harmless ones go to another origin.
        match name.to_lowercase().as_str() {
            "content-type" => hop.has_body && hop.is_trusted && request.files.is_empty(),
            "accept" | "accept-language" | "user-agent" => true,
            _ => hop.is_trusted,
        }
    });
    let cookie = if cookies.is_empty() { None } else { Some(("cookie", &cookies)) };
    for (name, value) in cookie.into_iter().chain(own) {
        let bad =
            || unsendable(format!("the header `{name}` holds a line break or another character that no header can"));
        headers
            .insert(HeaderName::try_from(name).map_err(|_| bad())?, HeaderValue::try_from(value).map_err(|_| bad())?);
    }
    builder.headers(headers).send().await.map_err(|error| fault_of(&error, &hop.url))
}

async fn with_body(builder: RequestBuilder, Call { request, root, .. }: &Call) -> Result<RequestBuilder> {
    if !request.files.is_empty() {
        let mut parts = multipart::Form::new();
        for (name, text) in request.form.iter().flatten() {
            parts = parts.text(name.clone(), text.clone());
        }
        for (name, path) in &request.files {
            let unreadable = |error| unsendable(format!("cannot read {path}: {error}"));
            parts = parts.file(name.clone(), root.join(path)).await.map_err(unreadable)?;
        }
        return Ok(builder.multipart(parts));
    }
    Ok(match (&request.json, &request.form, &request.body) {
        (Some(json), ..) => builder.json(json),
        (_, Some(form), _) => builder.form(form),
        (.., Some(text)) => builder.header(header::CONTENT_TYPE, "text/plain; charset=utf-8").body(text.clone()),
        _ => builder,
    })
}

/// A new client for each request. A reused connection may have closed while idle, and the request would then be sent
/// twice.
fn client(call: &Call, hop: &Hop) -> Result<Client> {
    let Tls { insecure, ca_file, cert_file, key_file } = &call.request.tls;
    let pem = |path: &String| {
        std::fs::read(call.root.join(Path::new(path))).map_err(|e| unsendable(format!("cannot read {path}: {e}")))
    };
    let mut builder = Client::builder()
        .user_agent(concat!("yam/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .retry(retry::never())
        .dns_resolver(guard::Resolver)
        .tls_danger_accept_invalid_certs(*insecure && hop.is_trusted);
    if is_loopback(&hop.url) {
        builder = builder.no_proxy();
    }
    builder = match ca_file {
        // Loading the system's certificates takes longer than most requests.
        _ if hop.url.scheme() == "http" => builder.tls_certs_only([]),
        Some(path) => {
            let found = Certificate::from_pem_bundle(&pem(path)?).ok().filter(|found| !found.is_empty());
            builder.tls_certs_merge(found.ok_or_else(|| unsendable(format!("{path} holds no PEM certificate")))?)
        }
        None => builder,
    };
    if let Some(path) = cert_file.as_ref()
        && hop.is_trusted
    {
        let pair = [pem(path)?, key_file.as_ref().map(pem).transpose()?.unwrap_or_default()].join(&b'\n');
        let unusable = |_| unsendable("`tls.certFile` and `tls.keyFile` must be a PEM certificate and its key");
        builder = builder.identity(Identity::from_pem(&pair).map_err(unusable)?);
    }
    builder.build().map_err(|error| fault_of(&error, &hop.url))
}

fn fault_of(error: &reqwest::Error, url: &Url) -> Fault {
    let causes = || std::iter::successors(Some(error as &dyn Error), |error| (*error).source());
    let cause = causes().last().map(ToString::to_string).unwrap_or_default();
    let origin = url.origin().ascii_serialization();
    match causes().last() {
        Some(last) if last.is::<guard::ForbiddenAddress>() || error.is_builder() => unsendable(cause),
        _ if error.is_connect() && cause.contains("certificate") => {
            unsendable(format!("{origin} is not trusted ({cause}); name its authority in `tls.caFile`"))
        }
        _ if error.is_connect() => Fault::Unreachable(format!("nothing answers at {origin}: {cause}")),
        _ => failed(format!("the request to {origin} broke off: {cause}")),
    }
}

async fn read(mut answer: reqwest::Response) -> Result<Response> {
    let url = answer.url().clone();
    let mut bytes = Vec::new();
    while let Some(chunk) = answer.chunk().await.map_err(|error| fault_of(&error, &url))? {
        bytes.extend(chunk);
        if bytes.len() > MAX_BODY_BYTES {
            return Err(failed(format!("the answer of {url} is larger than {} MB", MAX_BODY_BYTES >> 20)));
        }
    }
    let joined = |name: &HeaderName| {
        let values = answer.headers().get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        (name.to_string(), values.collect::<Vec<_>>().join(", "))
    };
    let headers: BTreeMap<String, String> = answer.headers().keys().map(joined).collect();
    let kind = headers.get("content-type").and_then(|kind| kind.parse::<mime::Mime>().ok());
    let charset = kind
        .as_ref()
        .and_then(|kind| encoding_rs::Encoding::for_label(kind.get_param(mime::CHARSET)?.as_str().as_bytes()));
    let body = charset.unwrap_or(encoding_rs::UTF_8).decode(&bytes).0.into_owned();
    let is_json =
        kind.is_some_and(|kind| kind.essence_str().ends_with("json")) || body.trim_start().starts_with(['{', '[']);
    let json = is_json.then(|| yam_formats::number::parse_json(&body).ok()).flatten();
    Ok(Response {
        url: url.into(),
        status: answer.status().as_u16(),
        status_text: answer.status().canonical_reason().unwrap_or_default(),
        headers,
        body,
        json,
    })
}
