//! What a line may mean, judged from its parts: the words that hint at each action, the values and elements that
//! the action needs, and the kinds of element that it suits.

use std::sync::LazyLock;

use yam_formats::near;
use yam_formats::plan::step::Action;
use yam_formats::plan::step::Action::*;

use super::parts::{Parts, Phrase};
use crate::pattern::with_s;
use crate::print::Facts;
use crate::token::is_key;

struct Intent {
    action: Action,
    /// `key=value` is a fact. A bare key is a part that the line must supply.
    facts: &'static str,
    /// One word of each group must be in the line. A word that ends in `?` is a weak hint, and a group that ends
    /// in a lone `?` may be missing.
    cues: &'static [&'static str],
    /// The nouns of the elements that it suits.
    suits: &'static str,
}

const fn intent(action: Action, facts: &'static str, cues: &'static [&'static str], suits: &'static str) -> Intent {
    Intent { action, facts, cues, suits }
}

const PRESSABLE: &str = "button link icon tab menu item option image card row cell";
const TYPABLE: &str = "field box input textarea textbox editor area bar";
const LISTS: &str = "select dropdown list combobox picker menu";
const TICKABLE: &str = "box checkbox toggle switch radio option";
const CLICK: &str = "click tap hit press push activate trigger follow select? choose? pick? use? ?";
const DIALOG: &str = "dialog alert popup pop prompt confirmation confirm";
const KEEP: &str = "remember save store capture keep record note read get grab extract copy put? take? call?";
const KEEP_A_PICTURE: &str = "take? grab? save? capture? make? ?";
const HISTORY: &str = "go step hit press click navigate return move head take use tap browser history page ?";
const CLAIM: &str = "should must ought expect verify check ensure assert confirm sure see validate need shouldn't \
    is? are? has? have? does? doesn't? isn't? will? supposed";
const WAIT: &str = "wait until till hang pause await hold? once? about? around?";
const EQUAL: &str = "say read equal exactly titled called named show display text? be? is? match?";
const WITHIN: &str = "contain include mention within part somewhere end start begin has? have? at? on? see?";
const ADDRESS: &str = "url address location redirected land path route on? at? bar? up?";

#[rustfmt::skip]
const INTENTS: &[Intent] = &[
    intent(Navigate, "url", &["go open navigate visit load browse head bring launch access jump point? take? start? show? ?", "over up ?"], ""),
    intent(Back, "", &["back backward previous", HISTORY, "again button ?"], ""),
    intent(Forward, "", &["forward next?", HISTORY, "again button ?"], ""),
    intent(Refresh, "", &["refresh reload again? afresh", "page browser tab screen window load ?"], ""),
    intent(Click, "target", &[CLICK, "left? give? single? ?"], PRESSABLE),
    intent(DoubleClick, "target", &["double twice doubleclick dblclick", CLICK, "open? ?"], PRESSABLE),
    intent(RightClick, "target", &["right context secondary rightclick", CLICK], PRESSABLE),
    intent(Hover, "target", &["hover point mouse mouseover cursor pointer rest? move?", "over above at ?"], ""),
    intent(HoverAndClick, "target", &["hover point mouse move reveal", "and then", "click"], ""),
    intent(PressAndHold, "target", &["hold keep long grab?", "press pressed down held click ?"], ""),
    intent(Release, "target", &["release let stop? lift drop?", "go mouse hold ?"], ""),
    intent(DragTo, "target target2", &["drag drop move pull slide put? place? ?", "onto to into over ?"], ""),
    intent(Type, "value target", &["type enter fill write input key put insert paste copy populate provide supply \
        set? give? use? change? replace? ?"], TYPABLE),
    intent(Clear, "target", &["clear erase empty wipe blank delete? remove? out? take?", "everything whatever text \
        contents out ?"], TYPABLE),
    intent(Press, "key", &["press hit tap push strike send type? use? ?", "key ?"], ""),
    intent(Press, "key target", &["press hit tap push strike send? ?", "key ?"], ""),
    intent(KeyDown, "key", &["hold keep held", "down pressed key ?"], ""),
    intent(KeyUp, "key", &["release let lift stop up?", "go key hold ?"], ""),
    intent(Submit, "target", &["submit send post"], "form"),
    intent(Upload, "path target", &["upload attach file add? choose? pick? ?"], "field input"),
    intent(SelectOption, "label target", &["select choose pick set? use? change? switch? make? ?"], LISTS),
    intent(SelectOption, "index target", &["select choose pick", "option index item entry"], LISTS),
    intent(DeselectOption, "label target", &["deselect unselect unpick unchoose remove? drop? take? untick? uncheck?"], LISTS),
    intent(DeselectAll, "target", &["deselect unselect unpick remove clear reset", "all everything every selection"], LISTS),
    intent(SetChecked, "checked=true target", &["check tick enable mark on turn? switch? toggle? select? accept? agree?", "on ?"], TICKABLE),
    intent(SetChecked, "checked=false target", &["uncheck untick disable unmark off turn? switch? toggle? deselect? clear?", "off ?"], TICKABLE),
    intent(ScrollToTop, "", &["scroll jump go? back?", "top up beginning start"], ""),
    intent(ScrollToBottom, "", &["scroll jump go?", "bottom down end"], ""),
    intent(ScrollIntoView, "target", &["scroll view bring?", "until to view screen down up ?"], ""),
    intent(Sleep, "seconds", &["wait sleep pause delay rest idle hold? hang? give? ?", "second sec s ms millisecond minute ?"], ""),
    intent(SwitchWindow, "which=new", &["tab window popup", "new newly opened latest other? second? next?"], ""),
    intent(SwitchWindow, "which=main", &["tab window", "main original first previous back"], ""),
    intent(CloseOtherWindows, "", &["close shut", "tab window", "other rest extra"], ""),
    intent(SwitchFrame, "frame", &["frame iframe", "switch enter go focus move ?"], ""),
    intent(SwitchFrame, "which=main", &["frame iframe", "leave exit out main back parent"], ""),
    intent(ResizeWindow, "width height", &["resize size window viewport browser screen"], ""),
    intent(Quit, "", &["quit exit close shut stop end kill", "app application program"], ""),
    intent(Dialog, "answer=accept", &["accept confirm ok okay yes approve agree acknowledge", DIALOG], ""),
    intent(Dialog, "answer=dismiss", &["dismiss cancel reject decline close no refuse deny", DIALOG], ""),
    intent(Dialog, "answer=accept text", &["answer reply respond type enter fill", DIALOG], ""),
    intent(Read, "from=text target capture", &[KEEP, "text say ?"], ""),
    intent(Read, "from=value target capture", &[KEEP, "value ?"], TYPABLE),
    intent(Read, "from=attribute attribute target capture", &[KEEP, "attribute"], ""),
    intent(Read, "from=title capture", &[KEEP, "title"], ""),
    intent(Read, "from=url capture", &[KEEP, "url address"], ""),
    intent(Evaluate, "script", &["script javascript js evaluate eval", "run execute ?"], ""),
    intent(Screenshot, "", &["screenshot picture snapshot photo snap", KEEP_A_PICTURE], ""),
    intent(Screenshot, "name", &["screenshot picture snapshot photo snap", "named called as under ?", KEEP_A_PICTURE], ""),
    intent(Screenshot, "target", &["screenshot picture snapshot photo snap", "of ?", KEEP_A_PICTURE], ""),
    intent(Api, "request", &["api endpoint request", "call hit send fetch ?"], ""),
    intent(Invoke, "story", &["story scenario flow run invoke", "run do call perform execute ?"], ""),
];

/// Each of these is both an expectation and a wait.
#[rustfmt::skip]
const CLAIMS: &[(&str, &[&str], &str)] = &[
    ("subject=target kind=visible target", &["visible shown show displayed display appear screen see seen loaded load up? for?"], ""),
    ("subject=target kind=hidden target", &["hidden invisible disappear vanish away gone hide closed"], ""),
    ("subject=target kind=present target", &["present exist there"], ""),
    ("subject=target kind=absent target", &["absent missing removed"], ""),
    ("subject=target kind=enabled target", &["enabled clickable active available usable"], ""),
    ("subject=target kind=disabled target", &["disabled greyed grayed inactive unavailable"], ""),
    ("subject=target kind=checked target", &["checked ticked on?"], TICKABLE),
    ("subject=target kind=unchecked target", &["unchecked unticked off"], TICKABLE),
    ("subject=target kind=selected target", &["selected chosen"], ""),
    ("subject=target kind=empty target", &["empty blank"], ""),
    ("subject=target kind=focused target", &["focus focused"], ""),
    ("subject=target kind=expanded target", &["expanded unfolded"], ""),
    ("subject=target kind=collapsed target", &["collapsed folded"], ""),
    ("subject=target kind=invalid target", &["invalid"], ""),
    ("subject=target kind=text expected target", &[EQUAL], ""),
    ("subject=target kind=textContains expected target", &[WITHIN], ""),
    ("subject=target kind=value expected target", &["value hold filled set be? is? equal?"], TYPABLE),
    ("subject=page about=title kind=text expected", &["title titled", EQUAL], ""),
    ("subject=page about=title kind=textContains expected", &["title", WITHIN], ""),
    ("subject=page about=url kind=text expected", &[ADDRESS, EQUAL], ""),
    ("subject=page about=url kind=textContains expected", &[ADDRESS, WITHIN], ""),
    ("subject=page kind=textContains expected", &["see page text screen appear visible shown show"], ""),
];

const NEGATIONS: &str = "not never shouldn't doesn't isn't don't longer cannot can't won't";
/// Words that a rewrite may drop.
const GLUE: &str = "the a an my this that our its it i we you user please now then just kindly also and , to into onto in on of \
    with from for at as be been is are do does will can so there inside within page browser browser's screen current \
    whole entire word words text value following string way all content contents mouse keyboard variable";

const LEAST_SCORE: f32 = 1.5;
/// A line's first word is usually its verb.
const LEADING_WEIGHT: f32 = 2.0;

fn is_form_of(word: &str, cue: &str) -> bool {
    let stem = cue.trim_end_matches('e');
    word == cue
        || (word.starts_with(&stem[..stem.len().saturating_sub(1)])
            && (word == with_s(cue) || word.strip_suffix("ing") == Some(stem)))
}

fn all_cues() -> impl Iterator<Item = &'static str> {
    static CUES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let groups = INTENTS.iter().flat_map(|intent| intent.cues).chain(CLAIMS.iter().flat_map(|claim| claim.1));
        groups
            .chain(&[CLAIM, WAIT])
            .flat_map(|group| group.split(' '))
            .map(|cue| cue.trim_end_matches('?'))
            .filter(|cue| !cue.is_empty())
            .collect()
    });
    CUES.iter().copied()
}

