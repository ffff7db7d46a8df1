//! The commands for writing flows: lint, format, explain, and the language server.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::mpsc::channel;
use std::time::Duration;

use serde_json::json;
use tokio_util::sync::CancellationToken;
use yam_formats::{Code, Exit, Problem, counted, near};
use yam_operations::{Watch, Workspace};

use super::Ending;
use super::project::report;
use super::replay::supervise;
use crate::arguments::{Fmt, Lint};
use crate::render::{Terminal, err, out, paint, plain};

/// An editor saves a file in several moves.
pub(super) const SETTLING: Duration = Duration::from_millis(40);

pub(super) fn lint(terminal: Terminal, arguments: &Lint) -> Ending {
    let mut workspace = Workspace::open(&arguments.folder.dir)?;
    if arguments.watch {
        return watch(terminal, workspace);
    }
    for fix in if arguments.fix { workspace.fix()? } else { Vec::new() } {
        err(format!("{} {}:{}  {}", paint::good("fixed"), plain(&fix.file), fix.line, plain(&fix.title)));
    }
    Ok(lint_once(terminal, &workspace))
}

fn lint_once(terminal: Terminal, workspace: &Workspace) -> Exit {
    let linted = workspace.lint();
    report(terminal, workspace, &linted);
    if linted.diagnostics.is_empty() && !terminal.json {
        err(format!("{} in {}", paint::good("No problems"), counted(workspace.compiler.size().1, "story")));
    }
    linted.exit()
}

fn watch(terminal: Terminal, mut workspace: Workspace) -> Ending {
    let (sender, changes) = channel::<Vec<PathBuf>>();
    let mut watch = Watch::new(workspace.root(), move |paths| drop(sender.send(paths)))?;
    let mut changed = vec![workspace.root().to_owned()];
    loop {
        if watch.follow(&mut workspace.compiler, &changed)? {
            if std::io::stderr().is_terminal() && !terminal.json {
                err("\x1b[2J\x1b[H");
            }
            lint_once(terminal, &workspace);
            err("Watching for changes. Ctrl-C ends it.");
        }
        let Ok(first) = changes.recv() else { return Ok(Exit::SUCCESS) };
        std::thread::sleep(SETTLING);
        changed = first.into_iter().chain(changes.try_iter().flatten()).collect();
    }
}

pub(super) fn format(terminal: Terminal, arguments: &Fmt) -> Ending {
    let changed = yam_operations::format(&arguments.paths, arguments.check)?;
    let is_ok = changed.is_empty() || !arguments.check;
    if !terminal.answered(&json!({"ok": is_ok, "files": changed})) {
        for flow in &changed {
            if arguments.check {
                flow.diff.lines().for_each(|line| out(plain(line)))
            } else {
                err(format!("{} {}", paint::good("formatted"), plain(&flow.file)))
            }
        }
        if !is_ok {
            err(format!("{} would change. Next: {}", counted(changed.len(), "flow"), paint::command("yam fmt")));
        }
    }
    Ok(if is_ok { Exit::SUCCESS } else { Exit::FAILED })
}

pub(super) fn explain(terminal: Terminal, written: &str) -> Ending {
    let upper = written.trim().to_uppercase().replace('-', "_");
    let code = Code::ALL.iter().find(|code| [code.as_str(), &code.as_str()[2..]].contains(&upper.as_str()));
    let code = code.ok_or_else(|| {
        let next = near::hint(&upper, Code::ALL.iter().map(|code| code.as_str()), "the codes are").unwrap_or_default();
        Problem::usage("unknown-code", format!("no diagnostic has the code {written}"), next)
    })?;
    if !terminal.answered(&json!({"code": code, "severity": code.severity(), "explanation": code.explanation()})) {
        out(format!("{}\n{}", paint::strong(format!("{}[{code}]", code.severity())), code.explanation()));
    }
    Ok(Exit::SUCCESS)
}

pub(super) fn serve_editor() -> Ending {
    let serve = async { Ok(yam_lsp::serve(yam_operations::environment()).await) };
    Ok(supervise(serve, &CancellationToken::new(), || false)?)
}
