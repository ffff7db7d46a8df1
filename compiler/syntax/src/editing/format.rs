//! Lays a flow out. It changes space, the shape of quotes and the case of keywords, and never a word.

use yam_formats::{Lines, collapsed};

use crate::outline::{Header, header, is_blank, is_comment, outline};
use crate::signature::{SignatureLine, signature_line, split_items};
use crate::token::{self, Kind, Words};

const INDENT: &str = "  ";

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Header,
    /// A signature, or a line outside any block.
    Flush,
    Indented,
}

struct Line {
    text: String,
    /// `None` for a comment, which goes with what follows it.
    part: Option<Part>,
    was_indented: bool,
    follows_gap: bool,
}

/// The file keeps the line ending that its first line has.
pub fn format(text: &str) -> String {
    let lines = read(text);
    let mut parts = vec![Part::Flush; lines.len()];
    for (index, line) in lines.iter().enumerate().rev() {
        let below = lines.get(index + 1).filter(|next| !next.follows_gap).map(|_| parts[index + 1]);
        let alone = if line.was_indented { Part::Indented } else { Part::Flush };
        let ends_a_story = line.was_indented && !line.follows_gap && index > 0 && below == Some(Part::Header);
        let by_position = if ends_a_story { alone } else { below.unwrap_or(alone) };
        parts[index] = line.part.unwrap_or(by_position);
    }
    let ending = Lines::new(text).ending();
    let mut formatted = String::with_capacity(text.len());
    for (index, line) in lines.iter().enumerate() {
        if let Some(above) = index.checked_sub(1) {
            let introduces = lines[above].part.is_none() && parts[above] == Part::Header;
            formatted += if line.follows_gap || parts[index] == Part::Header && !introduces { ending } else { "" };
        }
        formatted.extend([if parts[index] == Part::Indented { INDENT } else { "" }, &line.text, ending]);
    }
    formatted
}

fn read(text: &str) -> Vec<Line> {
    let blocks = outline(text).blocks;
    let mut blocks = blocks.iter().peekable();
    let mut lines = Vec::new();
    let mut follows_gap = false;
    let mut kind = None;
    for (written, number) in Lines::new(text).iter().zip(1..) {
        let line = written.trim_matches(is_blank);
        if line.is_empty() {
            follows_gap = true;
            continue;
        }
        let opened = blocks.next_if(|block| block.line == number);
        kind = opened.map(|block| block.kind).or(kind);
        let (text, part) = match (kind, signature_line(line)) {
            _ if is_comment(line) => (None, None),
            _ if opened.is_some() => (header(line).and_then(tidy_header), Some(Part::Header)),
            (None, _) => (None, Some(Part::Flush)),
            (Some(kind), _) if !kind.has_steps() => (None, Some(Part::Indented)),
            (_, Some(signature)) => (tidy_signature(&signature, line), Some(Part::Flush)),
            _ => (tidy_sentence(line), Some(Part::Indented)),
        };
        let text = text.unwrap_or_else(|| line.to_owned());
        let was_indented = written.starts_with([' ', '\t']) && kind.is_some();
        lines.push(Line { text, part, was_indented, follows_gap: std::mem::take(&mut follows_gap) });
    }
    lines
}

/// A line with a mistake is left for its writer, here and below.
fn tidy_header(header: Header) -> Option<String> {
    let is_sound = header.has_colon && header.keyword.eq_ignore_ascii_case(header.kind.as_str());
    let meta = header.meta.map(|meta| format!(" ({})", split_items(meta).collect::<Vec<_>>().join(", ")));
    (is_sound && !header.name.is_empty())
        .then(|| format!("{}{}: {}", header.kind, meta.unwrap_or_default(), collapsed(header.name)))
}

fn tidy_signature(signature: &SignatureLine, line: &str) -> Option<String> {
    let mut declared = Vec::new();
    let mut mistakes = Vec::new();
    signature.read(line, &mut declared, &mut mistakes);
    let items = split_items(signature.items).zip(&declared).map(|(item, declared)| {
        let default = item.split_once('=').map(|(_, default)| format!(" = {}", default.trim()));
        format!("{}: {}{}", declared.name, declared.parameter.kind, default.unwrap_or_default())
    });
    (mistakes.is_empty() && !declared.is_empty())
        .then(|| format!("{}: {}", signature.keyword.to_lowercase(), items.collect::<Vec<_>>().join(", ")))
}

