//! Writes [`Rich`] text as Markdown again, for chats that take nothing else. Only its styles become markup.

use std::ops::Range;

use super::{Rich, Span, Style, flanking};

impl Rich {
    pub fn to_markdown(&self) -> String {
        let mut writer = Writer { text: &self.text, out: String::new(), written: 0, open: Vec::new() };
        for span in &self.spans {
            // A mark beside a space would not count as one.
            let inner = &self.text[span.range.clone()];
            let indent =
                if matches!(span.style, Style::CodeBlock { .. }) { 0 } else { inner.len() - inner.trim_start().len() };
            let range = span.range.start + indent..span.range.start + inner.trim_end().len();
            if range.start >= writer.written && !range.is_empty() {
                writer.advance_to(range.start);
                writer.begin(Span { range, style: span.style.clone() });
            }
        }
        writer.advance_to(self.text.len());
        writer.out
    }
}

struct Writer<'a> {
    text: &'a str,
    out: String,
    /// Bytes of `text`.
    written: usize,
    /// Innermost last.
    open: Vec<Span>,
}

impl Writer<'_> {
    fn begin(&mut self, span: Span) {
        let inner = &self.text[span.range.clone()];
        let longest_run = || inner.split(|each| each != '`').map(str::len).max().unwrap_or_default();
        let code = match &span.style {
            Style::Code if inner.contains('`') => format!("{0} {inner} {0}", "`".repeat(longest_run() + 1)),
            Style::Code => format!("`{inner}`"),
            Style::CodeBlock { language } => {
                let (fence, language) = ("`".repeat(longest_run().max(2) + 1), language.as_deref().unwrap_or_default());
                let break_before =
                    if self.out.trim_end_matches("> ").ends_with('\n') || self.written == 0 { "" } else { "\n" };
                format!("{break_before}{fence}{}\n{inner}\n{fence}", language.replace('`', ""))
            }
            style => {
                // After `!`, a link would be an image.
                if matches!(style, Style::Link(_)) && self.out.ends_with('!') {
                    self.out.push('\u{200b}');
                }
                self.out.push_str(opening(style));
                if is_emphasis(style) {
                    self.pad(inner.chars().next(), self.text[..span.range.start].chars().next_back());
                }
                return self.open.push(span);
            }
        };
        self.out.push_str(&code.replace('\n', self.line_break()));
        self.written = span.range.end;
    }

    fn advance_to(&mut self, end: usize) {
        while let Some(span) = self.open.last().filter(|span| span.range.end <= end).cloned() {
            self.copy(self.written..span.range.end);
            self.open.pop();
            match &span.style {
                Style::Link(url) => self.out += &format!("]({})", url.as_str().replace('(', "%28").replace(')', "%29")),
                Style::Quote => {}
                style => {
                    let (inside, outside) = self.text.split_at(span.range.end);
                    self.pad(inside.chars().next_back(), outside.chars().next());
                    self.out.push_str(opening(style));
                }
            }
        }
        self.copy(self.written..end);
    }

    fn copy(&mut self, range: Range<usize>) {
        let in_link = self.open.iter().any(|span| matches!(span.style, Style::Link(_)));
        for (offset, character) in self.text.get(range.clone()).unwrap_or_default().char_indices() {
            let at = range.start + offset;
            let (before, after) = (&self.text[..at], &self.text[at + character.len_utf8()..]);
            if character == '\n' {
                // A lone line break is only a space, unless two spaces come before it.
                let is_lone = !before.ends_with('\n') && !after.starts_with('\n') && !self.out.ends_with("```");
                self.out.extend([if is_lone { "  " } else { "" }, self.line_break()]);
                continue;
            }
            if is_markup(before, character, after) || in_link && matches!(character, '[' | ']') {
                self.out.push('\\');
            }
            self.out.push(character);
        }
        self.written = self.written.max(range.end);
    }

    /// A zero-width space is neither a space nor punctuation to a parser, so it lets the mark beside it count.
    fn pad(&mut self, inner: Option<char>, outer: Option<char>) {
        self.out
            .extend(inner.zip(outer).filter(|&(inner, outer)| flanking::is_blocked(inner, outer)).map(|_| '\u{200b}'));
    }

    fn line_break(&self) -> &'static str {
        if self.open.iter().any(|span| span.style == Style::Quote) { "\n> " } else { "\n" }
    }
}

fn is_emphasis(style: &Style) -> bool {
    matches!(style, Style::Bold | Style::Italic | Style::Strike)
}

fn opening(style: &Style) -> &'static str {
    match style {
        Style::Bold => "**",
        Style::Italic => "*",
        Style::Strike => "~~",
        Style::Link(_) => "[",
        Style::Quote => "> ",
        Style::Code | Style::CodeBlock { .. } => "",
    }
}

/// As few as possible are escaped, since a chat that knew no escapes would show each backslash.
fn is_markup(before: &str, character: char, after: &str) -> bool {
    let between = |kind: fn(char) -> bool| before.ends_with(kind) && after.starts_with(kind);
    let starts_line = || before.trim_end_matches(' ').chars().next_back().is_none_or(|last| last == '\n');
    match character {
        '\\' | '`' => true,
        '*' => !between(|each| each == ' ') || starts_line(),
        '_' => !between(char::is_alphanumeric),
        '~' => before.ends_with('~') || after.starts_with('~'),
        '<' | '&' => after.starts_with(|next: char| !next.is_whitespace()),
        '(' | ':' => before.ends_with(']'),
        '#' | '>' | '-' | '+' | '=' | '|' => starts_line(),
        _ => false,
    }
}

/// The start of a half-written `source` that will show the same once the rest has come.
pub fn settled(source: &str) -> &str {
    let line_start = source.rfind('\n').map_or(0, |at| at + 1);
    let line = &source[line_start..];
    let prose = line.find(|each| "*_`~[<&\\|@".contains(each)).unwrap_or(line.len());
    let is_prose = line.starts_with(char::is_alphabetic) && !line.contains('|');
    let mut settled = &source[..line_start + if is_prose { prose } else { 0 }];
    // A table's layout depends on all its rows.
    while let Some(row) = settled.lines().next_back().filter(|line| line.contains('|')) {
        settled = &settled[..settled.rfind(row).unwrap_or_default()];
    }
    // An empty code block shows as its fence.
    match settled.trim_end().rsplit('\n').next().filter(|line| line.starts_with("```")) {
        Some(fence) => &settled[..settled.rfind(fence).unwrap_or_default()],
        None => settled,
    }
}
