//! Cuts [`Rich`] text into parts that a channel takes. A style that crosses a cut goes on in the next part.

use unicode_segmentation::GraphemeCursor;

use super::{Rich, Span, Style};

/// What one message may hold.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// In UTF-16 units, which are never fewer than code points.
    pub length: usize,
    pub spans: usize,
    /// Of all link targets together.
    pub link_bytes: usize,
}

impl Limits {
    pub const NONE: Self = Self { length: usize::MAX, spans: usize::MAX, link_bytes: usize::MAX };

    pub(crate) fn less_a_quarter(self) -> Self {
        let less = |limit: usize| limit - limit / 4;
        Self { length: less(self.length), spans: less(self.spans), link_bytes: less(self.link_bytes) }
    }
}

impl Rich {
    /// The part that starts at byte `from`, and where the next one starts. Only blank text gives a blank part.
    pub fn part(&self, from: usize, limits: Limits) -> (Self, usize) {
        let start = self.skip_blank_lines(self.text.floor_char_boundary(from), limits.length);
        let reach = self.reach_of_spans(start, self.reach_of_text(start, limits.length), limits);
        let cut = if reach < self.text.len() { self.best_cut(start, reach) } else { reach };
        let end = start + self.text[start..cut].trim_end().len();
        let spans = self.spans_within(start, end).map(|span| Span {
            range: span.range.start.max(start) - start..span.range.end.min(end) - start,
            style: span.style.clone(),
        });
        let next = if self.text[cut..].trim_start().is_empty() { self.text.len() } else { cut };
        (Self { text: self.text[start..end].to_owned(), spans: spans.collect() }, next)
    }

    /// The last part.
    pub fn tail(&self, limits: Limits) -> Self {
        let mut from = 0;
        loop {
            let (part, next) = self.part(from, limits);
            if next >= self.text.len() {
                return part;
            }
            from = next;
        }
    }

    /// Keeps the first line's indentation, which matters in code, unless that would crowd out the text.
    fn skip_blank_lines(&self, from: usize, length: usize) -> usize {
        let rest = &self.text[from..];
        let blank = &rest[..rest.len() - rest.trim_start().len()];
        let indent = blank.rsplit_once('\n').map_or(blank, |(_, indent)| indent);
        from + blank.len() - if indent.len() < length / 4 { indent.len() } else { 0 }
    }

    fn reach_of_text(&self, start: usize, length: usize) -> usize {
        let mut units = 0;
        let over = self.text[start..].char_indices().find(|&(offset, character)| {
            units += character.len_utf16();
            units > length && offset > 0
        });
        over.map_or(self.text.len(), |(offset, _)| start + offset)
    }

    fn reach_of_spans(&self, start: usize, end: usize, limits: Limits) -> usize {
        let first_word = self.text.len() - self.text[start..].trim_start().len();
        let mut link_bytes = 0;
        let over = self.spans_within(start, end).enumerate().find(|(index, span)| {
            if let Style::Link(url) = &span.style {
                link_bytes += url.as_str().len();
            }
            (*index >= limits.spans || link_bytes > limits.link_bytes) && span.range.start > first_word
        });
        over.map_or(end, |(_, span)| span.range.start)
    }

    fn spans_within(&self, start: usize, end: usize) -> impl Iterator<Item = &Span> {
        self.spans.iter().take_while(move |span| span.range.start < end).filter(move |span| span.range.end > start)
    }

    /// Prefers a paragraph's end, then a line's, a sentence's or a word's, if one lies in the second half.
    fn best_cut(&self, start: usize, reach: usize) -> usize {
        let first_word = self.text.len() - self.text[start..].trim_start().len();
        let middle = self.text.ceil_char_boundary(start.midpoint(reach).max(first_word + 1)).min(reach);
        let window = &self.text[middle..reach];
        let after = |mark: &str| window.rfind(mark).map(|at| middle + at + mark.len());
        ["\n\n", "\n", "。", ". ", " "].into_iter().find_map(after).unwrap_or_else(|| {
            let mut cursor = GraphemeCursor::new(reach, self.text.len(), true);
            if cursor.is_boundary(&self.text, 0) == Ok(true) {
                return reach;
            }
            cursor.prev_boundary(&self.text, 0).ok().flatten().filter(|&cut| cut >= middle).unwrap_or(reach)
        })
    }
}