pub(super) fn is_cue(word: &str) -> bool {
    let word = word.to_lowercase();
    all_cues().any(|cue| is_form_of(&word, cue))
}

/// The steps that the parts could make, likeliest first.
pub(super) fn readings(parts: &Parts) -> impl Iterator<Item = (Action, Facts)> + use<> {
    let respelt = |word: &String| {
        if is_cue(word) || word.len() < 4 {
            word.clone()
        } else {
            near::nearest(word, all_cues().filter(|cue| cue.len() > 3))
                .filter(|cue| super::is_a_slip(word, cue))
                .unwrap_or(word)
                .to_owned()
        }
    };
    let line = Line { parts, cues: parts.cues.iter().map(respelt).collect() };
    let actions = INTENTS.iter().filter_map(|intent| line.read(intent, None));
    let claims = CLAIMS.iter().flat_map(|&(facts, cues, suits)| {
        [(Expect, CLAIM), (WaitFor, WAIT)]
            .map(|(action, lead)| line.read(&Intent { action, facts, cues, suits }, Some(lead)))
    });
    let mut readings: Vec<_> = actions.chain(claims.flatten()).filter(|(score, ..)| *score >= LEAST_SCORE).collect();
    readings.sort_by(|a, b| b.0.total_cmp(&a.0));
    let floor = readings.first().map_or(0.0, |best| best.0 * 0.8);
    readings.into_iter().filter(move |(score, ..)| *score >= floor).map(|(_, action, facts)| (action, facts))
}

