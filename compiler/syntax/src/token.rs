//! Cuts one line into words, quoted values, references and numbers.

use logos::Logos;
use yam_formats::Span;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s\u{200b}\u{feff}]+")]
pub(crate) enum Kind {
    #[regex(r#""([^"\\]|\\.)*""#)]
    #[regex(r#"[“”„]([^“”\\]|\\.)*[“”]"#)]
    Quoted,
    #[regex(r#"\{[^{}"]*\}"#)]
    Reference,
    #[regex(r"-?[0-9]+(\.[0-9]+)?", priority = 3)]
    Number,
    #[regex(r#"[^\s\u{200b}\u{feff}"“”„{,=]+"#)]
    #[regex(r"[{,=]")]
    Word,
    /// An object or a list, written with no quotes around it.
    Json,
    /// A quote that nothing closes.
    #[regex(r#"["“”„]"#)]
    Unclosed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token {
    pub kind: Kind,
    /// The [`word_id`] of its text.
    pub word: u64,
    pub span: Span,
    /// It starts as a path or a URL does.
    pub is_address: bool,
    /// It is a number with a currency's sign or a percent sign.
    pub is_amount: bool,
    /// It has a `+` after its first letter, as `Control+A` does.
    pub is_combination: bool,
}

pub(crate) const NUMBER_WORDS: &str = "zero one two three four five six seven eight nine ten eleven twelve";

const NAMED_KEYS: &str = "enter return tab escape esc backspace delete space home end pageup pagedown arrowup arrowdown \
    arrowleft arrowright shift control ctrl alt meta cmd f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12";

/// Whether the text names a key that types no letter, or a combination that starts with one.
pub(crate) fn is_key(text: &str) -> bool {
    let first = text.split('+').next().unwrap_or_default();
    NAMED_KEYS.split(' ').any(|key| key.eq_ignore_ascii_case(first))
}

impl Token {
    pub(crate) fn may_be_a_key(&self) -> bool {
        self.is_combination || NAMED_KEYS.split(' ').any(|key| word_id(key) == self.word)
    }

    /// The number that a word such as `three` spells.
    pub(crate) fn number_word(&self) -> Option<usize> {
        NUMBER_WORDS.split(' ').position(|word| word_id(word) == self.word)
    }
}

/// Words compare by a hash that ignores case, so that tokens borrow nothing and a parser can outlive a line.
pub(crate) fn word_id(word: &str) -> u64 {
    let folded = word.chars().flat_map(char::to_lowercase).map(|c| if c == '’' { '\'' } else { c });
    let mix = |hash: u64, unit: u32| (hash ^ u64::from(unit)).wrapping_mul(0x0100_0000_01b3);
    const SEED: u64 = 0xcbf2_9ce4_8422_2325;
    if word.is_ascii() {
        word.bytes().map(|byte| byte.to_ascii_lowercase().into()).fold(SEED, mix)
    } else {
        folded.map(u32::from).fold(SEED, mix)
    }
}

/// Some tokens, and the text that their spans point into.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a> {
    pub source: &'a str,
    pub tokens: &'a [Token],
}

impl<'a> Words<'a> {
    pub(crate) fn len(self) -> usize {
        self.tokens.len()
    }

    pub(crate) fn slice(self, range: impl std::slice::SliceIndex<[Token], Output = [Token]>) -> Self {
        Self { tokens: self.tokens.get(range).unwrap_or_default(), ..self }
    }

    /// The token's text, or nothing past the end.
    pub(crate) fn text(self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| &self.source[token.span.range()])
    }

    pub(crate) fn kind(self, index: usize) -> Option<Kind> {
        self.tokens.get(index).map(|token| token.kind)
    }

    pub(crate) fn is_value(self, index: usize) -> bool {
        matches!(self.kind(index), Some(Kind::Quoted | Kind::Reference | Kind::Json))
    }

    /// Whether the token is one of the space-separated `words`, in any case.
    pub(crate) fn is(self, index: usize, words: &str) -> bool {
        let text = self.text(index).as_bytes();
        words.as_bytes().split(|byte| *byte == b' ').any(|word| word.eq_ignore_ascii_case(text))
    }

    pub(crate) fn span(self) -> Span {
        let ends = self.tokens.first().zip(self.tokens.last());
        ends.map_or(Span::default(), |(first, last)| first.span.to(last.span))
    }

    /// What stands between the quotes or braces of a token.
    pub(crate) fn inside(self, index: usize) -> &'a str {
        if self.kind(index) == Some(Kind::Json) {
            return self.text(index);
        }
        let mut characters = self.text(index).chars();
        characters.next();
        characters.next_back();
        characters.as_str()
    }

    /// The text with single spaces, straight quotes and straight apostrophes. Inside quotes it stays as typed.
    pub(crate) fn clean(self) -> String {
        let mut clean = String::with_capacity(self.span().range().len());
        for (index, token) in self.tokens.iter().enumerate() {
            if index > 0 && self.tokens[index - 1].span.end < token.span.start {
                clean.push(' ');
            }
            match self.text(index) {
                text if text.is_ascii() || text.starts_with('"') || token.kind == Kind::Json => clean.push_str(text),
                _ if token.kind == Kind::Quoted => {
                    clean += &format!("\"{}\"", self.inside(index).replace("\\\"", "\"").replace('"', "\\\""));
                }
                text => clean += &text.replace('’', "'"),
            }
        }
        clean
    }
}

