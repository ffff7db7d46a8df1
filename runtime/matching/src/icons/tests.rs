use super::{NAMES, likeness, recognise};

/// A sample of the sets that were left out of fitting. Each line is a shape, its class, and any other fair names.
const LEFT_OUT: &str = include_str!("left_out.txt");

const CHEVRON_DOWN: &str = "AAAAAAAAAAAAAAAAUAAABfQAAB99AAB9H0AB9AfQB9AB9B9AAH19AAAf9AAAB9AAAAFAAAAAAAAAAAAAAAAAAA";
const CHEVRON_DOWN_AS_IMAGE: &str =
    "AAAAAAAAAAAAAAAAEAAABbQAAB99AAB9H0AB9AfQB9AB9B9AAH19AAAf9AAAB9AAAAFAAAAAAAAAAAAAAAAAAA";
const CHEVRON_UP: &str = "AAAAAAAAAAAAAAAAAAFAAAAH0AAAH_QAAH19AAH0H0AH0AfQH0AB9H0AAH30AAAfUAAABQAAAAAAAAAAAAAAAA";

#[test]
fn names_icons_of_sets_it_was_not_fitted_to() {
    let (mut right, mut wrong, mut with_a_class) = (0.0, 0.0, 0.0);
    for line in LEFT_OUT.lines() {
        let words: Vec<&str> = line.split(' ').collect();
        let (shape, class, kin) = (words[0], words[1], &words[2..]);
        if class != "other" {
            assert!(NAMES.contains(&class), "{class} is missing from NAMES");
            with_a_class += 1.0;
        }
        match recognise(shape) {
            Some(name) if name == class => right += 1.0,
            Some(name) if !kin.contains(&name) => wrong += 1.0,
            _ => {}
        }
    }
    assert!(right / (right + wrong) >= 0.97, "precision: {right} right, {wrong} wrong");
    assert!(right / with_a_class >= 0.7, "recall: {right} of {with_a_class}");
}

#[test]
fn names_every_prototype() {
    for line in include_str!("prototypes.txt").lines() {
        let (name, shape) = line.split_once(' ').unwrap();
        assert_eq!(recognise(shape), Some(name));
    }
}

#[test]
fn tells_which_way_a_chevron_points() {
    assert_eq!(recognise(CHEVRON_DOWN), Some("chevron-down"));
    assert_eq!(recognise(CHEVRON_UP), Some("chevron-up"));
}

#[test]
fn a_string_that_is_no_shape_has_no_name_and_no_likeness() {
    for text in ["", "trash", &"A".repeat(86), &"!".repeat(86), &"é".repeat(43), &"B".repeat(87)] {
        assert_eq!(recognise(text), None);
        assert_eq!(likeness(text, CHEVRON_DOWN), 0.0);
    }
}

#[test]
fn likeness_falls_as_drawings_differ() {
    assert_eq!(likeness(CHEVRON_DOWN, CHEVRON_DOWN), 1.0);
    assert!(likeness(CHEVRON_DOWN, CHEVRON_DOWN_AS_IMAGE) > 0.95);
    assert!(likeness(CHEVRON_DOWN, CHEVRON_UP) < 0.5);
}
