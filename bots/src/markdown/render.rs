//! Turns Markdown into [`Rich`] text. Whatever a chat cannot style is kept as it was written.

use std::collections::HashSet;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use url::Url;

use super::table::Table;
use super::{Rich, Span, Style, flanking};

const DEEPEST_INDENT: usize = 8;
const LONGEST_LINK: usize = 2000;
const LONGEST_LANGUAGE: usize = 32;

pub fn render(written: &str) -> Rich {
    let source = &*flanking::loosen(written);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut events = Parser::new_ext(source, options).into_offset_iter();
    let mut renderer = Renderer { source, ..Renderer::default() };
    for (event, range) in events.by_ref() {
        renderer.event(event, range);
    }
    // `[note]: something` reads as a link definition, which shows nowhere unless a link uses it.
    let mut unused: Vec<_> = (events.reference_definitions().iter())
        .filter(|(label, _)| !renderer.used_references.contains(&label.to_lowercase()))
        .map(|(_, definition)| definition.span.clone())
        .collect();
    unused.sort_by_key(|span| span.start);
    renderer.break_lines(2);
    for span in unused {
        renderer.write(source[span].trim());
        renderer.break_lines(1);
    }
    let rich = renderer.finish();
    if rich.text.is_empty() { Rich::plain(written.trim()) } else { rich }
}

/// What to do when a tag closes.
enum Closing {
    Nothing,
    Style,
    Text(String),
}

#[derive(Default)]
struct Renderer<'a> {
    source: &'a str,
    out: Rich,
    closings: Vec<Closing>,
    /// Inline styles in force, none twice.
    styles: Vec<Style>,
    /// The next number of each open list; `None` for bullets.
    lists: Vec<Option<u64>>,
    quote_depth: usize,
    quote_start: Option<usize>,
    /// Line breaks owed before the next text, so that none trail.
    breaks: usize,
    after_bullet: bool,
    code_block: Option<(Option<String>, String)>,
    /// The open table, and the text that came before it.
    table: Option<(Table, Rich)>,
    cell_end: usize,
    used_references: HashSet<String>,
}

