//! `yam bindings`.

use std::path::Path;

use serde_json::json;
use yam_formats::{Code, Exit, Problem, counted};
use yam_operations::{Hooks, Workspace};

use super::replay::supervise;
use super::{Ending, Halt};
use crate::arguments::{Bindings, Store};
use crate::render::{Terminal, err, out, paint, plain};

/// A damaged binding would be missing from every answer, so it is reported instead.
fn open(terminal: Terminal, folder: &Path) -> Result<Workspace, Halt> {
    let workspace = Workspace::open(folder)?;
    let mut linted = workspace.lint();
    linted.diagnostics.retain(|found| found.is_error() && matches!(found.code, Code::Binding | Code::Config));
    if linted.diagnostics.is_empty() {
        return Ok(workspace);
    }
    super::project::report(terminal, &workspace, &linted);
    Err(Halt::Reported(linted.exit()))
}

/// The plan is compiled against one folder of bindings, so another is refused and never silently passed over.
pub(super) fn ensure_own_store(store: &Store, root: &Path, own: &str) -> Result<(), Problem> {
    let of_environment = std::env::var_os("YAM_BINDINGS").filter(|folder| !folder.is_empty()).map(Into::into);
    let Some(asked) = store.bindings_folder.clone().or(of_environment) else { return Ok(()) };
    if asked == Path::new(own)
        || asked.canonicalize().ok().zip(root.join(own).canonicalize().ok()).is_some_and(|(a, b)| a == b)
    {
        return Ok(());
    }
    let message =
        format!("--dir or YAM_BINDINGS names {}, but the project keeps its bindings in {own}", asked.display());
    Err(Problem::usage("other-store", message, "set `bindings.dir` in yam.config.yaml instead"))
}

pub(super) fn run(terminal: Terminal, command: Bindings, store: &Store) -> Ending {
    let open = |terminal, folder: &Path| {
        let workspace = open(terminal, folder)?;
        ensure_own_store(store, workspace.root(), &workspace.compiler.config().bindings.dir)?;
        Ok::<_, Halt>(workspace)
    };
    match command {
        Bindings::List(folder) => list(terminal, &open(terminal, &folder.dir)?),
        Bindings::Show { id, folder } => {
            let binding = open(terminal, &folder.dir)?.binding(&id)?;
            if !terminal.answered(&binding) {
                out(binding.to_text().trim_end());
            }
        }
        Bindings::Verify { folder, id, session } => {
            let workspace = open(terminal, &folder.dir)?;
            let hooks = Hooks::default();
            let session = (*session).into();
            let results = supervise(workspace.verify_bindings(&id, &session, &hooks), &hooks.stop, || false)?;
            let count = |ok| results.iter().filter(|result| result.ok == ok).count();
            if !terminal.answered(&json!({"results": results})) {
                for result in &results {
                    let mark =
                        result.ok.map_or(paint::faint("–"), |ok| if ok { paint::good("✓") } else { paint::bad("✗") });
                    let detail = result.detail.clone().or(result.by.map(|by| format!("by {by}"))).unwrap_or_default();
                    out(format!(
                        "{mark} {}  {}  {}",
                        plain(&result.id),
                        paint::faint(plain(&result.page)),
                        plain(&detail)
                    ));
                }
                err(format!(
                    "\n{} found, {} not found, {} not checked",
                    count(Some(true)),
                    count(Some(false)),
                    count(None)
                ));
            }
            return Ok(if count(Some(false)) == 0 { Exit::SUCCESS } else { Exit::FAILED });
        }
        Bindings::Prune { folder, apply, used_in } => {
            let pruned = open(terminal, &folder.dir)?.prune(&used_in, apply)?;
            super::recording::recompile(&folder.dir)?;
            if !terminal.answered(&pruned) {
                pruned.unused.iter().for_each(|id| out(plain(id)));
                err(match (pruned.unused.len(), apply) {
                    (0, _) => "Every binding is in use.".to_owned(),
                    (count, true) => format!("{} {}.", paint::good("Removed"), counted(count, "binding")),
                    (count, false) => format!(
                        "No flow uses {}. Next: {}",
                        counted(count, "binding"),
                        paint::command("yam bindings prune --apply")
                    ),
                });
            }
        }
    }
    Ok(Exit::SUCCESS)
}

fn list(terminal: Terminal, workspace: &Workspace) {
    let listing = workspace.list_bindings();
    if terminal.answered(&listing) {
        return;
    }
    let width = listing.bindings.iter().map(|listed| listed.id.chars().count()).max().unwrap_or_default().min(40);
    for listed in &listing.bindings {
        let doubt = if listed.verified { String::new() } else { format!("  {}", paint::wary("unverified")) };
        out(format!(
            "{:width$}  {}  {}{doubt}",
            plain(&listed.id),
            plain(&listed.phrases.join(", ")),
            paint::faint(plain(&listed.pages.join(" ")))
        ));
    }
    err(format!("{} in {}/", counted(listing.bindings.len(), "binding"), listing.dir));
}
