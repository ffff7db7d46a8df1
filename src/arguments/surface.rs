//! The arguments of `yam surface`.

use clap::{Args, Subcommand};

use super::Application;

#[derive(Args)]
pub(crate) struct Surface {
    #[command(subcommand)]
    pub command: SurfaceCommand,
    /// The session; needed only while several are open
    #[arg(long, global = true, value_name = "ID", env = "YAM_SESSION")]
    pub session: Option<String>,
    /// Why, in a few words; only calls with an intent go into the flow
    #[arg(long, global = true, value_name = "TEXT")]
    pub intent: Option<String>,
    /// The name under which you hold a session
    #[arg(long, global = true, value_name = "NAME", default_value = "yam cli")]
    pub holder: String,
}

#[derive(Subcommand)]
pub(crate) enum SurfaceCommand {
    /// Open a session, and show its page
    #[command(after_help = "Example:\n  yam surface connect http://localhost:3000")]
    Connect {
        /// The address [default: the project's base URL]
        #[arg(value_name = "URL", conflicts_with = "url")]
        address: Option<String>,
        #[arg(long, hide = true)]
        url: Option<String>,
        /// A terminal program
        #[arg(long)]
        app: Option<String>,
        /// The debugging address of a browser that runs on this machine
        #[arg(long, value_name = "URL")]
        attach: Option<String>,
        /// chromium, http or process
        #[arg(long)]
        adapter: Option<String>,
        /// The program's args, env, path and size
        #[arg(long, value_name = "JSON", conflicts_with = "input")]
        launch: Option<String>,
        /// The same from a file, or - for standard input
        #[arg(long, value_name = "FILE")]
        input: Option<String>,
        #[command(flatten)]
        application: Application,
    },
    /// Show the page, with a ref for each element
    #[command(after_help = "Example:\n  yam surface snapshot --find Invoice")]
    Snapshot {
        /// Only what has this text, with its row
        #[arg(long, value_name = "TEXT")]
        find: Option<String>,
        /// Only what differs from the last snapshot
        #[arg(long)]
        changes: bool,
        /// Only what is in this element
        #[arg(long, value_name = "REF")]
        root: Option<String>,
        /// Only what can be pressed or filled in
        #[arg(long, short)]
        interactive_only: bool,
        #[arg(long, value_name = "N")]
        max_nodes: Option<usize>,
    },
    /// Do an action, or several with `then` between them, and show what changed
    #[command(after_help = "Examples:\n  yam surface act type e3 Mira then setChecked e5 true then click e7\n  \
        yam surface act click e9 --arg at=[120,40]\n  yam surface act navigate /orders")]
    Act(SurfaceAct),
    /// Perform sentences of the flow language, and show what changed
    #[command(after_help = "Example:\n  yam surface do 'Click the Save button' 'The page should contain \"Saved\"'")]
    Do {
        #[arg(required = true)]
        sentences: Vec<String>,
        /// A value that must stay out of every answer and record (repeatable)
        #[arg(long, value_name = "VALUE")]
        secret: Vec<String>,
    },
    /// Print an element's text, value or attribute, the title or the URL
    #[command(after_help = "Example:\n  yam surface read text e12 --name total")]
    Read {
        /// text, value, attribute, title, url or result; and then the element's ref
        #[arg(value_name = "KIND REF", num_args = 0..=2)]
        words: Vec<String>,
        #[arg(long, hide = true)]
        kind: Option<String>,
        #[arg(long = "ref", hide = true)]
        element: Option<String>,
        /// The attribute; for the other kinds, the name of the flow's output
        #[arg(long)]
        name: Option<String>,
    },
    /// Wait until something holds, or exit with 20
    #[command(after_help = "Examples:\n  yam surface check visible e4\n  yam surface check textContains Saved")]
    Check {
        /// Such as visible, text, textContains or urlContains; then the element's ref, if any; then the value, if any
        #[arg(value_name = "KIND REF VALUE", num_args = 0..=3)]
        words: Vec<String>,
        /// The opposite
        #[arg(long)]
        not: bool,
        /// page, dialog or response
        #[arg(long)]
        subject: Option<String>,
        #[arg(long = "ref", hide = true)]
        element: Option<String>,
        /// A JSON file with `predicate` and `subject`, or - for standard input
        #[arg(long, value_name = "FILE", conflicts_with_all = ["words", "not"])]
        input: Option<String>,
    },
    /// Show the console's messages and the page's requests
    #[command(after_help = "Example:\n  yam surface logs network --find /api/ --bodies")]
    Logs {
        /// console or network [default: both]
        kind: Option<String>,
        /// Only the entries that have this text
        #[arg(long, value_name = "TEXT")]
        find: Option<String>,
        /// Show the bodies of all requests, and not only of those that failed
        #[arg(long)]
        bodies: bool,
    },
    /// Save a picture of the page or an element
    #[command(after_help = "Example:\n  yam surface screenshot --full-page --refs --path page.png")]
    Screenshot {
        #[arg(value_name = "REF")]
        element: Option<String>,
        #[arg(long)]
        full_page: bool,
        /// Draw each control's ref on it
        #[arg(long)]
        refs: bool,
        /// Where to save it [default: with the session's files]
        #[arg(long, value_name = "FILE")]
        path: Option<std::path::PathBuf>,
    },
    /// Send an HTTP request
    #[command(after_help = "Example:\n  yam surface request --url /api/orders --with-session-cookies")]
    Request {
        #[arg(long)]
        url: Option<String>,
        /// [default: GET]
        #[arg(long)]
        method: Option<String>,
        /// A JSON file with the whole request, or - for standard input
        #[arg(long, value_name = "FILE")]
        input: Option<String>,
        /// Send the browser's cookies along
        #[arg(long)]
        with_session_cookies: bool,
    },
    /// Describe one element in detail
    #[command(after_help = "Example:\n  yam surface describe e4")]
    Describe {
        #[arg(value_name = "REF", required_unless_present = "element")]
        word: Option<String>,
        #[arg(long = "ref", hide = true)]
        element: Option<String>,
        #[arg(long, hide = true)]
        snapshot: Option<String>,
    },
    /// List the steps that a draft would have, drop one, or start over
    #[command(after_help = "Example:\n  yam surface trajectory drop 4")]
    Trajectory {
        /// show, drop or start
        action: Option<String>,
        /// The step to drop [default: the last]
        step: Option<u64>,
    },
    /// Hold the session, so that nobody else acts on it
    #[command(after_help = "Example:\n  yam surface control --take")]
    Control {
        #[arg(long, conflicts_with = "release")]
        take: bool,
        #[arg(long)]
        release: bool,
        /// Override another holder
        #[arg(long)]
        force: bool,
    },
    /// End the session
    #[command(after_help = "Example:\n  yam surface close")]
    Close,
    /// List the open sessions
    #[command(after_help = "Example:\n  yam surface sessions")]
    Sessions,
    /// Say what the session can do
    #[command(after_help = "Example:\n  yam surface capabilities")]
    Capabilities,
    /// Show the session's latest events
    #[command(after_help = "Example:\n  yam surface events")]
    Events,
    /// Say which adapters work on this machine
    #[command(alias = "doctor", after_help = "Example:\n  yam surface targets")]
    Targets {
        #[arg(long)]
        url: Option<String>,
        #[arg(long)]
        adapter: Option<String>,
    },
    /// Close all sessions, and end the background process
    #[command(after_help = "Example:\n  yam surface stop")]
    Stop,
    /// Be the background process; the other commands start it by themselves
    #[command(after_help = "Example:\n  yam surface broker")]
    Broker,
}

