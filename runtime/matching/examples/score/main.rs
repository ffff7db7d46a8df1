//! Scores binding and healing on stored pages, and fits the weights of healing.
//!
//!     cargo run --release -p yam-matching --example score -- [OPTION] FILE...
//!
//! | Option | Does |
//! |---|---|
//! | none | Scores with the weights that Yam has, and lists what was not right |
//! | `--binding` | The same, without healing |
//! | `--leave-one-out` | Scores each application with weights that are fitted to the others |
//! | `--fit` | Prints a new `src/heal/weights.txt` |

#![allow(clippy::print_stdout)]

mod fit;
mod stored;
mod trials;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::thread;

use yam_matching::heal::features::{Feature, Features};
use yam_matching::heal::model::WEIGHTS;

use self::stored::Application;
use self::trials::{Measure, Outcome, Trial};

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    cases: usize,
    can_be_right: usize,
    right: usize,
    wrong: usize,
}

/// The trials of each application, by its name.
fn try_all(files: &[PathBuf], measures: &[Measure]) -> Result<BTreeMap<String, Vec<Trial>>, Box<dyn Error>> {
    let applications = files.iter().map(|file| Application::read(file)).collect::<Result<Vec<_>, _>>()?;
    let of = |application: &Application| application.pages.iter().flat_map(|page| trials::of(page, measures)).collect();
    thread::scope(|scope| {
        let running: Vec<_> = applications.iter().map(|it| (it.name.clone(), scope.spawn(|| of(it)))).collect();
        running.into_iter().map(|(name, trials)| Ok((name, trials.join().map_err(|_| "a trial panicked")?))).collect()
    })
}

fn score(all: &BTreeMap<String, Vec<Trial>>, weights_for: impl Fn(&str) -> Features) -> BTreeMap<Measure, Tally> {
    let mut tallies: BTreeMap<Measure, Tally> = BTreeMap::new();
    for (application, trials) in all {
        let weights = weights_for(application);
        for trial in trials {
            let (outcome, what) = trial.outcome(&weights);
            let tally = tallies.entry(trial.measure).or_default();
            tally.cases += 1;
            tally.can_be_right += usize::from(trial.can_be_right);
            tally.right += usize::from(outcome == Outcome::Right);
            tally.wrong += usize::from(outcome == Outcome::Wrong);
            if outcome != if trial.can_be_right { Outcome::Right } else { Outcome::Refused } {
                println!("{:?} {outcome:?}: {application}/{} -> {what}", trial.measure, trial.case);
            }
        }
    }
    for (measure, Tally { cases, can_be_right, right, wrong }) in &tallies {
        println!("{measure:?}: {right} of {can_be_right} right, {wrong} of {cases} wrong");
    }
    tallies
}

fn main() -> Result<(), Box<dyn Error>> {
    let (options, files): (Vec<String>, Vec<String>) = std::env::args().skip(1).partition(|it| it.starts_with("--"));
    let files: Vec<PathBuf> = files.into_iter().map(PathBuf::from).collect();
    let option = options.first().map_or("", String::as_str);
    let all = try_all(
        &files,
        if option == "--binding" {
            &[]
        } else {
            &[Measure::Healing, Measure::Retouch, Measure::Removal, Measure::RemovalInRedesign]
        },
    )?;
    let fitted_without = |left_out: &str| {
        let others: Vec<&Trial> =
            all.iter().filter(|(name, _)| *name != left_out).flat_map(|(_, trials)| trials).collect();
        fit::weights(&others, Features::default())
    };
    match option {
        "--fit" => {
            Feature::ALL.iter().zip(fitted_without("").0).for_each(|(name, weight)| println!("{weight:6.2} {name}"))
        }
        "--leave-one-out" => drop(score(&all, fitted_without)),
        _ => drop(score(&all, |_| *WEIGHTS)),
    }
    Ok(())
}

#[test]
fn the_stored_pages_score_their_marks() {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/matching/trees");
    let files: Vec<PathBuf> = folder.read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    let tallies = score(&try_all(&files, &[Measure::Healing, Measure::Removal]).unwrap(), |_| *WEIGHTS);
    // A third of the texts on these pages are reworded, often past recognition, and healing refuses those.
    let marks = [
        (Measure::Binding, 0.87),
        (Measure::Replay, 0.995),
        (Measure::Healing, 0.73),
        (Measure::Removal, 0.0),
        (Measure::Absent, 0.0),
    ];
    for (measure, least_right) in marks {
        let tally = tallies[&measure];
        assert!(
            tally.cases >= 70 && tally.right as f64 >= least_right * tally.can_be_right as f64,
            "{measure:?}: {tally:?}"
        );
        assert!(200 * tally.wrong <= tally.cases, "{measure:?}: {tally:?}");
    }
}
