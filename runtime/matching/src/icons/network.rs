//! Runs the small convolutional network that `scripts/icons/network.py` fits and describes.
//!
//! `network.bin` holds three layers, each as 8-bit weights (a row for each input) followed by a scale and then a bias
//! for each output. Last comes the chance that a class must reach. All but the weights are little-endian `f32`.

use std::sync::LazyLock;

use super::NAMES;
use super::features::{CHANNELS, Regions, SIDE};

const FILTERS: usize = 48;
const HIDDEN: usize = 288;
/// The filters' answers are pooled over 2 by 2 regions.
const POOLS: usize = SIDE / 2;

static NETWORK: LazyLock<Network> = LazyLock::new(|| Network::read(include_bytes!("network.bin")));

pub(super) struct Guess {
    pub(super) class: usize,
    pub(super) is_sure: bool,
}

struct Network {
    filters: Layer,
    hidden: Layer,
    scores: Layer,
    threshold: f32,
}

struct Layer {
    weights: Vec<f32>,
    biases: Vec<f32>,
}

/// The likeliest class, and whether its chance reaches the threshold.
pub(super) fn classify(regions: &Regions) -> Option<Guess> {
    let network = &*NETWORK;
    let scores = network.scores.apply(&network.hidden.apply(&filter_and_pool(&network.filters, regions)));
    let (class, best) = scores.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))?;
    let chance = 1.0 / scores.iter().map(|score| (score - best).exp()).sum::<f32>();
    Some(Guess { class, is_sure: chance >= network.threshold })
}

/// Each filter's strongest answer in each pool.
fn filter_and_pool(filters: &Layer, regions: &Regions) -> Vec<f32> {
    let mut pooled = vec![0.0_f32; POOLS * POOLS * FILTERS];
    for y in 0..SIDE {
        for x in 0..SIDE {
            let pool = &mut pooled[(y / 2 * POOLS + x / 2) * FILTERS..];
            for (strongest, answer) in pool.iter_mut().zip(filters.apply(&window_around(regions, x, y))) {
                *strongest = strongest.max(answer);
            }
        }
    }
    pooled
}

/// The 3 by 3 regions around one, with zeros beyond the border.
fn window_around(regions: &Regions, x: usize, y: usize) -> Vec<f32> {
    let mut window = Vec::with_capacity(9 * CHANNELS);
    for row in y..y + 3 {
        for column in x..x + 3 {
            let is_inside = (1..=SIDE).contains(&row) && (1..=SIDE).contains(&column);
            let region = if is_inside { &regions[(row - 1) * SIDE + column - 1] } else { &[0.0; CHANNELS] };
            window.extend_from_slice(region);
        }
    }
    window
}

impl Network {
    fn read(mut data: &[u8]) -> Self {
        let filters = Layer::read(&mut data, 9 * CHANNELS, FILTERS);
        let hidden = Layer::read(&mut data, POOLS * POOLS * FILTERS, HIDDEN);
        let scores = Layer::read(&mut data, HIDDEN, NAMES.len() + 1);
        assert_eq!(data.len(), 4, "network.bin was fitted with other sizes or classes");
        Self { filters, hidden, scores, threshold: floats(data)[0] }
    }
}

impl Layer {
    /// Takes one layer off the front of `data`.
    fn read(data: &mut &[u8], inputs: usize, outputs: usize) -> Self {
        let (levels, rest) = data.split_at(inputs * outputs);
        let (scales, rest) = rest.split_at(4 * outputs);
        let (biases, rest) = rest.split_at(4 * outputs);
        *data = rest;
        let scales = floats(scales);
        let weights = levels.iter().zip(scales.iter().cycle());
        let weights = weights.map(|(level, scale)| f32::from(level.cast_signed()) * scale).collect();
        Self { weights, biases: floats(biases) }
    }

    /// Inputs below zero count as zero. That is the network's rectifier, and skipping them saves most of the work.
    fn apply(&self, inputs: &[f32]) -> Vec<f32> {
        let mut outputs = self.biases.clone();
        let sums = outputs.as_mut_slice();
        let count = sums.len();
        for (&input, row) in inputs.iter().zip(self.weights.chunks_exact(count)) {
            if input <= 0.0 {
                continue;
            }
            // A debug build runs this plain loop several times faster than an iterator.
            let mut at = 0;
            while at < count {
                sums[at] += input * row[at];
                at += 1;
            }
        }
        outputs
    }
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four)).collect()
}