#[derive(Args)]
pub(crate) struct SurfaceAct {
    /// The action; its element's ref, if it has one; and its value, such as the text to type
    #[arg(value_name = "ACTION REF VALUE", allow_negative_numbers = true, required_unless_present_any = ["action", "input"])]
    pub words: Vec<String>,
    /// Another of the action's arguments (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = super::shared::name_and_value)]
    pub arg: Vec<(String, String)>,
    /// A JSON file with the action's arguments or with a list of actions, or - for standard input
    #[arg(long, value_name = "FILE")]
    pub input: Option<String>,
    /// Make the value the flow's input of this name
    #[arg(long = "as", value_name = "NAME")]
    pub as_input: Option<String>,
    /// A value that must stay out of every answer and record (repeatable)
    #[arg(long, value_name = "VALUE")]
    pub secret: Vec<String>,
    /// A repeated call with the same key gets the first one's answer, and does nothing
    #[arg(long, value_name = "KEY")]
    pub idempotency_key: Option<String>,
    /// Do not show what changed
    #[arg(long, short)]
    pub quiet: bool,
    #[arg(long, hide = true, conflicts_with = "words")]
    pub action: Option<String>,
    #[arg(long = "ref", hide = true)]
    pub element: Option<String>,
    #[arg(long, hide = true)]
    pub ref2: Option<String>,
    #[arg(long, hide = true)]
    pub snapshot: Option<String>,
}
