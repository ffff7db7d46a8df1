use yam_driver::{Node, Ref, State, Tree};
use yam_formats::Time;
use yam_formats::bindings::{Context, Entry, Platform, Provenance};

use super::{Bar, Lost, Verdict, relocalize, remember};
use crate::features::Page;
use crate::ground::{Found, Phrase, Use};
use crate::vocabulary::Vocabulary;

const GUESTS: [&str; 8] = ["Ann", "Anna", "Bob", "Cy Young", "Dee", "Émile", "田中", "Ann Lee"];
const ACTIONS: [&str; 7] = ["Edit", "Edit copy", "Save", "Save draft", "Send", "Send later", "Open"];

/// A table with a control for each pair of a guest and an action. Its handle says which pair it is for.
fn page(pairs: &[(usize, usize)], (tag, role): (&str, &str)) -> Tree {
    let node = |parent, tag: &str, role: &str, text: &str, handle: usize| Node {
        handle: Some(Ref(handle as u64)),
        parent,
        tag: tag.to_owned(),
        role: role.to_owned(),
        text: text.to_owned(),
        states: 1 << State::Shown as u32 | 1 << State::Block as u32,
        ..Node::default()
    };
    let mut nodes = vec![node(None, "table", "table", "", 1000)];
    for (line, row) in pairs.chunk_by(|a, b| a.0 == b.0).enumerate() {
        let at = nodes.len();
        nodes.extend([
            node(Some(0), "tr", "row", "", 1000 + at),
            node(Some(at), "td", "cell", GUESTS[row[0].0], 1001 + at),
        ]);
        for (column, (guest, action)) in row.iter().enumerate() {
            let (name, rect) = (ACTIONS[*action].to_owned(), [100.0 * column as f64, 30.0 * line as f64, 90.0, 20.0]);
            nodes.push(Node { name, rect, ..node(Some(at), tag, role, ACTIONS[*action], 10 * guest + action) });
        }
    }
    Tree::new(String::new(), nodes)
}

fn pairs(random: &mut fastrand::Rng, guests: &[usize], actions: &[usize]) -> Vec<(usize, usize)> {
    let (mut guests, mut actions) = (guests.to_vec(), actions.to_vec());
    random.shuffle(&mut guests);
    random.shuffle(&mut actions);
    guests.iter().flat_map(|guest| actions.iter().map(|action| (*guest, *action))).collect()
}

#[test]
fn a_shuffled_table_gives_the_same_control_or_none() {
    let mut found = 0;
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (rows, columns) = (random.usize(2..=8), random.usize(1..=4));
        let (guests, actions) =
            (random.choose_multiple(0..GUESTS.len(), rows), random.choose_multiple(0..ACTIONS.len(), columns));
        let (before, target) =
            (page(&pairs(&mut random, &guests, &actions), ("a", "link")), Ref((10 * guests[0] + actions[0]) as u64));
        let context = Context {
            late_scripts: false,
            pattern: String::new(),
            hash: String::new(),
            platform: Platform::Web,
            viewport: None,
            signs: String::new(),
        };
        let entry = Entry {
            context,
            candidates: Vec::new(),
            fingerprint: remember(
                &Page::new(&before, Vocabulary::built_in()),
                &Found::given(before.find(target).unwrap()),
            ),
            recorded_at: Time::EPOCH,
            verified: true,
            provenance: Provenance::free("", ""),
            previous: Vec::new(),
        };
        let mut after = pairs(&mut random, &guests, &actions);
        match seed % 4 {
            0 => {}
            1 => after.retain(|pair| *pair != (guests[0], actions[0])),
            2 => after.retain(|pair| pair.0 != guests[0]),
            _ => after.retain(|pair| pair.1 != actions[0]),
        }
        let (after, phrase) =
            (page(&after, ("button", "button")), Phrase::plain(&format!("the {} link", ACTIONS[actions[0]])));
        let relocalized = relocalize(
            &Page::new(&after, Vocabulary::built_in()),
            &Lost { entry: &entry, phrase: &phrase, purpose: Use::Point, others: &[] },
            Bar { threshold: 0.72, margin: 0.1 },
        );
        if let Some(best) = relocalized.best.filter(|_| relocalized.verdict == Verdict::Found) {
            assert_eq!(after[best.node].handle, Some(target), "seed {seed}");
            found += 1;
        }
    }
    assert!(found >= 65, "only {found} of 75 were found");
}