struct Line<'a> {
    parts: &'a Parts,
    cues: Vec<String>,
}

impl Line<'_> {
    fn has(&self, words: &str) -> bool {
        self.cues.iter().any(|cue| words.split(' ').any(|word| word == cue))
    }

    fn weigh(&self, group: &str) -> Option<f32> {
        let hits = group.split(' ').filter(|cue| *cue != "?").filter_map(|cue| {
            let place = self.cues.iter().position(|word| is_form_of(word, cue.trim_end_matches('?')))?;
            Some(if cue.ends_with('?') { 1.0 } else { 2.0 } * if place == 0 { LEADING_WEIGHT } else { 1.0 })
        });
        hits.reduce(f32::max).or(group.ends_with(" ?").then_some(0.0))
    }

    /// Whether each of the line's words is a cue of the intent or says nothing, so that a rewrite would drop no meaning.
    fn is_explained_by(&self, intent: &Intent, lead: Option<&str>) -> bool {
        let own = intent.cues.iter().copied().chain(lead).chain([GLUE, NEGATIONS]).flat_map(|group| group.split(' '));
        let takes_an_element = intent.facts.contains("target");
        // A phrase of everyday words, such as `the file`, may be the element.
        let last_phrase = self.parts.phrases.iter().all(|phrase| phrase.is_ambient).then(|| self.parts.phrases.last());
        let in_its_phrase = |word: &str| {
            last_phrase.flatten().is_some_and(|phrase| {
                takes_an_element && phrase.text.split(' ').any(|own| own.eq_ignore_ascii_case(word))
            })
        };
        let is_the_name = |word: &str| {
            intent.facts.contains("capture")
                && self.parts.name.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(word))
        };
        self.cues.iter().all(|word| {
            word.is_empty()
                || own.clone().any(|cue| is_form_of(word, cue.trim_end_matches('?')))
                || in_its_phrase(word)
                || is_the_name(word)
        })
    }

    fn read(&self, intent: &Intent, lead: Option<&str>) -> Option<(f32, Action, Facts)> {
        let mut score: f32 =
            intent.cues.iter().copied().chain(lead).map(|group| self.weigh(group)).sum::<Option<f32>>()?;
        if !self.is_explained_by(intent, lead) {
            return None;
        }
        let wanted = intent.facts.split(' ').filter(|fact| fact.starts_with("target")).count();
        let is_only_hinted = lead.is_none() && !intent.cues.iter().any(|group| self.has(group));
        let mut elements = self.elements(wanted, intent.suits, is_only_hinted, &mut score)?.into_iter();
        let mut values = self.parts.values.iter();
        let mut numbers = self.parts.numbers.iter();
        let mut facts = Facts::new();
        for fact in intent.facts.split_whitespace() {
            facts.push(match fact.split_once('=') {
                Some((key, value)) => (key, value.to_owned()),
                None if fact.starts_with("target") => (fact, elements.next()?),
                None if fact == "capture" => {
                    let name = self.parts.name.clone()?;
                    values
                        .next_back()
                        .filter(|last| !last.contains(&name))
                        .inspect(|_| values = self.parts.values.iter());
                    (fact, name)
                }
                None if fact == "seconds" => (fact, self.seconds(numbers.next()?)?),
                None if matches!(fact, "index" | "width" | "height") => (fact, numbers.next()?.clone()),
                None => {
                    let value =
                        values.next().cloned().or_else(|| numbers.next().map(|number| format!("\"{number}\"")))?;
                    score += suitability(fact, value.trim_matches('"'), intent.facts);
                    (fact, value)
                }
            });
        }
        if values.next().or(numbers.next()).is_some() {
            return None;
        }
        match (self.has(NEGATIONS), lead) {
            (true, Some(_)) => facts.push(("negate", "true".to_owned())),
            (true, None) => return None,
            (false, None) if self.has("should must ought") => return None,
            (false, _) => {}
        }
        Some((score, intent.action, facts))
    }

    /// The phrases for `wanted` targets. One that only says where another is joins it.
    fn elements(&self, wanted: usize, suits: &str, is_only_hinted: bool, score: &mut f32) -> Option<Vec<String>> {
        let (ambient, mut named): (Vec<&Phrase>, Vec<&Phrase>) = self.parts.phrases.iter().partition(|p| p.is_ambient);
        if named.len() < wanted {
            named.extend(ambient.last());
            *score -= 3.0;
        }
        if named.len() < wanted {
            return None;
        }
        // `Remove the row` does not clear it, and `Enable the plugin` ticks no box.
        let is_suited = |phrase: &&Phrase| suits.split(' ').any(|noun| noun == phrase.noun);
        if wanted > 0
            && (suits == LISTS || (matches!(suits, TYPABLE | TICKABLE) && self.parts.values.is_empty()))
            && !named.first().is_some_and(is_suited)
        {
            return None;
        }
        // `Use` clicks only what is made to be pressed.
        if wanted > 0 && !suits.is_empty() && is_only_hinted && !named.first().is_some_and(is_suited) {
            return None;
        }
        if wanted > 0
            && !suits.is_empty()
            && let Some(first) = named.first()
        {
            *score += if is_suited(first) { 2.0 } else { -f32::from(crate::phrase::is_element_noun(&first.noun)) };
        }
        let mut texts: Vec<String> = named.iter().take(wanted).map(|phrase| phrase.text.clone()).collect();
        for extra in named.iter().skip(wanted) {
            let says_where = ["in", "of", "under", "inside", "within", "on", "for"].contains(&extra.joint.as_str());
            match texts.last_mut() {
                Some(text) if says_where => *text += &format!(" {} {}", extra.joint, extra.text),
                _ => return None,
            }
        }
        Some(texts)
    }

    fn seconds(&self, number: &str) -> Option<String> {
        let number: f64 = number.parse().ok()?;
        let seconds = if self.has("ms millisecond milliseconds") {
            number / 1000.0
        } else if self.has("minute minutes min") {
            number * 60.0
        } else {
            number
        };
        Some(seconds.to_string())
    }
}

/// How well a value's own look suits the slot.
fn suitability(slot: &str, value: &str, facts: &str) -> f32 {
    let is_address = value.starts_with('/') || value.contains("://") || value.to_lowercase().contains("url");
    let is_file =
        value.rsplit_once('.').is_some_and(|(_, end)| (2..=4).contains(&end.len())) && !value.contains(['@', '{']);
    match slot {
        "url" if is_address => 2.0,
        "url" => -1.5,
        "key" if is_key(value) => 2.0,
        "key" if value.chars().count() > 1 => -4.0,
        "path" if is_file && !is_address => 2.0,
        "path" => -4.0,
        // A path is only part of a URL, so it can be contained but never equal.
        "expected" if facts.contains("about=url") && value.starts_with('/') => {
            1.0 + 2.5 * f32::from(facts.contains("Contains"))
        }
        "expected" if facts.contains("about=url") && !is_address => -2.0,
        _ => 0.0,
    }
}