impl Renderer<'_> {
    fn event(&mut self, event: Event<'_>, range: Range<usize>) {
        match event {
            Event::Start(tag) => {
                let closing = self.open(tag, range);
                self.closings.push(closing);
            }
            Event::End(tag) => {
                match self.closings.pop() {
                    Some(Closing::Style) => drop(self.styles.pop()),
                    Some(Closing::Text(text)) => self.write(&text),
                    Some(Closing::Nothing) | None => {}
                }
                self.close(tag, range);
            }
            Event::Text(text) => match &mut self.code_block {
                Some((_, code)) => code.push_str(&text),
                None => self.write(&text),
            },
            Event::Code(code) if self.styles.iter().any(|style| matches!(style, Style::Link(_))) => self.write(&code),
            Event::Code(code) => self.write_styled(&code, &[Style::Code]),
            Event::InlineHtml(tag) if self.table.is_some() && tag.starts_with("<br") => self.write(" "),
            Event::Html(line) => {
                self.write(line.trim_end());
                self.break_lines(1);
            }
            Event::InlineHtml(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text)
            | Event::FootnoteReference(text) => self.write(&text),
            Event::SoftBreak | Event::HardBreak => self.write("\n"),
            Event::Rule => {
                self.break_block();
                self.write("———");
                self.break_block();
            }
            Event::TaskListMarker(done) => self.write(if done { "☑ " } else { "☐ " }),
        }
    }

    fn open(&mut self, tag: Tag<'_>, range: Range<usize>) -> Closing {
        match tag {
            Tag::Paragraph | Tag::HtmlBlock => self.break_block(),
            Tag::Heading { .. } => {
                self.break_block();
                return self.begin(Style::Bold);
            }
            Tag::BlockQuote(_) => {
                self.break_block();
                self.quote_depth += 1;
            }
            Tag::CodeBlock(kind) => {
                self.break_block();
                let info = if let CodeBlockKind::Fenced(info) = &kind { info.trim() } else { "" };
                self.code_block = Some(match info {
                    "" => (None, String::new()),
                    name if name.len() <= LONGEST_LANGUAGE && !name.contains(' ') => {
                        (Some(name.to_owned()), String::new())
                    }
                    words => (None, format!("{words}\n")),
                });
            }
            Tag::List(first) => {
                self.break_block();
                self.lists.push(first);
            }
            Tag::Item => self.bullet(),
            Tag::Table(_) => self.table = Some((Table::default(), std::mem::take(&mut self.out))),
            Tag::Emphasis => return self.emphasis(Style::Italic, 1, range),
            Tag::Strong => return self.emphasis(Style::Bold, 2, range),
            Tag::Strikethrough if self.source[range.start..].starts_with("~~") => return self.begin(Style::Strike),
            Tag::Strikethrough => return self.literal("~", "~"),
            Tag::Link { link_type: LinkType::Email, .. } => return self.literal("<", ">"),
            Tag::Link { link_type: LinkType::Autolink, .. } => {}
            Tag::Link { dest_url, id, .. } | Tag::Image { dest_url, id, .. } => {
                self.used_references.insert(id.to_lowercase());
                return self.link(&dest_url, range);
            }
            _ => {}
        }
        Closing::Nothing
    }

    fn close(&mut self, tag: TagEnd, range: Range<usize>) {
        match tag {
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::HtmlBlock => self.break_block(),
            TagEnd::BlockQuote(_) => {
                self.quote_depth -= 1;
                if self.quote_depth == 0
                    && let Some(start) = self.quote_start.take()
                {
                    self.out.spans.push(Span { range: start..self.out.text.len(), style: Style::Quote });
                }
                self.break_block();
            }
            TagEnd::CodeBlock => {
                if let Some((language, code)) = self.code_block.take() {
                    self.write_styled(code.trim_end(), &[Style::CodeBlock { language }]);
                }
                self.break_block();
            }
            TagEnd::Item => self.after_bullet = false,
            TagEnd::List(_) => {
                self.lists.pop();
                self.break_block();
            }
            TagEnd::TableCell => {
                self.cell_end = range.end;
                let cell = std::mem::take(&mut self.out);
                self.table.iter_mut().for_each(|(table, _)| table.push_cell(cell.clone()));
            }
            TagEnd::TableHead | TagEnd::TableRow => {
                // Cells past the header's count are not parsed, and would vanish.
                let surplus = self.source.get(self.cell_end..range.end).unwrap_or_default();
                let surplus = surplus.trim_matches(|edge: char| edge == '|' || edge.is_whitespace());
                self.table.iter_mut().for_each(|(table, _)| table.end_row(surplus));
            }
            TagEnd::Table => {
                if let Some((table, before)) = self.table.take() {
                    self.out = before;
                    self.break_block();
                    self.start_text();
                    self.out.append(table.lay_out());
                    self.break_block();
                }
            }
            _ => {}
        }
    }

    fn bullet(&mut self) {
        self.break_lines(1);
        let indent = "  ".repeat(self.lists.len().saturating_sub(1).min(DEEPEST_INDENT));
        let marker = match self.lists.last_mut() {
            Some(Some(number)) => format!("{indent}{}. ", std::mem::replace(number, number.saturating_add(1))),
            _ => format!("{indent}• "),
        };
        self.write(&marker);
        self.after_bullet = true;
    }

    /// `__init__` and `2*3*4` are code and arithmetic, whatever CommonMark says.
    fn emphasis(&mut self, style: Style, width: usize, range: Range<usize>) -> Closing {
        let source = self.source;
        let marker = source.get(range.start..range.start + width).unwrap_or_default();
        let is_word = |neighbour: char| neighbour.is_ascii_alphanumeric();
        let inside_word = source[..range.start].ends_with(is_word) && source[range.end..].starts_with(is_word);
        let is_identifier = marker == "__" && !source[range].contains(' ');
        if inside_word || is_identifier { self.literal(marker, marker) } else { self.begin(style) }
    }

    /// Only web links are hidden behind their label: other schemes can ping people or act inside the app.
    fn link(&mut self, target: &str, range: Range<usize>) -> Closing {
        let has_label = !self.source[range].trim_start_matches('!').starts_with("[]");
        let in_link = self.styles.iter().any(|style| matches!(style, Style::Link(_)));
        match Url::parse(target) {
            _ if !has_label => Closing::Text(target.to_owned()),
            Ok(url) if matches!(url.scheme(), "http" | "https") && url.as_str().len() <= LONGEST_LINK && !in_link => {
                self.begin(Style::Link(url))
            }
            _ => Closing::Text(format!(" ({target})")),
        }
    }

    fn begin(&mut self, style: Style) -> Closing {
        if self.styles.contains(&style) {
            return Closing::Nothing;
        }
        self.styles.push(style);
        Closing::Style
    }

    fn literal(&mut self, open: &str, close: &str) -> Closing {
        self.write(open);
        Closing::Text(close.to_owned())
    }

    fn break_block(&mut self) {
        if !self.after_bullet {
            self.break_lines(if self.lists.is_empty() { 2 } else { 1 });
        }
    }

    fn break_lines(&mut self, count: usize) {
        self.breaks = self.breaks.max(count);
    }

    /// Pays the line breaks that are owed. Table cells are laid out later, and take none.
    fn start_text(&mut self) {
        if self.table.is_some() {
            return;
        }
        let breaks = std::mem::take(&mut self.breaks);
        if !self.out.text.is_empty() {
            self.out.push(&"\n".repeat(breaks));
        }
        if self.quote_depth > 0 {
            self.quote_start.get_or_insert(self.out.text.len());
        }
        self.after_bullet = false;
    }

    fn write(&mut self, text: &str) {
        let styles = std::mem::take(&mut self.styles);
        self.write_styled(text, &styles);
        self.styles = styles;
    }

    fn write_styled(&mut self, text: &str, styles: &[Style]) {
        if text.chars().all(|each| each == flanking::FILLER) {
            return;
        }
        self.start_text();
        let start = self.out.text.len();
        self.out.text.extend(text.split(flanking::FILLER));
        let end = self.out.text.len();
        for style in styles {
            // A span that reaches here is among the last few: at most one of each inline style is open.
            let mut recent = self.out.spans.iter_mut().rev().take(8);
            match recent.find(|span| span.range.end == start && span.style == *style) {
                Some(span) => span.range.end = end,
                None => self.out.spans.push(Span { range: start..end, style: style.clone() }),
            }
        }
    }

    fn finish(mut self) -> Rich {
        let length = self.out.text.trim_end().len();
        self.out.text.truncate(length);
        self.out.spans.retain_mut(|span| {
            span.range.end = span.range.end.min(length);
            !span.range.is_empty()
        });
        self.out
            .spans
            .sort_by_key(|span| (span.range.start, std::cmp::Reverse(span.range.end), span.style != Style::Quote));
        self.out
    }
}
