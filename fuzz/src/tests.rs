//! Runs each target briefly, on valid inputs with a few seeded changes.

use yam_syntax::table::{CONDITIONS, PREDICATES, forms};

/// Pieces that have a meaning to some parser, or that people paste by accident.
const AWKWARD: [&str; 30] = [
    "\"",
    "“",
    "”",
    "'",
    "’",
    "\\",
    "{",
    "}",
    "{a}",
    "\"{a}\"",
    "\"\"",
    ",",
    ".",
    "=",
    " # ",
    " // ",
    "  ",
    "\u{a0}",
    "é",
    "ß",
    "😀",
    "0",
    "-1",
    "1.50",
    "99999999999999999999999",
    "[",
    "]",
    "(",
    ":",
    "null",
];

fn pieces_of(seed: &str) -> Vec<&str> {
    seed.split_inclusive([' ', '"', '.', '\n']).collect()
}

/// Each is one of the seeds with up to three of its pieces dropped, replaced or added to.
fn variations(seeds: &[String], count: usize) -> Vec<String> {
    let known: Vec<&str> = seeds.iter().flat_map(|seed| pieces_of(seed)).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let vary = |seed: &String| {
        let mut pieces: Vec<&str> = pieces_of(seed);
        for _ in 0..random.usize(..=3) {
            let source = if random.bool() { &AWKWARD[..] } else { &known };
            let new = source[random.usize(..source.len())];
            let at = random.usize(..pieces.len());
            match random.u8(..4) {
                0 => pieces[at] = "",
                1 => pieces[at] = new,
                2 => pieces.insert(at, new),
                _ => pieces.insert(at + 1, new),
            }
        }
        pieces.concat()
    };
    seeds.iter().cycle().take(count).map(vary).collect()
}

fn sentences() -> Vec<String> {
    let actions = forms().map(|form| form.example.to_owned());
    let checks = PREDICATES.iter().map(|clause| format!("The box should {}", clause.example));
    let guarded = CONDITIONS.iter().map(|clause| format!("Unless {}, click the box", clause.example));
    actions.chain(checks).chain(guarded).collect()
}

#[test]
fn sentences_print_as_the_same_step() {
    variations(&sentences(), 5000).iter().for_each(|line| crate::sentence(line));
}

#[test]
fn flows_get_answers() {
    let header = "story (tags=a, onFailure=continue): A\ninputs: a: number = 1\n";
    let mut seeds: Vec<String> = sentences().chunks(4).map(|lines| format!("{header}{}", lines.join("\n"))).collect();
    seeds.push(include_str!("../../fixtures/released/flows/booking.flow").to_owned());
    variations(&seeds, 600).iter().for_each(|text| crate::flow(text));
}

#[test]
fn json_paths_are_refused_or_pick() {
    let seeds = ["$.a.0.b", "$.x-y.length", "$..b", "$.a[?@.b > 0].b", "$[\"x-y\"]['\\u0030']"].map(String::from);
    variations(&seeds, 5000).iter().for_each(|path| crate::json_path(path));
}

#[test]
fn trajectories_give_a_draft_or_a_reason() {
    let seed = include_str!("../../fixtures/released/runs/explored/trajectory.jsonl").to_owned();
    variations(&[seed], 300).iter().for_each(|text| crate::trajectory(text.as_bytes()));
}
