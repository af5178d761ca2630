//! Tables for chats that have none: a grid when it fits a phone, otherwise one record a row.

use unicode_width::UnicodeWidthStr;

use super::{Rich, Span, Style};

const WIDEST_GRID: usize = 42;
const GUTTER: usize = 2;
/// A record repeats its headers, so long ones are written only the first time.
const LONGEST_REPEATED_HEADER: usize = 60;

#[derive(Default)]
pub(super) struct Table {
    /// The first is the header.
    rows: Vec<Vec<Rich>>,
    row: Vec<Rich>,
}

impl Table {
    pub fn push_cell(&mut self, cell: Rich) {
        self.row.push(cell);
    }

    pub fn end_row(&mut self, surplus: &str) {
        if let Some(last) = self.row.last_mut().filter(|_| !surplus.is_empty()) {
            last.push(" | ");
            last.push(surplus);
        }
        self.rows.push(std::mem::take(&mut self.row));
    }

    pub fn lay_out(self) -> Rich {
        let columns = self.rows.first().map_or(0, Vec::len);
        let width_of =
            |column| self.rows.iter().filter_map(|row| row.get(column)).map(|cell: &Rich| cell.text.width()).max();
        let widths: Vec<usize> = (0..columns).filter_map(width_of).collect();
        let mut spans = self.rows.iter().flatten().flat_map(|cell| &cell.spans);
        let has_links = spans.any(|span| matches!(span.style, Style::Link(_)));
        let width = widths.iter().sum::<usize>() + GUTTER * columns.saturating_sub(1);
        if width <= WIDEST_GRID && !has_links { self.grid(&widths) } else { self.records() }
    }

    fn grid(&self, widths: &[usize]) -> Rich {
        let line = |row: &Vec<Rich>| {
            let pad =
                |(cell, width): (&Rich, &usize)| cell.text.clone() + &" ".repeat(width + GUTTER - cell.text.width());
            row.iter().zip(widths).map(pad).collect::<String>().trim_end().to_owned()
        };
        let text = self.rows.iter().map(line).collect::<Vec<_>>().join("\n");
        Rich { spans: vec![Span { range: 0..text.len(), style: Style::CodeBlock { language: None } }], text }
    }

    fn records(self) -> Rich {
        let mut rows = self.rows.into_iter();
        let header = rows.next().unwrap_or_default();
        let mut out = Rich::default();
        let mut labelled = vec![false; header.len()];
        for row in rows {
            let mut gap = "\n\n";
            for ((cell, label), labelled) in row.into_iter().zip(&header).zip(&mut labelled) {
                if cell.text.is_empty() {
                    continue;
                }
                if !out.text.is_empty() {
                    out.push(gap);
                }
                gap = "\n";
                if !label.text.is_empty() && (!*labelled || label.text.len() <= LONGEST_REPEATED_HEADER) {
                    out.append(bold(label));
                    out.push(": ");
                }
                *labelled = true;
                out.append(cell);
            }
        }
        for (label, _) in header.iter().zip(labelled).filter(|(label, used)| !used && !label.text.is_empty()) {
            out.push(if out.text.is_empty() { "" } else { "\n" });
            out.append(bold(label));
        }
        out
    }
}

fn bold(label: &Rich) -> Rich {
    let text = label.spelled_out();
    Rich { spans: vec![Span { range: 0..text.len(), style: Style::Bold }], text }
}
