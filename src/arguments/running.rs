//! The arguments of `yam run` and `yam report`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use yam_formats::config::Tracing;
use yam_formats::run::manifest::Shard;

use super::{Choice, Folder, Resume, SessionArguments};
use crate::prompt::Breakpoint;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum HostName {
    None,
    Playwright,
}

#[derive(Args)]
pub(crate) struct Run {
    #[command(flatten)]
    pub folder: Folder,
    /// How many flows run at once [default: the number of cores]
    #[arg(long, value_name = "N")]
    pub workers: Option<NonZeroUsize>,
    /// Look again for an element that its binding no longer finds; exits 6 and writes no binding
    #[arg(long)]
    pub heal: bool,
    /// Keep each step's page, requests, console and values: always, or =onFailure, =onRetry or =off
    #[arg(long, value_name = "WHEN", num_args = 0..=1, require_equals = true, default_missing_value = "always")]
    pub trace: Option<Tracing>,
    /// Run a flow that fails again, up to N times; one that then passes is flaky
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=100), conflicts_with = "resume")]
    pub retries: Option<u32>,
    /// In production, retry stories that are not marked idempotent
    #[arg(long, requires = "retries")]
    pub allow_side_effects: bool,
    /// Replace each baseline that its picture differs from
    #[arg(long)]
    pub update_baselines: bool,
    /// Start no flow after one has failed
    #[arg(long)]
    pub fail_fast: bool,
    /// Stop at a prompt when a step fails, with its page open
    #[arg(long, conflicts_with_all = ["resume", "host", "retries"])]
    pub debug: bool,
    /// As --debug, and stop before this line too (repeatable)
    #[arg(long = "break", value_name = "FILE:LINE", conflicts_with_all = ["resume", "host", "retries"])]
    pub breakpoints: Vec<Breakpoint>,
    /// Keep the browser open, and run again the flows that each edit touches
    #[arg(long, conflicts_with_all = ["resume", "host", "debug", "breakpoints", "no_check", "shard", "last_failed", "run_id"])]
    pub watch: bool,
    /// The test runner to run inside
    #[arg(long, default_value = "none")]
    pub host: HostName,
    /// Use the plan on disk, and refuse if it is out of date
    #[arg(long)]
    pub no_check: bool,
    /// Options for the host, after --
    #[arg(last = true, value_name = "HOST OPTIONS")]
    pub host_options: Vec<String>,
    #[command(flatten)]
    pub resume: Resume,
    #[command(flatten)]
    pub choice: Choice,
    /// Only the flows that failed or did not finish in the last run
    #[arg(long, conflicts_with = "resume")]
    pub last_failed: bool,
    /// Only this part of the selected flows, such as 2/3
    #[arg(long, value_name = "I/N", conflicts_with = "resume")]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub session: SessionArguments,
}

#[derive(Args)]
pub(crate) struct Report {
    /// Run ids or run directories [default: the last run]
    pub runs: Vec<String>,
    /// Where to write [default: the run's directory, or .yam/report for several]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print a traced step as text instead: "Book a room#3", FILE:LINE, or with no value the first that failed
    #[arg(long, value_name = "STEP", num_args = 0..=1, default_missing_value = "", conflicts_with_all = ["out", "open"])]
    pub step: Option<String>,
    /// Open the page in a browser
    #[arg(long)]
    pub open: bool,
}
