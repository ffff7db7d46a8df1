//! `yam.config.yaml`. Every key may be left out.

pub mod access;
pub mod data;
pub mod request;
pub mod schema;
mod tracing;
pub mod vocabulary;

pub use self::tracing::Tracing;
use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::time::Duration;

use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use self::access::{Headers, HttpCredentials, Proxy};
use self::vocabulary::Vocabulary;
use crate::emulation::Profile;
use crate::spelled;

/// Looked for in this order.
pub const FILE_NAMES: [&str; 3] = ["yam.config.yaml", "yam.config.yml", "yam.config.json"];

/// Keys that load, so that older projects open, but that nothing acts on.
pub const INERT_KEYS: [&str; 8] = [
    "app.appPath",
    "app.launch.bundle",
    "app.quit.bundleId",
    "compile.tier2",
    "compile.tier3",
    "macros",
    "mobile",
    "prices",
];

/// Declares a section with the default of each key beside it.
macro_rules! section {
    ($name:ident { $($(#[$meta:meta])* $visible:vis $key:ident: $kind:ty $(= $default:expr)?),* $(,)? }) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields, rename_all = "camelCase")]
        pub struct $name {
            $($(#[$meta])* $visible $key: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: None$(.or(Some($default)))?.unwrap_or_default(),)* }
            }
        }
    };
}

section!(Config {
    pub schema_version: String = crate::SCHEMA_VERSION.into(),
    /// Defaults to the folder's name.
    pub project: Option<String>,
    pub environment: Environment,
    pub allow_side_effects: bool,
    pub adapter: AdapterName,
    pub app: App,
    pub endpoints: BTreeMap<String, Endpoint>,
    pub endpoint: Option<String>,
    /// The people besides the main user, by the names that flows call them.
    pub users: BTreeMap<String, User>,
    pub flows: Flows,
    pub steps: Steps,
    pub bindings: Bindings,
    pub api: Api,
    pub data: Data,
    pub run: Run,
    pub record: Record,
    pub heal: Heal,
    pub tool: Tool,
    compile: Compile,
    mobile: Inert,
    prices: Inert,
    macros: Inert,
});

spelled! {
    #[derive(Default)]
    Environment { #[default] Test = "test", Staging = "staging", Production = "production" }
}

spelled! {
    #[derive(Default)]
    AdapterName {
        #[default] Chromium = "chromium", Playwright = "playwright", Http = "http", Process = "process",
        Bidi = "bidi", Appium = "appium", Uia = "uia", Ax = "ax", Atspi = "atspi",
    }
}

section!(App {
    pub base_url: Option<String>,
    /// A folder of static files, served on a free loopback port for the run.
    pub serve: Option<String>,
    /// A program and its arguments, started for the run unless `baseUrl` already answers.
    pub start: Vec<String>,
    pub start_timeout_ms: Millis = Millis::of(60_000),
    pub storage_state: Option<String>,
    /// Answers the application's request for a name and a password.
    pub http_credentials: Option<HttpCredentials>,
    /// Added to each request to the application.
    pub headers: Headers,
    pub proxy: Option<Proxy>,
    /// Accepts a certificate that cannot be verified.
    pub ignore_https_errors: bool,
    pub attach: Attach,
    pub launch: Launch,
    pub quit: Quit,
    app_path: Inert,
    /// A terminal's program, if `launch.path` is to be its working folder.
    pub process_name: Option<String>,
});

section!(Attach {
    pub cdp_url: Option<String>,
    /// The WebDriver BiDi socket of a running Firefox.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bidi_url: Option<String>,
});

section!(Launch {
    pub path: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub timeout_ms: Option<Millis>,
    pub size: Option<[NonZeroU32; 2]>,
    bundle: Inert,
});

section!(Quit {
    pub graceful_ms: Option<Millis>,
    pub signal_ms: Option<Millis>,
    bundle_id: Inert,
});

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Endpoint {
    pub base_url: String,
    pub storage_state: Option<String>,
    pub environment: Option<Environment>,
}

section!(User {
    /// A story that signs them in, once for the whole run.
    pub sign_in: Option<String>,
    /// That story's inputs.
    pub inputs: BTreeMap<String, String>,
    pub storage_state: Option<String>,
});

section!(Flows {
    pub dir: String = "flows".into(),
    pub include: Vec<String>,
    pub exclude: Vec<String>,
});

section!(Steps {
    pub dir: String = "steps".into(),
});

section!(Api {
    pub dir: String = "api".into(),
});

section!(Data {
    pub file: String = "data.yaml".into(),
});

section!(Bindings {
    pub dir: String = "bindings".into(),
    pub test_id_attributes: Vec<String> = ["data-testid", "data-test", "data-qa"].map(String::from).into(),
    pub ignore_attributes: Vec<String> = vec!["data-yam-eval".into()],
    pub match_host: bool,
    pub vocabulary: Vocabulary,
});

spelled! {
    #[derive(Default)]
    Screenshots { #[default] OnFailure = "onFailure", Always = "always", Never = "never" }
}

spelled! {
    Browser { Chromium = "chromium", Firefox = "firefox", Webkit = "webkit" }
}

impl Browser {
    pub fn title(self) -> &'static str {
        match self {
            Self::Chromium => "Chromium",
            Self::Firefox => "Firefox",
            Self::Webkit => "WebKit",
        }
    }
}

spelled! {
    PageErrorKind { Exception = "pageError", Console = "consoleError", Server = "serverError" }
}

section!(Run {
    /// Defaults to the number of cores.
    pub workers: Option<NonZeroUsize>,
    pub browser: Option<Browser>,
    pub viewport: Option<[NonZeroU32; 2]>,
    pub headless: bool = true,
    /// Lets a flow start in the wiped context of an earlier one, where the application loads faster.
    pub warm: bool = true,
    pub step_timeout_ms: Millis = Millis::of(10_000),
    /// How long a page may take to load. Defaults to `stepTimeoutMs`.
    pub load_timeout_ms: Option<Millis>,
    pub candidate_timeout_ms: Millis = Millis::of(2000),
    /// 0 checks once.
    pub expect_timeout_ms: u32 = 5000,
    pub screenshots: Screenshots,
    /// Which flows keep a trace of their steps.
    pub trace: Tracing,
    pub checkpoints: bool,
    pub audit: bool = true,
    pub output_dir: String = "runs".into(),
    /// A story that runs once, and whose cookies and storage every flow starts with.
    pub sign_in: Option<String>,
    /// A story that runs once before all the tests.
    pub before: Option<String>,
    /// A story that runs once after all the tests, however they ended.
    pub after: Option<String>,
    /// What every session emulates.
    pub emulate: Profile,
    /// Every flow runs under each of these, laid over `emulate`.
    pub profiles: BTreeMap<String, Profile>,
    /// The kinds of error that fail any story in which they happen.
    pub fail_on: Vec<PageErrorKind>,
    /// The script of axe-core, if it is not in `node_modules`.
    pub axe: Option<String>,
    /// A HAR file whose entries answer the page's requests.
    pub har: Option<String>,
    /// The address of a Selenium Grid that the browsers come from.
    pub grid: Option<String>,
    /// The module whose `test` has the project's Playwright fixtures.
    pub fixtures: Option<String>,
});

impl Run {
    pub fn load_timeout(&self) -> Millis {
        self.load_timeout_ms.unwrap_or(self.step_timeout_ms)
    }

    pub fn viewport(&self) -> [u32; 2] {
        self.viewport.map_or([1280, 720], |size| size.map(NonZeroU32::get))
    }
}

section!(Record {
    pub model: String = "claude-opus-5".into(),
    pub max_snapshot_tokens: u32 = 8000,
    pub vision_fallback: bool,
    pub decision_deadline_ms: Millis = Millis::of(600_000),
    /// The JSON Lines file that the `fake` gateway answers from.
    pub answers: Option<String>,
});

section!(Heal {
    pub on_fail: bool,
    pub use_model: bool,
    pub relocalize_threshold: Fraction = Fraction(0.72),
    pub margin: Fraction = Fraction(0.1),
});

section!(Tool {
    pub expose: Vec<String>,
    /// Defaults to true in production.
    pub require_idempotent: Option<bool>,
});

section!(Compile { confidence_threshold: Fraction = Fraction(0.8), tier2: Inert, tier3: Inert });

/// A positive number of milliseconds, at most a day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "NonZeroU64")]
pub struct Millis(u64);

impl Millis {
    pub const fn of(millis: u64) -> Self {
        Self(millis)
    }

    pub fn get(self) -> u64 {
        self.0
    }

    pub fn duration(self) -> Duration {
        Duration::from_millis(self.0)
    }
}

impl TryFrom<NonZeroU64> for Millis {
    type Error = &'static str;

    fn try_from(millis: NonZeroU64) -> Result<Self, Self::Error> {
        (millis.get() <= 86_400_000).then_some(Self(millis.get())).ok_or("expected at most 86400000, which is a day")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Fraction(pub f64);

impl TryFrom<f64> for Fraction {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        (0.0..=1.0).contains(&value).then_some(Self(value)).ok_or("expected a number from 0 to 1")
    }
}

/// Accepted, and without effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "IgnoredAny")]
#[schemars(with = "serde_json::Value")]
struct Inert;

impl From<IgnoredAny> for Inert {
    fn from(_: IgnoredAny) -> Self {
        Self
    }
}
