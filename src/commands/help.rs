//! `yam help` and `yam completions`. The topics are pages of the manual, so that the two cannot drift apart.

use clap::CommandFactory;
use yam_formats::{Exit, Problem, near};

use super::Ending;
use crate::arguments::Arguments;
use crate::render::out;

const TOPICS: [(&str, &str); 13] = [
    ("recipes", include_str!("../../docs/recipes.md")),
    ("playwright", include_str!("../../docs/playwright.md")),
    ("firefox", include_str!("../../docs/firefox.md")),
    ("debugging", include_str!("../../docs/debugging.md")),
    ("suites", include_str!("../../docs/suites.md")),
    ("ci", include_str!("../../docs/ci.md")),
    ("editors", include_str!("../../docs/editors.md")),
    ("healing", include_str!("../../docs/healing.md")),
    ("agents", include_str!("../../docs/agents.md")),
    ("flows", concat!(include_str!("../../docs/language.md"), "\n", include_str!("../../docs/sentences.md"))),
    ("bindings", include_str!("../../docs/recording.md")),
    ("exit-codes", include_str!("../../docs/commands.md")),
    ("session", include_str!("../../docs/configuration.md")),
];

pub(super) fn completions(shell: clap_complete::Shell) -> Ending {
    let all = Arguments::command();
    let shown = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut yam = clap::Command::new("yam").args(all.get_arguments()).subcommands(shown).disable_help_subcommand(true);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut yam, "yam", &mut script);
    out(String::from_utf8_lossy(&script).trim_end());
    Ok(Exit::SUCCESS)
}

pub(super) fn show(topic: Option<&str>) -> Ending {
    let mut yam = Arguments::command();
    yam.build();
    let page = topic.and_then(|topic| TOPICS.iter().find(|(name, _)| *name == topic));
    match (page, topic.map_or(Some(&yam), |name| yam.find_subcommand(name)).cloned()) {
        (Some((_, page)), _) => out(page.trim_end()),
        (None, Some(mut command)) => out(command.render_long_help().ansi()),
        (None, None) => {
            let topic = topic.unwrap_or_default();
            let commands = yam.get_subcommands().filter(|command| !command.is_hide_set());
            let known: Vec<&str> =
                TOPICS.iter().map(|(name, _)| *name).chain(commands.map(clap::Command::get_name)).collect();
            let next = near::hint(topic, known, "the topics are").unwrap_or_default();
            return Err(Problem::usage("unknown-topic", format!("there is no help on \"{topic}\""), next).into());
        }
    }
    Ok(Exit::SUCCESS)
}
