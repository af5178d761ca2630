//! The terminal as a channel: lines in, styled text out.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use async_trait::async_trait;
use parking_lot::Mutex;
use rustyline::error::ReadlineError;
use rustyline::{DefaultEditor, ExternalPrinter};
use tokio::sync::mpsc;

use crate::markdown::{Limits, Rich, Style};
use crate::{
    Abilities, Attachment, Channel, Chat, Drafts, Event, Inbox, Link, MediaKind, MenuItem, Message, MessageId, Op,
    Pace, SendError, Sender, Stamp, Trouble, Update, net,
};

/// The id of the one person at the terminal.
pub const USER: &str = "local";

/// Prints above the line that is being typed. There is one only while a prompt is up.
type Printer = Arc<Mutex<Option<Box<dyn ExternalPrinter + Send>>>>;

#[derive(Default)]
pub struct Terminal {
    printer: Printer,
    /// The whole lines of the current draft that are already on the screen.
    streamed: Mutex<String>,
}

impl Terminal {
    fn print(&self, text: &Rich, from: usize, end: &str) {
        let colour = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let output = paint(text, from, colour) + end;
        let printed = self.printer.lock().as_mut().is_some_and(|printer| printer.print(output.clone()).is_ok());
        if !printed {
            // Nobody is left to tell about a closed pipe.
            let _ = std::io::stdout().write_all(output.as_bytes());
        }
    }

    fn stream(&self, draft: &Rich) {
        let mut streamed = self.streamed.lock();
        let Some(end) = draft.text.rfind('\n').map(|at| at + 1) else { return };
        if end > streamed.len() && draft.text.starts_with(&*streamed) {
            let lines = Rich { text: draft.text[..end].to_owned(), spans: draft.spans.clone() };
            self.print(&lines, streamed.len(), "");
            *streamed = lines.text;
        }
    }

    fn finish(&self, text: &Rich) {
        let streamed = std::mem::take(&mut *self.streamed.lock());
        self.print(text, if text.text.starts_with(&streamed) { streamed.len() } else { 0 }, "\n\n");
    }
}

#[async_trait]
impl Channel for Terminal {
    fn abilities(&self, _: &Chat) -> Abilities {
        let drafts = if std::io::stdout().is_terminal() { Drafts::Append } else { Drafts::None };
        Abilities { drafts, progress_every: Duration::from_secs(2), ..Abilities::basic(Limits::NONE) }
    }

    fn pace(&self) -> Pace {
        Pace::UNLIMITED
    }

    async fn listen(&self, inbox: &dyn Inbox, _: &[MenuItem]) -> Result<(), Trouble> {
        inbox.health().set_link(Link::Up);
        let (lines, mut typed) = mpsc::channel(1);
        let printer = Arc::clone(&self.printer);
        // A thread of its own, since the runtime would wait at exit for a blocked read.
        std::thread::spawn(move || {
            if let Err(error) = read_lines(&lines, &printer) {
                tracing::error!("The terminal cannot be read: {error}");
            }
            printer.lock().take();
        });
        while let Some(text) = typed.recv().await {
            inbox.accept(vec![update(text)], None).await;
        }
        Ok(())
    }

    async fn send(&self, _: &Chat, op: Op<'_>, _: Option<&Stamp>) -> Result<Option<MessageId>, SendError> {
        match op {
            Op::Finish { content, .. } => self.finish(content.text),
            Op::Post { content, .. } => self.print(content.text, 0, "\n\n"),
            Op::Draft { text, .. } => self.stream(text),
            Op::Edit { .. } | Op::Media(_) | Op::Typing => return Err(SendError::Unsupported),
        }
        Ok(None)
    }

    async fn download(&self, attachment: &Attachment) -> Result<Vec<u8>, SendError> {
        let refused = |error: std::io::Error| SendError::Refused(error.to_string());
        if std::fs::metadata(&attachment.handle).map_err(refused)?.len() > net::LARGEST_FILE as u64 {
            return Err(net::too_large());
        }
        std::fs::read(&attachment.handle).map_err(refused)
    }
}

