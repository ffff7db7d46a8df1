//! The options that every command which runs steps has.

use clap::Args;
use yam_formats::config::Browser;
use yam_operations::{Resumption, Selection, SessionOptions};

#[derive(Args)]
pub(crate) struct Application {
    /// The application's address; or set YAM_BASE_URL
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// One of the configuration's endpoints; or set YAM_ENDPOINT
    #[arg(long, value_name = "NAME")]
    endpoint: Option<String>,
    /// Cookies and storage to start with; or set YAM_STORAGE_STATE
    #[arg(long, value_name = "FILE")]
    storage_state: Option<String>,
    /// The browser to drive [default: chromium]
    #[arg(long, value_name = "chromium|firefox", value_parser = browser_named)]
    browser: Option<Browser>,
    /// Show the browser
    #[arg(long)]
    headed: bool,
}

fn browser_named(written: &str) -> Result<Browser, &'static str> {
    Browser::parse(&written.to_lowercase()).ok_or("choose chromium or firefox")
}

impl From<Application> for SessionOptions {
    fn from(Application { base_url, endpoint, storage_state, browser, headed }: Application) -> Self {
        Self { base_url, endpoint, storage_state, browser, headed, ..Self::default() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Choosing what to run")]
pub(crate) struct Choice {
    /// Only this flow file (repeatable)
    #[arg(long, value_name = "FILE")]
    pub flow: Vec<String>,
    /// Only this story or composition; several run in order, in one session
    #[arg(long, value_name = "NAME")]
    pub story: Vec<String>,
    /// Only stories with one of these tags
    #[arg(long, value_delimiter = ',')]
    pub tag: Vec<String>,
    /// Only under these of `run.profiles`
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub profile: Vec<String>,
}

impl From<Choice> for Selection {
    fn from(choice: Choice) -> Self {
        Self { flows: choice.flow, stories: choice.story, tags: choice.tag, profiles: choice.profile }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Session")]
pub(crate) struct SessionArguments {
    /// A story's input (repeatable); or set YAM_INPUT_<NAME>
    #[arg(long, value_name = "NAME=VALUE", value_parser = name_and_value)]
    pub input: Vec<(String, String)>,
    #[command(flatten)]
    pub application: Application,
    /// The folder that holds the runs [default: runs]
    #[arg(long, value_name = "DIR")]
    pub out: Option<String>,
    /// Name the run
    #[arg(long, value_name = "ID")]
    pub run_id: Option<String>,
}

pub(super) fn name_and_value(written: &str) -> Result<(String, String), &'static str> {
    written
        .split_once('=')
        .map(|(name, value)| (name.trim().to_owned(), value.to_owned()))
        .ok_or("write it as NAME=VALUE")
}

impl From<SessionArguments> for SessionOptions {
    fn from(SessionArguments { input, application, out, run_id }: SessionArguments) -> Self {
        let inputs = input.into_iter().map(|(name, value)| (name, value.into())).collect();
        Self { inputs, out, run_id, ..application.into() }
    }
}

#[derive(Args)]
pub(crate) struct Resume {
    /// Go on with an earlier run, after its last finished step
    #[arg(long, value_name = "RUN")]
    pub resume: Option<String>,
    /// Go on at this step instead, such as "Book a room#3"
    #[arg(long, value_name = "STEP", requires = "resume")]
    pub from: Option<String>,
}

impl From<Resume> for Option<Resumption> {
    fn from(Resume { resume, from }: Resume) -> Self {
        resume.map(|run_id| Resumption { run_id, from })
    }
}
