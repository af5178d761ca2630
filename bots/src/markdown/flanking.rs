//! CommonMark takes `**` between punctuation and a letter for no mark, as in `**结论：**内容`. Scripts without spaces
//! write that all the time.

use std::borrow::Cow;

/// Counts as a letter for the parser, and is a noncharacter, so no text means anything by it.
pub const FILLER: char = '\u{fdd0}';

/// Whether a mark fails for having `inner` on its styled side and `outer` on the other.
pub fn is_blocked(inner: char, outer: char) -> bool {
    !inner.is_alphanumeric() && !inner.is_whitespace() && outer.is_alphanumeric()
}

/// Puts a [`FILLER`] between each such mark and its punctuation.
pub fn loosen(source: &str) -> Cow<'_, str> {
    let (mut loosened, mut copied) = (String::new(), 0);
    for (at, mark) in source.match_indices("**") {
        let around = source[..at].chars().next_back().zip(source[at + mark.len()..].chars().next());
        let is_mark = |each: char| matches!(each, '*' | '\\');
        let place = match around {
            Some((before, after)) if before.is_ascii() && after.is_ascii() || is_mark(before) || is_mark(after) => {
                continue;
            }
            Some((before, after)) if is_blocked(before, after) => at,
            Some((before, after)) if is_blocked(after, before) => at + mark.len(),
            _ => continue,
        };
        loosened.push_str(&source[copied..place]);
        loosened.push(FILLER);
        copied = place;
    }
    if copied == 0 { source.into() } else { (loosened + &source[copied..]).into() }
}
