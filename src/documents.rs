//! What a file is, and the text in it. Parsers run in a child process, where a crafted file can harm only itself.

use std::io::{Cursor, Read, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use caravan_bots::MediaKind;
use dom_smoothie::{Config, Readability, TextMode};
use quick_xml::events::Event;

use crate::process::{self, Ending, Plan};

/// In place of a verb, as the supervisor's is.
pub const FLAG: &str = "--extract";
/// The least that any vendor takes.
pub const LARGEST_IMAGE: usize = 3750 << 10;
const NO_TEXT: &str = "The page has no text. It may need a browser.";
const MOST_TIME: Duration = Duration::from_secs(30);
const MOST_MEMORY: u64 = 1 << 30;
const LARGEST_UNPACKED: u64 = 200 << 20;

pub enum Content {
    /// With its MIME type.
    Image(&'static str),
    /// With its MIME type and its usual extension.
    Sound(&'static str, &'static str),
    Text(String),
    /// A PDF whose pages are pictures.
    Scan,
    Other,
}

/// By its first bytes, since names and declared types are often wrong.
pub fn kind_of(bytes: &[u8]) -> MediaKind {
    match infer::get(bytes).map(|kind| kind.mime_type()).unwrap_or_default() {
        "image/png" | "image/jpeg" | "image/webp" => MediaKind::Image,
        "image/gif" if bytes.starts_with(b"GIF8") => MediaKind::Image,
        mime if mime.starts_with("audio/") => MediaKind::Audio,
        mime if mime.starts_with("video/") => MediaKind::Video,
        _ => MediaKind::File,
    }
}

/// An error says why a document cannot be read.
pub async fn read(name: &str, bytes: &[u8]) -> Result<Content> {
    let (mime, extension) = infer::get(bytes).map(|kind| (kind.mime_type(), kind.extension())).unwrap_or_default();
    let is_named = |ending: &str| name.to_lowercase().ends_with(ending);
    Ok(match (kind_of(bytes), extension) {
        (MediaKind::Image, _) => Content::Image(mime),
        (MediaKind::Audio, "opus") => Content::Sound("audio/ogg", "ogg"),
        (MediaKind::Audio, "wav") => Content::Sound("audio/wav", extension),
        (MediaKind::Audio, _) => Content::Sound(mime, extension),
        _ if extension == "pdf" || is_named(".pdf") => {
            Some(extract("pdf", bytes).await?).filter(|text| !text.is_empty()).map_or(Content::Scan, Content::Text)
        }
        _ if extension == "docx" || is_named(".docx") => Content::Text(extract("word", bytes).await?),
        _ => match encoding_rs::UTF_8.decode(bytes) {
            (text, _, false) if !text.contains('\0') => Content::Text(text.into_owned()),
            _ => Content::Other,
        },
    })
}

/// A page's main text, as Markdown. `url` completes its links.
pub async fn read_page(url: &str, html: &str) -> Result<String> {
    extract(url, html.as_bytes()).await
}

async fn extract(format: &str, bytes: &[u8]) -> Result<String> {
    let command = vec![process::own_program()?.display().to_string(), FLAG.to_owned(), format.to_owned()];
    let plan = Plan { command, most_memory: Some(MOST_MEMORY), ..Plan::default() };
    let (ending, output) = process::run(&mut plan.prepare()?, bytes, MOST_TIME).await?;
    let text = String::from_utf8_lossy(&output).trim().to_owned();
    match ending {
        Ending::Exited(0) | Ending::TooMuchOutput => Ok(text),
        Ending::Exited(1) if !text.is_empty() => bail!("it is damaged or locked: {text}"),
        Ending::Exited(_) => bail!("it is damaged, or too complex"),
        Ending::TimedOut => bail!("reading it took more than {} seconds", MOST_TIME.as_secs()),
    }
}

/// The child's side. Its argument is `pdf`, `word` or a page's address.
pub fn serve(arguments: &[String]) -> ExitCode {
    let mut bytes = Vec::new();
    let text =
        std::io::stdin().read_to_end(&mut bytes).map_err(Into::into).and_then(|_| match arguments.concat().as_str() {
            "pdf" => Ok(pdf_extract::extract_text_from_mem(&bytes)?),
            "word" => word(&bytes),
            url => page(url, &String::from_utf8_lossy(&bytes)),
        });
    let code = if text.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    let _ = std::io::stdout().write_all(text.unwrap_or_else(|error| error.to_string()).as_bytes());
    code
}

fn word(bytes: &[u8]) -> Result<String> {
    let (mut archive, mut xml) = (zip::ZipArchive::new(Cursor::new(bytes))?, String::new());
    archive.by_name("word/document.xml")?.take(LARGEST_UNPACKED).read_to_string(&mut xml)?;
    ensure!((xml.len() as u64) < LARGEST_UNPACKED, "it unpacks to more than {} MB", LARGEST_UNPACKED >> 20);
    text_of_word(&xml)
}

fn text_of_word(xml: &str) -> Result<String> {
    let (mut reader, mut text, mut is_in_text) = (quick_xml::Reader::from_str(xml), String::new(), false);
    loop {
        match reader.read_event()? {
            Event::Start(tag) => is_in_text = tag.local_name().as_ref() == "t",
            Event::Text(words) if is_in_text => text += &words.xml10_content(),
            Event::GeneralRef(name) if is_in_text => text += &quick_xml::escape::unescape(&format!("&{};", &*name))?,
            Event::Empty(tag) if tag.local_name().as_ref() == "br" => text.push('\n'),
            Event::Empty(tag) if tag.local_name().as_ref() == "tab" && tag.attributes().next().is_none() => {
                text.push('\t')
            }
            Event::End(tag) => {
                is_in_text = false;
                match tag.local_name().as_ref() {
                    "p" | "tr" => text.push('\n'),
                    "tc" => text.replace_range(text.trim_end_matches('\n').len().., " | "),
                    _ => {}
                }
            }
            Event::Eof => return Ok(text),
            _ => {}
        }
    }
}

fn page(url: &str, html: &str) -> Result<String> {
    let config = Config { text_mode: TextMode::Markdown, ..Config::default() };
    let article = Readability::new(html, Some(url), Some(config))?.parse();
    Ok(article.map_or_else(|_| NO_TEXT.to_owned(), |article| format!("{}\n\n{}", article.title, article.text_content)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_word_documents() {
        let lines =
            r#"<w:p><w:tabs><w:tab w:pos="9"/></w:tabs><w:r><w:t>骆驼 &amp;&#33;</w:t><w:tab/><w:br/></w:r></w:p>"#;
        let table =
            "<w:tbl><w:tr><w:tc><w:p><w:t>a</w:t></w:p></w:tc><w:tc><w:p><w:t>b</w:t></w:p></w:tc></w:tr></w:tbl>";
        assert_eq!([lines, table].map(|xml| text_of_word(xml).unwrap()), ["骆驼 &!\t\n\n", "a | b | \n"]);
        crate::fuzz::fuzz(&[lines, table], |xml| {
            text_of_word(xml).inspect(|text| assert!(text.len() <= xml.len())).is_ok()
        });
    }
}
