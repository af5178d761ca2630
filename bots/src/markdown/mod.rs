//! Markdown, rendered to text plus styled ranges. No platform ever parses a model's or a user's words as markup.

mod flanking;
mod links;
mod render;
mod split;
mod table;
#[cfg(test)]
mod tests;
mod write;

use std::ops::Range;

pub use links::LinkKind;
pub use render::render;
pub use split::Limits;
pub use write::settled;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rich {
    pub text: String,
    /// Ordered by start. Code overlaps no style but a quote, and quotes do not nest.
    pub spans: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    /// In bytes.
    pub range: Range<usize>,
    pub style: Style,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Style {
    Bold,
    Italic,
    Strike,
    Code,
    CodeBlock { language: Option<String> },
    Link(url::Url),
    Quote,
}

impl Rich {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), spans: Vec::new() }
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn append(&mut self, other: Self) {
        let shift = self.text.len();
        self.text.push_str(&other.text);
        let shifted = |Span { range, style }| Span { range: range.start + shift..range.end + shift, style };
        self.spans.extend(other.spans.into_iter().map(shifted));
    }

    /// The text without styles, with each link's target written after it.
    pub fn spelled_out(&self) -> String {
        let mut text = String::with_capacity(self.text.len());
        let mut copied = 0;
        for span in &self.spans {
            if let Style::Link(url) = &span.style
                && span.range.end >= copied
            {
                text.push_str(&self.text[copied..span.range.end]);
                text.push_str(&format!(" ({url})"));
                copied = span.range.end;
            }
        }
        text + &self.text[copied..]
    }
}

/// Markdown that shows as `text`.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        // A comma means nothing to Markdown, and clients of the API may show the source.
        if character.is_ascii_punctuation() && character != ',' {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
