//! Fits the weights of healing, by gradient ascent on the probability of the right answers.

use yam_matching::heal::features::{Feature, Features};
use yam_matching::heal::model::probabilities;

use crate::trials::{Measure, Trial};

const STEPS: usize = 120;
const STEP_SIZE: f64 = 0.6;
/// How hard the weights are drawn towards zero, so that a feature needs several cases to count.
const SHRINKAGE: f64 = 0.1;

/// How much a trial counts. A redesign often has a second control for the same job, which counts as wrong here although
/// it would serve.
fn importance(measure: Measure) -> f64 {
    match measure {
        Measure::Retouch => 0.3,
        Measure::Removal => 1.5,
        Measure::RemovalInRedesign => 0.2,
        _ => 1.0,
    }
}

pub(crate) fn weights(trials: &[&Trial], start: Features) -> Features {
    let mut weights = start;
    let mut squares = Features::default();
    for _ in 0..STEPS {
        let mut slope = Features(weights.0.map(|weight| -SHRINKAGE * weight));
        for trial in trials {
            add_slope(trial, &weights, &mut slope);
        }
        for (at, feature) in Feature::ALL.iter().enumerate() {
            squares.0[at] += slope.0[at].powi(2);
            let weight = weights.0[at] + STEP_SIZE * slope.0[at] / (squares.0[at].sqrt() + f64::EPSILON);
            weights.0[at] = if feature.counts_against() { weight.min(0.0) } else { weight.max(0.0) };
        }
    }
    Features(weights.0.map(|weight| (weight * 100.0).round() / 100.0))
}

/// The slope is the difference between the features that are expected given the right answer, and those expected
/// without it.
fn add_slope(trial: &Trial, weights: &Features, slope: &mut Features) {
    let odds = trial.pairs.odds(weights);
    let Some(own) = odds.first() else { return };
    let right = (0..own.len())
        .filter(|live| trial.live[*live].0 && own[*live] > 0.0)
        .max_by(|a, b| own[*a].total_cmp(&own[*b]));
    // No weights could find an element that was ruled out.
    if trial.can_be_right && right.is_none() {
        return;
    }
    let mut given = odds.clone();
    given[0].fill(0.0);
    if let Some(right) = right {
        given.iter_mut().for_each(|row| row[right] = 0.0);
    }
    let mut given = probabilities(&given);
    if let Some(right) = right {
        given[0][right] = 1.0;
    }
    let expected = probabilities(&odds);
    let pairs = trial.pairs.recorded.iter().flatten().zip(given.iter().flatten().zip(expected.iter().flatten()));
    for (features, (given, expected)) in pairs {
        for (slope, value) in slope.0.iter_mut().zip(features.iter().flat_map(|features| features.0)) {
            *slope += importance(trial.measure) * (given - expected) * value;
        }
    }
}
