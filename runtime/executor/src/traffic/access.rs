//! The credentials and headers of the configuration, and who may have them.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use url::Url;
use yam_driver::{Challenger, Headers, Login, PageRequest};
use yam_formats::Problem;
use yam_formats::config::access::Origin;
use yam_formats::config::data::Environment;
use yam_formats::config::request::{Auth, AuthKind, Request};

use crate::project::Project;
use crate::secrets::Secrets;

#[derive(Clone, Default)]
pub(crate) struct Access {
    login: Option<Login>,
    login_origins: Vec<Origin>,
    headers: BTreeMap<String, String>,
    header_origins: Vec<Origin>,
    proxy_login: Option<Login>,
    ignores_certificate_errors: bool,
    /// The base URL's.
    own_origin: Option<Origin>,
}

impl Access {
    /// Reads the configuration, and adds what is secret in it to `secrets`.
    pub(crate) fn of(project: &Project, environment: &Environment, secrets: &Secrets) -> Result<Self, Problem> {
        let app = &project.config.app;
        let login = |username: &str, password: &str| {
            let username = project.setting(username, environment)?;
            let password = project.setting(password, environment)?;
            secrets.add(&password);
            secrets.add(&BASE64_STANDARD.encode(format!("{username}:{password}")));
            Ok::<_, Problem>(Login { username, password })
        };
        let mut headers = BTreeMap::new();
        for (name, written) in &app.headers.values {
            let value = project.setting(written, environment)?;
            let is_token =
                !name.is_empty() && name.chars().all(|sign| sign.is_ascii_alphanumeric() || "-_.".contains(sign));
            if !is_token || value.contains(char::is_control) {
                let message = format!("`app.headers` cannot send `{name}`");
                return Err(Problem::usage(
                    "bad-input",
                    message,
                    "a header has a name with no spaces, and a value of one line",
                ));
            }
            // What is worth keeping out of the configuration is worth keeping out of the run's files.
            if written.contains("${") {
                secrets.add(&value);
            }
            headers.insert(name.clone(), value);
        }
        secrets.add_credentials(&serde_json::json!(headers));
        let of_proxy = app.proxy.as_ref().and_then(|proxy| Some((proxy.username.as_ref()?, &proxy.password)));
        let access = Self {
            login: app.http_credentials.as_ref().map(|given| login(&given.username, &given.password)).transpose()?,
            login_origins: app.http_credentials.iter().flat_map(|given| given.origins.clone()).collect(),
            headers,
            header_origins: app.headers.origins.clone(),
            proxy_login: of_proxy.map(|(name, word)| login(name, word.as_deref().unwrap_or_default())).transpose()?,
            ignores_certificate_errors: app.ignore_https_errors,
            own_origin: None,
        };
        Ok(access.for_the_application_of(project))
    }

    /// Takes the base URL's origin, which for a served folder is known only once that has started.
    pub(crate) fn for_the_application_of(self, project: &Project) -> Self {
        let base = project.config.app.base_url.as_deref().and_then(|base| Url::parse(base).ok());
        Self { own_origin: base.filter(|base| base.origin().is_tuple()).as_ref().map(Origin::of), ..self }
    }

    pub(crate) fn needs_interception(&self) -> bool {
        self.login.is_some() || self.proxy_login.is_some() || !self.headers.is_empty()
    }

    fn is_among(&self, listed: &[Origin], url: &Url) -> bool {
        self.own_origin.iter().chain(listed).any(|origin| *origin == Origin::of(url))
    }

    pub(super) fn login_for(&self, challenger: &Challenger) -> Option<Login> {
        match challenger {
            Challenger::Server(url) if self.is_among(&self.login_origins, url) => self.login.clone(),
            Challenger::Server(_) => None,
            Challenger::Proxy => self.proxy_login.clone(),
        }
    }

    /// All the headers that the page's request is to have, if any are added to its own.
    pub(super) fn headers_for(&self, request: &PageRequest) -> Option<Headers> {
        if self.headers.is_empty() || !self.is_among(&self.header_origins, &request.url) {
            return None;
        }
        let is_replaced = |name: &str| self.headers.keys().any(|added| added.eq_ignore_ascii_case(name));
        let own = request.headers.iter().filter(|(name, _)| !is_replaced(name)).cloned();
        Some(own.chain(self.headers.clone()).collect())
    }

    /// Gives a request that a step sends what the browser's would get. What the request says itself stays.
    pub(crate) fn add_to(&self, request: &mut Request) {
        let Ok(url) = Url::parse(&request.url) else { return };
        let has = |request: &Request, name: &str| request.headers.keys().any(|own| own.eq_ignore_ascii_case(name));
        if self.is_among(&self.header_origins, &url) {
            let missing: Vec<_> = self.headers.clone().into_iter().filter(|(name, _)| !has(request, name)).collect();
            request.headers.extend(missing);
        }
        request.tls.insecure |= self.ignores_certificate_errors && self.is_among(&[], &url);
        if request.auth.is_none() && !has(request, "authorization") {
            let basic = |Login { username, password }| Auth { kind: AuthKind::Basic, username, password };
            request.auth = self.login_for(&Challenger::Server(url)).map(basic);
        }
    }
}
