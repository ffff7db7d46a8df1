//! The named features by which a live element is compared with a recorded one. Each is from 0 to 1, and is 0 where
//! either element lacks what it compares.

use yam_formats::bindings::Trait;
use yam_formats::spelled;

use super::looks::{Family, Looks};
use crate::icons;
use crate::vocabulary::{Vocabulary, words};

spelled! {
    Feature {
        Always = "always",
        SameRole = "same role", SameType = "same type", OtherFamily = "other family",
        SameName = "same name", LikeName = "like name",
        /// One name is the other with words added.
        NameWithin = "name within",
        /// No other live element has such a name.
        SoleName = "sole name",
        OtherName = "other name", OtherNumber = "other number",
        /// It had a name, and this has neither one nor an icon for it.
        LostName = "lost name",
        SameId = "same id", SameFieldOrAddress = "same field or address", LikeId = "like id",
        LikeMarks = "like marks", LikeMarksOfIcon = "like marks of icon",
        SameIcon = "same icon", LikeShape = "like shape", OtherIcon = "other icon",
        /// The icon of one stands for the name of the other.
        IconForName = "icon for name",
        LikeLabel = "like label",
        SameRecord = "same record", OtherRecord = "other record",
        LikeSection = "like section", OtherSection = "other section", LikeRegion = "like region",
        LikeBefore = "like before", LikeAfter = "like after", Near = "near", LikeSize = "like size",
        Behind = "behind",
        /// The recorded element had twins, so its name says less and its place more.
        Twin = "twin",
        /// Few elements on the page have its role and type.
        RareKind = "rare kind",
        /// The share of the phrase's words that it has.
        PhraseWords = "phrase words",
        /// The phrase led to the recorded element, and now leads to this one.
        PhraseNamesIt = "phrase names it", PhraseSuggestsIt = "phrase suggests it", PhraseNamesAnother = "phrase names another",
    }
}

impl Feature {
    /// Fitting keeps the weight of such a feature from rising above zero, and that of any other from falling below.
    pub fn counts_against(self) -> bool {
        self.as_str().contains("other") || matches!(self, Self::Always | Self::Twin | Self::LostName | Self::Behind)
    }
}

/// A number for each [`Feature`]: its values for one pair, or the weights.
#[derive(Clone, Copy, Debug)]
pub struct Features(pub [f64; Feature::ALL.len()]);

impl Default for Features {
    fn default() -> Self {
        Self([0.0; Feature::ALL.len()])
    }
}

/// Elements this many pixels apart are half as near as two in one place.
const HALF_AS_NEAR: f64 = 200.0;

impl Features {
    pub(super) fn set(&mut self, feature: Feature, value: impl Into<f64>) {
        self.0[feature as usize] = value.into();
    }

    pub(super) fn get(&self, feature: Feature) -> f64 {
        self.0[feature as usize]
    }

    /// Whether anything but their kind and their place speaks for the two being one.
    pub(super) fn say_what_it_is(&self) -> bool {
        use Feature::*;
        let telling = [
            LikeName,
            SameId,
            SameFieldOrAddress,
            LikeId,
            LikeMarks,
            LikeMarksOfIcon,
            SameIcon,
            LikeShape,
            IconForName,
            LikeLabel,
            PhraseNamesIt,
            PhraseSuggestsIt,
        ];
        telling.into_iter().any(|feature| self.get(feature) > 0.0)
    }

    /// Texts are many and much alike. One is known by its id or its words, or by its label or its classes while it is
    /// built as it was. A figure has no words, since another may say the same.
    pub(super) fn say_which_text_it_is(&self, old: &Looks, holds_a_control: bool) -> bool {
        let is_mostly = |feature: Feature| self.get(feature) > 0.5;
        let has_its_words = !old.names.is_empty() && self.get(Feature::LikeName) > 0.2;
        let is_marked_alike = if old.label.is_empty() {
            is_mostly(Feature::LikeMarks) || is_mostly(Feature::LikeMarksOfIcon)
        } else {
            is_mostly(Feature::LikeLabel)
        };
        let is_built_alike = is_mostly(Feature::SameName)
            || (is_mostly(Feature::SameType) && !holds_a_control && !is_mostly(Feature::OtherName));
        let has_its_icon = is_mostly(Feature::SameIcon) || is_mostly(Feature::LikeShape);
        is_mostly(Feature::SameId)
            || is_mostly(Feature::LikeId)
            || has_its_words
            || has_its_icon
            || (is_marked_alike && is_built_alike)
    }

