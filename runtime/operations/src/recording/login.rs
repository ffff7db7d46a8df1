//! `yam login`: a person signs in by hand, and the browser's cookies and storage are saved for flows to start with.

use serde::Serialize;
use tokio_util::sync::CancellationToken;
use yam_driver::{Act, Fault, Gesture, Prompt, Quiet};
use yam_executor::{LARGEST_DATABASE, Session, failure_of};
use yam_formats::disk::{self, Keep};
use yam_formats::run::storage::Storage;
use yam_formats::{Exit, Problem, canonical, near};

use super::by_hand::ByHand;
use super::drafting::file_name;
use crate::project::workspace::Workspace;
use crate::running::options::SessionOptions;

/// For a project that names no file. Projects leave `.yam` out of version control.
const USUAL_FILE: &str = ".yam/signed-in.json";

pub struct LoginRequest {
    pub session: SessionOptions,
    /// Where to start, if not at the base URL.
    pub url: Option<String>,
    /// One of the configuration's `users`, if the state is not the main user's.
    pub user: Option<String>,
}

#[derive(Serialize)]
pub struct LoginAnswer {
    /// From the project.
    pub file: String,
    pub cookies: usize,
    pub origins: usize,
    /// The configuration's key that has yet to name the file, if it does not.
    #[serde(skip)]
    pub unset_key: Option<String>,
}

impl Workspace {
    /// Cancelling `finish` does what the browser's Finish button does.
    pub async fn login(&self, request: &LoginRequest, finish: &CancellationToken) -> Result<LoginAnswer, Problem> {
        let mut project = self.project_without_flows();
        SessionOptions { headed: true, ..request.session.clone() }.apply(&mut project.config)?;
        let users = &project.config.users;
        let unknown = |name: &str| {
            let next = near::hint(name, users.keys().map(String::as_str), "the users are");
            let next = next.unwrap_or("declare it under `users` in yam.config.yaml".to_owned());
            Problem::usage("unknown-user", format!("there is no user named \"{name}\""), next)
        };
        // The person starts signed out, so that the file may be missing or out of date.
        let own_file = project.config.app.storage_state.take();
        let (configured, key) = match &request.user {
            Some(name) => {
                let user = users.get(name).ok_or_else(|| unknown(name))?;
                (
                    request.session.storage_state.clone().or(user.storage_state.clone()),
                    format!("users.{name}.storageState"),
                )
            }
            None => (own_file, "app.storageState".to_owned()),
        };
        let usual = || {
            request
                .user
                .as_ref()
                .map_or(USUAL_FILE.to_owned(), |name| format!(".yam/signed-in-{}.json", file_name(name, "user")))
        };
        let file = configured.clone().unwrap_or_else(usual);
        let mut by_hand = ByHand::open(project, request.url.as_deref()).await?;
        let storage = await_sign_in(&mut by_hand.session, &by_hand.start, finish).await;
        by_hand.close().await;
        let storage = storage.map_err(|fault| {
            let message = format!("nothing was saved, since {}", failure_of(fault).message);
            Problem::new(Exit::FAILED, "not-signed-in", message, "sign in, and click Finish while the window is open")
        })?;
        if storage.cookies.is_empty() && storage.origins.is_empty() {
            let message = "nothing was saved, since the application has stored nothing in the browser";
            return Err(Problem::new(Exit::FAILED, "not-signed-in", message, "sign in before you click Finish"));
        }
        disk::replace(&self.root().join(&file), canonical::file_text(&storage), Keep::Private)?;
        let unset_key = configured.is_none().then_some(key);
        Ok(LoginAnswer { file, cookies: storage.cookies.len(), origins: storage.origins.len(), unset_key })
    }
}

async fn await_sign_in(session: &mut Session, start: &str, finish: &CancellationToken) -> Result<Storage, Fault> {
    let limit = session.step_limit();
    let surface = session.surface()?;
    surface.screen()?.act(&Act::Navigate(start.to_owned())).await?;
    while let Some(gesture) = finish.run_until_cancelled(surface.person()?.attend(&Prompt::SignIn)).await {
        if gesture? == Gesture::Done {
            break;
        }
    }
    // Only a window that is still open can say what its page has stored.
    surface.screen()?.page().await?;
    surface.settle(Quiet::Writes, limit).await;
    surface.storage(LARGEST_DATABASE).await
}
