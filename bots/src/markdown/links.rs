//! Takes the links out of a text, for chats that refuse them.

use std::ops::Range;

use linkify::LinkFinder;
use serde::{Deserialize, Serialize};

use super::{Rich, Span, Style};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkKind {
    /// Those with a scheme, which give way to a numbered mark.
    Whole,
    /// Those too, and names such as `example.com`, whose dots are raised so that they can still be read.
    Bare,
}

impl Rich {
    /// The text without links, and the whole ones that it had, in the order of their marks.
    pub fn without_links(&self, kind: LinkKind, mark: impl Fn(usize) -> String) -> (Self, Vec<String>) {
        let written = written_links(&self.text, kind).map(|range| (range.clone(), &self.text[range]));
        let hidden = self.spans.iter().filter_map(|span| match &span.style {
            Style::Link(url) => Some((span.range.end..span.range.end, url.as_str())),
            _ => None,
        });
        let mut found: Vec<_> = written.chain(hidden).collect();
        found.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut links, mut edits) = (Vec::<String>::new(), Vec::new());
        for (range, link) in found {
            if link.contains("://") {
                let place = links.iter().position(|known| known == link).unwrap_or(links.len());
                links.extend((place == links.len()).then(|| link.to_owned()));
                edits.push((range, mark(place + 1)));
            } else if kind == LinkKind::Bare {
                edits.push((range, link.replace('.', "·")));
            }
        }
        let mut rich = self.edited(edits);
        rich.spans.retain(|span| !matches!(span.style, Style::Link(_)) && !span.range.is_empty());
        (rich, links)
    }

    /// Replaces each range, given in order, and moves the styles along.
    fn edited(&self, edits: Vec<(Range<usize>, String)>) -> Self {
        let (mut text, mut copied, mut moves) = (String::new(), 0, Vec::new());
        for (range, new) in edits {
            let start = range.start.max(copied);
            text.extend([&self.text[copied..start], &new]);
            copied = range.end.max(copied);
            moves.push((start..copied, text.len()));
        }
        text.push_str(&self.text[copied..]);
        let moved = |offset: usize| match moves[..moves.partition_point(|(old, _)| old.start < offset)].last() {
            Some((old, new_end)) => new_end + offset.saturating_sub(old.end),
            None => offset,
        };
        let span =
            |span: &Span| Span { range: moved(span.range.start)..moved(span.range.end), style: span.style.clone() };
        Self { text, spans: self.spans.iter().map(span).collect() }
    }
}

fn written_links(text: &str, kind: LinkKind) -> impl Iterator<Item = Range<usize>> {
    let (mut finder, mut from) = (LinkFinder::new(), 0);
    finder.url_must_have_scheme(kind == LinkKind::Whole).url_can_be_iri(false);
    std::iter::from_fn(move || {
        let link = finder.links(&text[from..]).next()?;
        let start = from + link.start();
        from = start + true_length(link.as_str());
        Some(start..from)
    })
}

/// Chinese prose follows a link with no space. It belongs to the link only as a whole name in its path or query.
fn true_length(link: &str) -> usize {
    let mut pairs = link.chars().zip(link.char_indices().skip(1));
    let is_prose = |previous: char, next: char| {
        !next.is_ascii() && (!next.is_alphanumeric() || previous.is_ascii() && !"/=#_".contains(previous))
    };
    pairs.find(|&(previous, (_, next))| is_prose(previous, next)).map_or(link.len(), |(_, (at, _))| at)
}