fn tidy_sentence(line: &str) -> Option<String> {
    let tokens = token::tokens(line, line);
    let words = Words { source: line, tokens: &tokens };
    let mut tidy = String::with_capacity(line.len());
    for (index, token) in tokens.iter().enumerate() {
        tidy.extend((index > 0 && tokens[index - 1].span.end < token.span.start).then_some(' '));
        match token.kind {
            Kind::Unclosed => return None,
            Kind::Quoted if !words.inside(index).contains('"') => tidy.extend(["\"", words.inside(index), "\""]),
            _ => tidy += words.text(index),
        }
    }
    let comment = token::comment(line, line, &tokens);
    let full_stop = &line[words.span().end as usize..line.len() - comment.len()];
    tidy.extend([full_stop.trim_end_matches(is_blank), if comment.is_empty() { "" } else { INDENT }, comment]);
    // Whether `#` starts a comment depends on the space around it.
    let again = token::tokens(&tidy, &tidy);
    (Words { source: &tidy, tokens: &again }.clean() == words.clean() && header(&tidy).is_none()).then_some(tidy)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse_story;

    #[test]
    fn lays_a_flow_out() {
        let untidy = "\n  # Accounts\nSTORY( idempotent ,tags=a ) :  Sign   in\n\tInputs:user:String=\"a,  b\",n :number\n\
            # First\nType  “x  y”\u{a0}into the field. // why\n\n\n    Go back\n  # Later: more\n# Next\ntest: All\nSign in";
        let tidy = "# Accounts\nstory (idempotent, tags=a): Sign in\ninputs: user: string = \"a,  b\", n: number\n  # First\n  \
            Type \"x  y\" into the field.  // why\n\n  Go back\n  # Later: more\n\n# Next\ntest: All\n  Sign in\n";
        assert_eq!(format(untidy), tidy);
        assert_eq!(format(&untidy.replace('\n', "\r\n")), tidy.replace('\n', "\r\n"));
    }

    /// All that a flow says, without where it says it.
    fn meaning(text: &str) -> String {
        let block = |block: &crate::Block| {
            let mut story = parse_story(&text[block.span.range()], &[]);
            story.steps.iter_mut().for_each(|step| step.step.line = 0);
            let steps: Vec<_> = story.steps.iter().map(|step| &step.step).collect();
            let members: Vec<_> = block.members.iter().map(|member| &member.text).collect();
            let errors: Vec<_> = story.diagnostics.iter().map(|error| error.code).collect();
            format!("{:?}", (block.kind, &block.name.text, members, &story.meta, story.signature(), steps, errors))
        };
        outline(text).blocks.iter().map(block).collect()
    }

    #[test]
    fn formatting_is_idempotent_and_keeps_meaning_and_comments() {
        let lines = [
            "story (tags=a, b): One",
            "Test: All",
            "scenario Two",
            "inputs: a: string = \"x\", b: number",
            "# remark",
            "",
            "Click the Order # field",
            "Type “a \"b\"” into the box # remark",
            "Only if {a} is 3 , wait 5s.",
            "Run the \"One\" story with a=“x”",
            "Go to \"/\" . // remark",
        ];
        let noise =
            [" ", "  ", "\t", "\u{a0}", "\u{200b}", "#", ".", "\"", "“", ",", ":", "\n", "\r\n", "\\", "(", ")"];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..600 {
            let mut text: String = (0..6).map(|_| format!("\n{}", random.choice(lines).unwrap())).collect();
            for _ in 0..random.usize(..6) {
                text.insert_str(text.floor_char_boundary(random.usize(..text.len())), random.choice(noise).unwrap());
            }
            let text = format!("story: Zero{text}");
            let formatted = format(&text);
            assert_eq!(format(&formatted), formatted, "{text:?}");
            assert_eq!(meaning(&formatted), meaning(&text), "{text:?}");
            assert_eq!(formatted.matches("remark").count(), text.matches("remark").count(), "{text:?}");
        }
    }
}
