//! How a recording or a healing ended.

use yam_formats::bindings::healing::{Repair, Report};
use yam_formats::{Exit, counted};
use yam_operations::{CaptureAnswer, HEAL_FOLDER, RecordAnswer};

use super::{err, paint, plain, shell_word};

pub(crate) fn record_summary(answer: &RecordAnswer) {
    let written = counted(answer.report.written.len(), "binding");
    err(match answer.exit {
        Exit::SUCCESS if answer.report.written.is_empty() => format!(
            "\n{}  every element was bound already. Next: {}",
            paint::good("Recorded"),
            paint::command("yam run")
        ),
        Exit::SUCCESS => {
            format!("\n{}  {written} written. Next: {}", paint::good("Recorded"), paint::command("yam run"))
        }
        _ => format!("\n{}  {written} written, for the steps that got through", paint::bad("Not finished")),
    });
    match &answer.review {
        Some((page, 0)) => err(format!("Pictures of the elements are in {page}")),
        Some((page, inferred)) => err(format!(
            "{} {} inferred; check the pictures in {page}",
            paint::wary("note:"),
            if *inferred == 1 { "1 was".to_owned() } else { format!("{inferred} were") }
        )),
        None => {}
    }
}

pub(crate) fn capture_summary(answer: &CaptureAnswer) {
    let (steps, written) = (counted(answer.steps.len(), "step"), counted(answer.written.len(), "binding"));
    err(format!("\n{}  {steps} in {}, and {written}", paint::good("Recorded"), plain(&answer.file)));
    if answer.review > 0 {
        err(format!(
            "{} read the `// review:` comments in it; they stand for what has no sentence",
            paint::wary("note:")
        ));
    }
    let inputs: String = answer.inputs.iter().map(|name| format!("YAM_INPUT_{}=… ", name.to_uppercase())).collect();
    err(format!("Next: {}", paint::command(format!("{inputs}yam run --flow {}", shell_word(&answer.file)))));
}

fn repair(repair: &Repair) {
    let verdict = if repair.outcome.is_mended() {
        paint::good("REPAIRED")
    } else {
        paint::bad(repair.outcome.as_str().to_uppercase().replace('-', " "))
    };
    err(format!("\n{verdict}  {}", paint::strong(plain(repair.phrase.as_ref().unwrap_or(&repair.id)))));
    let scored = |what: &Option<String>, score: Option<f64>| {
        what.as_ref().map(|what| what.clone() + &score.map(|score| format!("  {score:.2}")).unwrap_or_default())
    };
    let rows = [
        ("now", scored(&repair.element, repair.score)),
        (
            "runner-up",
            scored(&repair.runner_up, repair.runner_up_score).or(repair.element.as_ref().map(|_| "none".to_owned())),
        ),
        ("why", repair.message.clone()),
        ("page", repair.url.clone()),
        ("picture", repair.picture.clone()),
    ];
    for (about, fact) in rows.into_iter().filter_map(|(about, fact)| Some((about, fact?))) {
        err(format!("    {}  {}", paint::faint(format!("{about:9}")), plain(&fact)));
    }
}

pub(crate) fn heal_summary(report: &Report) {
    report.results.iter().for_each(repair);
    let (mended, left) = (report.totals.repaired + report.totals.regrounded, report.totals.unrepaired);
    let (repairs, rest) =
        (counted(mended, "repair"), if left == 0 { String::new() } else { format!(", {left} unrepaired") });
    err(match (mended, left) {
        (0, 0) => format!("{}  run {} left no binding broken", paint::good("Nothing to repair"), report.run_id),
        (0, _) => format!("\n{}  {}", paint::bad("Not repaired"), counted(left, "element")),
        _ if report.applied => {
            format!("\n{}  {repairs} written{rest}. Next: {}", paint::good("Healed"), paint::command("yam run"))
        }
        _ => format!(
            "\n{}  {repairs}{rest}; see {HEAL_FOLDER}/report.md\nNext: {}, which replays again, or {}",
            paint::good("Proposed"),
            paint::command("yam heal --apply"),
            paint::command(format!("patch -p1 < {HEAL_FOLDER}/bindings.diff")),
        ),
    });
}
