//! Annotations for GitHub Actions. Its runner reads commands from stderr too, which leaves stdout to `--json`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use yam_formats::run::{Status, StepResult};
use yam_formats::{Located, Severity, shortened};

static IS_WATCHING: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("GITHUB_ACTIONS").is_some_and(|it| it == "true"));

/// The text such that nothing from a page or a flow in it passes for a command to the runner.
pub(super) fn defused(text: String) -> String {
    if !*IS_WATCHING {
        return text;
    }
    let line = |line: &str| {
        let is_command = anstream::adapter::strip_str(line).to_string().trim_start().starts_with("::");
        if is_command { line.replacen(':', "':", 1) } else { line.to_owned() }
    };
    text.split_inclusive('\n').map(line).collect::<String>().replace("##[", "# #[")
}

/// `place` is a file of the project at `root`, and the properties that say where in it.
fn annotate(level: &str, root: &Path, (file, lines): (&str, &[(&str, usize)]), title: &str, message: &str) {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let path = root.join(file);
    let checkout = std::env::var_os("GITHUB_WORKSPACE").map(PathBuf::from);
    let shown = checkout.and_then(|it| path.strip_prefix(it.canonicalize().ok()?).ok()).unwrap_or(Path::new(file));
    let lines: String = lines.iter().filter(|(_, at)| *at > 0).map(|(key, at)| format!(",{key}={at}")).collect();
    let file = property(&shown.to_string_lossy());
    let title = property(title);
    let message = data(&shortened(message, 2000));
    let _ = writeln!(std::io::stderr(), "::{level} file={file}{lines},title={title}::{message}");
}

pub(crate) fn annotate_diagnostics(root: &Path, diagnostics: impl FnOnce() -> Vec<Located>) {
    for it in IS_WATCHING.then(diagnostics).unwrap_or_default() {
        let level = if it.severity == Severity::Error { "error" } else { "warning" };
        let lines = [("line", it.line), ("endLine", it.end_line), ("col", it.column), ("endColumn", it.end_column)];
        // The runner takes columns only within one line.
        let lines = if it.line == it.end_line { &lines[..] } else { &lines[..2] };
        let message = [it.message].into_iter().chain(it.help).collect::<Vec<_>>().join("\n");
        annotate(level, root, (&it.file, lines), it.code.as_str(), &message);
    }
}

pub(super) fn annotate_step(root: &Path, result: &StepResult, is_flaky: bool) {
    let said = result.failure.iter().flat_map(|failure| {
        let findings = failure.findings.iter().map(|finding| format!("{}: {}", finding.about, finding.found));
        [failure.message.clone()].into_iter().chain(findings)
    });
    let (level, verdict) = match result.status {
        Status::Healed => ("warning", "healed"),
        _ if is_flaky => ("warning", "is flaky"),
        _ => ("error", "failed"),
    };
    if *IS_WATCHING {
        let message = [result.text.clone()].into_iter().chain(said).chain(result.notes.clone()).collect::<Vec<_>>();
        let place = (result.file.as_str(), &[("line", result.line as usize)][..]);
        annotate(level, root, place, &format!("{} {verdict}", result.story), &message.join("\n"));
    }
}