    pub fn dot(&self, other: &Self) -> f64 {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
    }

    /// `text_is_free` holds when the step reads the element's text, which may therefore be anything.
    pub(super) fn of(old: &Looks, new: &Looks, text_is_free: bool, vocabulary: &Vocabulary) -> Self {
        let mut features = Self::default();
        features.set(Feature::Always, true);
        features.set(Feature::SameRole, new.has_the_same(old, Trait::Role) == Some(true));
        features.set(Feature::SameType, new.has_the_same(old, Trait::Type) == Some(true));
        features.set(Feature::OtherFamily, new.family() != old.family());
        features.compare_names(old, new, text_is_free, vocabulary);
        features.compare_ids(old, new, vocabulary);
        features.compare_icons(old, new, vocabulary);
        features.compare_places(old, new, vocabulary);
        features
    }

    fn compare_names(&mut self, old: &Looks, new: &Looks, text_is_free: bool, vocabulary: &Vocabulary) {
        let pairs = || old.names.iter().flat_map(|a| new.names.iter().map(move |b| (a, b)));
        let likeness = pairs().map(|(a, b)| vocabulary.likeness(a, b)).reduce(f64::max);
        let (was, is) = (old.get(Trait::Name), new.get(Trait::Name));
        let is_same = !was.is_empty() && (was == is || (!old.names.is_empty() && words::of(was) == words::of(is)));
        let is_within =
            |(a, b): (&Vec<String>, &Vec<String>)| vocabulary.share(a, b).max(vocabulary.share(b, a)) == 1.0;
        let numbers = |name: &str| name.replace(|letter: char| !letter.is_numeric(), "");
        let (old_numbers, new_numbers) = (numbers(was), numbers(is));
        self.set(Feature::SameName, is_same);
        self.set(Feature::LikeName, if is_same { 1.0 } else { likeness.unwrap_or_default().powi(2) });
        self.set(Feature::NameWithin, is_same || pairs().any(is_within));
        if !text_is_free {
            self.set(Feature::OtherName, likeness == Some(0.0));
            self.set(
                Feature::OtherNumber,
                !old_numbers.is_empty() && !new_numbers.is_empty() && old_numbers != new_numbers,
            );
        }
        // A label that stood by a field may since have been tied to it.
        let label = |looks: &'_ Looks, other: &Looks| {
            let names = if other.family() == Family::Content { &[] } else { other.names.as_slice() };
            let by_name = names.iter().map(|name| vocabulary.likeness(&looks.label, name));
            by_name.fold(vocabulary.likeness(&looks.label, &other.label), f64::max)
        };
        let labels = label(old, new).max(label(new, old));
        self.set(Feature::LikeLabel, labels.powi(2));
    }

    fn compare_ids(&mut self, old: &Looks, new: &Looks, vocabulary: &Vocabulary) {
        let is_same = |key| new.has_the_same(old, key) == Some(true);
        let ending = |looks: &'_ Looks| {
            looks.get(Trait::Address).trim_end_matches('/').rsplit(['/', '#']).next().map(str::to_owned)
        };
        let has_the_ending = ending(old).is_some_and(|last| !last.is_empty() && Some(last) == ending(new));
        let is_same_id = is_same(Trait::TestId) || is_same(Trait::Id);
        let is_same_field = is_same(Trait::Field) || is_same(Trait::Address) || is_same(Trait::Data) || has_the_ending;
        let likeness = vocabulary.likeness(&old.id, &new.id).max(vocabulary.likeness(&old.data, &new.data));
        self.set(Feature::SameId, is_same_id);
        self.set(Feature::SameFieldOrAddress, is_same_field);
        self.set(Feature::LikeId, likeness.powi(2));
    }

    fn compare_icons(&mut self, old: &Looks, new: &Looks, vocabulary: &Vocabulary) {
        // An icon's marks do for a name, so each side's are looked for in all that the other is known by.
        let has_an_icon = old.names.is_empty() || new.names.is_empty();
        let found = |looks: &Looks, other: &Looks| {
            let telling = if looks.marks.is_empty() && has_an_icon { &looks.all_words } else { &looks.marks };
            vocabulary.share(telling, &other.all_words)
        };
        let marks = found(old, new).midpoint(found(new, old));
        self.set(if has_an_icon { Feature::LikeMarksOfIcon } else { Feature::LikeMarks }, marks);

        let is_same_icon = new.has_the_same(old, Trait::Icon);
        let are_drawn = new.has_the_same(old, Trait::Shape).is_some();
        let shapes = if are_drawn { icons::likeness(old.get(Trait::Shape), new.get(Trait::Shape)) } else { 0.0 };
        let stands_for = |icon: &Looks, named: &Looks| {
            let says = |term: &Vec<String>| named.names.iter().any(|name| vocabulary.share(term, name) == 1.0);
            named.icon_terms.is_empty() && icon.icon_terms.iter().any(says)
        };
        self.set(Feature::SameIcon, is_same_icon == Some(true));
        self.set(Feature::LikeShape, shapes.powi(4));
        self.set(Feature::OtherIcon, is_same_icon == Some(false));
        self.set(Feature::IconForName, stands_for(old, new) || stands_for(new, old));
        let showed_a_name =
            !old.get(Trait::Name).is_empty() && old.get(Trait::Icon).is_empty() && old.get(Trait::Shape).is_empty();
        let has_no_name = new.get(Trait::Name).is_empty() && new.get(Trait::Caption).is_empty();
        self.set(Feature::LostName, showed_a_name && has_no_name && !stands_for(new, old));
    }

    fn compare_places(&mut self, old: &Looks, new: &Looks, vocabulary: &Vocabulary) {
        let texts = |key, a: &[String], b: &[String]| {
            if new.has_the_same(old, key) == Some(true) { 1.0 } else { vocabulary.likeness(a, b).powi(2) }
        };
        let pair = |looks: &Looks, key| {
            let (first, second) = looks.get(key).split_once(' ')?;
            first.parse::<f64>().ok().zip(second.parse::<f64>().ok()).filter(|(a, b)| a.is_finite() && b.is_finite())
        };
        let like_section = |title: &Vec<String>| old.sections.first().map(|was| vocabulary.likeness(was, title));
        let sections: Vec<f64> = new.sections.iter().filter_map(like_section).collect();
        self.set(Feature::SameRecord, new.is_in_the_record_of(old) == Some(true));
        self.set(Feature::OtherRecord, new.is_in_the_record_of(old) == Some(false));
        self.set(Feature::LikeSection, sections.first().map_or(0.0, |likeness| likeness.powi(2)));
        self.set(Feature::OtherSection, sections.iter().copied().reduce(f64::max) == Some(0.0));
        self.set(Feature::LikeRegion, words::overlap(&old.region, &new.region));
        self.set(Feature::LikeBefore, texts(Trait::Before, &old.before, &new.before));
        self.set(Feature::LikeAfter, texts(Trait::After, &old.after, &new.after));
        if let Some((was, is)) = pair(old, Trait::At).zip(pair(new, Trait::At)) {
            self.set(Feature::Near, HALF_AS_NEAR / (HALF_AS_NEAR + (was.0 - is.0).hypot(was.1 - is.1)));
        }
        if let Some((was, is)) = pair(old, Trait::Size).zip(pair(new, Trait::Size)) {
            let ratio = |a: f64, b: f64| a.min(b).max(1.0) / a.max(b).max(1.0);
            self.set(Feature::LikeSize, (ratio(was.0, is.0) * ratio(was.1, is.1)).sqrt());
        }
    }
}