/// The tokens of `line`, a slice of `source`, without a final full stop or comment.
pub(crate) fn tokens(source: &str, line: &str) -> Vec<Token> {
    let offset = Span::of(line, source).start;
    let mut tokens = Vec::with_capacity(12);
    let mut lexer = Kind::lexer(line);
    while let Some(kind) = lexer.next() {
        let span = Span::new(lexer.span().start, lexer.span().end);
        if starts_comment(line, span, &tokens) {
            break;
        }
        let mut kind = kind.unwrap_or(Kind::Word);
        if let Some(rest) =
            json_length(&line[lexer.span().start..]).and_then(|all| all.checked_sub(lexer.slice().len()))
        {
            lexer.bump(rest);
            kind = Kind::Json;
        }
        push(&mut tokens, kind, lexer.slice(), span.start + offset);
    }
    if let Some(last) = tokens.pop_if(|last| last.kind == Kind::Word) {
        let text = &source[last.span.range()];
        let kept = text.strip_suffix('.').filter(|rest| !rest.ends_with('.')).unwrap_or(text);
        if !kept.is_empty() {
            let is_number =
                kept.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') && kept.parse::<f64>().is_ok();
            push(&mut tokens, if is_number { Kind::Number } else { Kind::Word }, kept, last.span.start);
        }
    }
    tokens
}

/// How long the JSON object or list is that the text starts with. It may hold references, so only its brackets and quotes
/// are looked at.
fn json_length(text: &str) -> Option<usize> {
    let second = text.strip_prefix(['{', '['])?.trim_start().chars().next()?;
    if !(if text.starts_with('{') { "\"}" } else { "\"{]" }).contains(second) {
        return None;
    }
    let mut depth = 0;
    let mut is_in_quotes = false;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_quotes = !is_in_quotes,
            b'{' | b'[' if !is_in_quotes => depth += 1,
            b'}' | b']' if !is_in_quotes && depth == 1 => return Some(at + 1),
            b'}' | b']' if !is_in_quotes => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The comment that ends `line`, whose tokens these are, or else its empty end.
pub(crate) fn comment<'a>(source: &str, line: &'a str, tokens: &[Token]) -> &'a str {
    let start = Span::of(line, source).start;
    let rest = &line[tokens.last().map_or(0, |last| (last.span.end - start) as usize)..];
    &rest[rest.find(['#', '/']).unwrap_or(rest.len())..]
}

/// `5s` and `800x600` are several tokens, although no space parts them.
fn push(tokens: &mut Vec<Token>, kind: Kind, text: &str, start: u32) {
    let is_number = |part: &str| part.starts_with(|c: char| c.is_ascii_digit()) && part.parse::<f32>().is_ok();
    if kind == Kind::Word && text.starts_with(|c: char| c.is_ascii_digit()) {
        if let Some(number) = text.strip_suffix("ms").filter(|number| is_number(number)) {
            push(tokens, Kind::Number, number, start);
            return push(tokens, Kind::Word, "ms", start + number.len() as u32);
        }
        let seconds = text.strip_suffix('s').map(|number| (number, ""));
        let parts = seconds.or(text.split_once('x').filter(|(_, height)| is_number(height)));
        if let Some((first, last)) = parts.filter(|(first, _)| is_number(first)) {
            let middle = start + first.len() as u32;
            push(tokens, Kind::Number, first, start);
            push(tokens, Kind::Word, &text[first.len()..=first.len()], middle);
            if !last.is_empty() {
                push(tokens, Kind::Number, last, middle + 1);
            }
            return;
        }
    }
    let word = if matches!(kind, Kind::Word | Kind::Number) { word_id(text) } else { 0 };
    let is_address = text.starts_with('/') || text.starts_with("http://") || text.starts_with("https://");
    tokens.push(Token {
        is_amount: text.strip_prefix(['$', '€', '£']).or(text.strip_suffix(['%', '€'])).is_some_and(is_number),
        is_combination: text.bytes().skip(1).any(|byte| byte == b'+'),
        kind,
        word,
        is_address,
        span: Span { start, end: start + text.len() as u32 },
    });
}

/// `//` between spaces always does. `#` can be part of a name, as in `the Order # field`, so it must also be set
/// apart, or follow what ends a sentence.
fn starts_comment(line: &str, span: Span, before: &[Token]) -> bool {
    let marker = &line[span.range()];
    let after = &line[span.end as usize..];
    let head = &line[..span.start as usize];
    if !matches!(marker, "//" | "#") || !head.ends_with(char::is_whitespace) {
        return false;
    }
    let after_value = before.last().is_some_and(|token| token.kind != Kind::Word);
    let after_noun = head.split_whitespace().next_back().is_some_and(crate::phrase::is_element_noun);
    let numbers_something = after.trim_start().starts_with(|c: char| c.is_ascii_digit());
    marker == "//" || head.ends_with("  ") || ((after_value || after_noun) && !numbers_something)
}