fn read_lines(lines: &mpsc::Sender<String>, printer: &Printer) -> rustyline::Result<()> {
    let mut editor = DefaultEditor::new()?;
    if let Ok(above_prompt) = editor.create_external_printer() {
        *printer.lock() = Some(Box::new(above_prompt));
    }
    let prompt = if std::io::stdin().is_terminal() { "› " } else { "" };
    loop {
        match editor.readline(prompt) {
            Ok(line) if line.trim().is_empty() => {}
            Ok(line) => {
                editor.add_history_entry(&line)?;
                if lines.blocking_send(line).is_err() {
                    return Ok(());
                }
            }
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => return Ok(()),
            Err(error) => return Err(error),
        }
    }
}

pub fn locale() -> Option<String> {
    first_variable(&["LC_ALL", "LC_MESSAGES", "LANG"])
}

fn first_variable(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
}

/// A file that is dragged into a terminal becomes its whole path, in quotes or with its spaces escaped.
fn dropped_file(line: &str) -> Option<(Attachment, &str)> {
    let line = line.trim();
    let unescaped_space = || line.match_indices(' ').map(|(at, _)| at).find(|&at| !line[..at].ends_with('\\'));
    let (path, rest) = match line.strip_prefix(['\'', '"']) {
        Some(quoted) => quoted.split_once(&line[..1])?,
        None => line.split_at(unescaped_space().unwrap_or(line.len())),
    };
    let handle = path.replace("\\ ", " ");
    let path = Some(Path::new(&handle)).filter(|path| path.is_absolute() && path.is_file())?;
    let name = path.file_name().map(|name| name.display().to_string());
    Some((Attachment { kind: MediaKind::File, handle, name, mime: None }, rest.trim()))
}

fn update(text: String) -> Update {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let id = now.as_nanos().to_string();
    let name = first_variable(&["USER", "USERNAME"]).unwrap_or_else(|| USER.to_owned());
    let sender = Sender { id: USER.to_owned(), name, language: locale(), ..Sender::default() };
    let (text, attachments) =
        dropped_file(&text).map_or((text.clone(), Vec::new()), |(file, rest)| (rest.to_owned(), vec![file]));
    let message =
        Message { id: id.clone(), sent_at: now.as_secs().cast_signed(), text, attachments, ..Message::default() };
    Update {
        id,
        chat: Chat::private(USER),
        title: None,
        sender,
        ticket: None,
        event: Event::Message(Box::new(message)),
    }
}

/// The text from byte `from` on. Its control characters are dropped, so that it cannot drive the terminal.
fn paint(rich: &Rich, from: usize, colour: bool) -> String {
    let mut edges: Vec<usize> = rich.spans.iter().flat_map(|span| [span.range.start, span.range.end]).collect();
    edges.retain(|edge| (from..rich.text.len()).contains(edge));
    edges.extend([from, rich.text.len()]);
    edges.sort_unstable();
    edges.dedup();
    let (mut painted, mut upcoming, mut open) = (String::new(), rich.spans.iter().peekable(), Vec::new());
    for &[start, end] in edges.array_windows() {
        open.extend(std::iter::from_fn(|| upcoming.next_if(|span| span.range.start <= start)));
        open.retain(|span| span.range.end > start);
        let look = open.iter().filter(|_| colour).fold(anstyle::Style::new(), |look, span| match span.style {
            Style::Bold => look.bold(),
            Style::Italic | Style::Quote => look.italic(),
            Style::Strike => look.strikethrough(),
            Style::Link(_) => look.underline(),
            Style::Code | Style::CodeBlock { .. } => look.fg_color(Some(anstyle::AnsiColor::Cyan.into())),
        });
        let text = rich.text[start..end].replace(|each: char| each.is_control() && !matches!(each, '\n' | '\t'), "");
        painted.push_str(&format!("{look}{text}{look:#}"));
        for span in open.iter().filter(|span| span.range.end == end) {
            if let Style::Link(url) = &span.style {
                painted.push_str(&format!(" ({url})"));
            }
        }
    }
    painted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_painting() {
        crate::fuzz::fuzz(&["**a \u{1b}[2J *b*** [c\u{9b}](http://a/\u{1b}) &#27; `d`\n\n> e"], |source| {
            let painted = paint(&crate::markdown::render(source), 0, false);
            assert!(!painted.contains(|each: char| each.is_control() && !matches!(each, '\n' | '\t')), "{painted:?}");
            true
        });
    }
}
