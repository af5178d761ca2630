//! Interface text, from `data/text`. Messages are Markdown; whatever is put into them stays text.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::LazyLock;

use caravan_bots::{Sender, markdown};
use fluent_bundle::FluentValue;
use i18n_embed::LanguageLoader;
use i18n_embed::fluent::{FluentLanguageLoader, fluent_language_loader};
use serde::{Deserialize, Serialize};

/// The Markdown of a message. Its id and argument names are checked at compile time.
macro_rules! say {
    ($language:expr, $id:tt $(, $name:ident = $value:expr)* $(,)?) => {{
        #[allow(unused_imports)]
        use $crate::text::Argument as _;
        i18n_embed_fl::fl!($language.loader(), $id $(, $name = ($value).to_argument())*)
    }};
}
pub(crate) use say;

/// A message as plain text, for whoever started the process.
macro_rules! tell {
    ($($message:tt)*) => {
        $crate::text::plain(&$crate::text::say!($crate::text::Language::of_system(), $($message)*))
    };
}
pub(crate) use tell;

#[derive(rust_embed::Embed)]
#[folder = "data/text"]
struct Files;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "zh")]
    Chinese,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::English, Self::Chinese];

    /// The nearest that we have to an IETF tag or a POSIX locale.
    fn nearest(tag: &str) -> Self {
        let primary = tag.split(['-', '_', '.']).next().unwrap_or_default();
        Self::ALL.into_iter().find(|language| primary.eq_ignore_ascii_case(language.code())).unwrap_or_default()
    }

    /// By its code, its own name or its English one.
    pub fn named(name: &str) -> Option<Self> {
        let is_named = |language: &Self| {
            let names = [language.code().to_owned(), language.own_name(), language.english_name().to_owned()];
            names.iter().any(|known| known.eq_ignore_ascii_case(&half_width(name)))
        };
        Self::ALL.into_iter().find(is_named)
    }

    pub fn spoken_by(sender: &Sender) -> Self {
        sender.language.as_deref().map(Self::nearest).unwrap_or_default()
    }

    pub fn of_system() -> Self {
        caravan_bots::terminal::locale().as_deref().map(Self::nearest).unwrap_or_default()
    }

    pub fn code(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Chinese => "zh",
        }
    }

    pub fn own_name(self) -> String {
        say!(self, "language-name")
    }

    /// As prompts name it.
    pub fn english_name(self) -> &'static str {
        match self {
            Self::English => "English",
            Self::Chinese => "Chinese",
        }
    }

    pub fn loader(self) -> &'static FluentLanguageLoader {
        static ENGLISH: LazyLock<FluentLanguageLoader> = LazyLock::new(|| Language::English.load());
        static CHINESE: LazyLock<FluentLanguageLoader> = LazyLock::new(|| Language::Chinese.load());
        match self {
            Self::English => &ENGLISH,
            Self::Chinese => &CHINESE,
        }
    }

    fn load(self) -> FluentLanguageLoader {
        let loader = fluent_language_loader!();
        if let Err(error) = loader.load_languages(&Files, Vec::from_iter(self.code().parse()).as_slice()) {
            tracing::error!("The interface text for `{}` did not load: {error}", self.code());
        }
        loader.set_use_isolating(false);
        loader
    }
}

pub trait Argument {
    fn to_argument(&self) -> FluentValue<'static>;
}

impl Argument for str {
    fn to_argument(&self) -> FluentValue<'static> {
        markdown::escape(&one_line(self)).into()
    }
}

impl Argument for usize {
    fn to_argument(&self) -> FluentValue<'static> {
        self.into()
    }
}

impl Argument for u64 {
    fn to_argument(&self) -> FluentValue<'static> {
        self.into()
    }
}

/// A message as it shows, for places that take no styles.
pub fn plain(message: &str) -> String {
    markdown::render(message).text
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `most` characters, with a mark where some were cut.
pub fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

/// Turns the full-width letters, digits, signs and space of a Chinese keyboard into ASCII.
pub fn half_width(text: &str) -> String {
    let narrow = |wide: char| match wide {
        '！'..='～' => char::from_u32(u32::from(wide) - 0xFEE0).unwrap_or(wide),
        '\u{3000}' => ' ',
        _ => wide,
    };
    text.chars().map(narrow).collect()
}

/// The number that a whole message is. Every message is asked, so a long one is not copied.
pub fn typed_number(text: &str) -> Option<usize> {
    (text.len() < 16).then(|| half_width(text).trim().parse().ok()).flatten()
}

/// A short stand-in for a value. It is no secret, and may differ between releases.
pub fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// In lower case, and what follows it. Chinese needs no space before it.
pub fn first_word(text: &str) -> (String, &str) {
    let ends_word = |each: char| each.is_whitespace() || matches!(each, '\u{4e00}'..='\u{9fff}');
    let (word, rest) = text.split_at(text.find(ends_word).unwrap_or(text.len()));
    (half_width(word).to_lowercase(), rest.trim())
}

/// What stands between the two `---` that a Markdown file begins with, and what follows.
pub fn front_matter(text: &str) -> Option<(&str, &str)> {
    text.trim_start().strip_prefix("---")?.split_once("\n---")
}

/// A file as it was typed or pasted from a chat: with no byte order mark or code fence, and its lines where they were.
pub fn unfenced(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let mut lines = Vec::from_iter(text.split('\n'));
    let mut written = lines.iter_mut().filter(|line| !line.trim().is_empty());
    [written.next(), written.next_back()]
        .into_iter()
        .flatten()
        .filter(|line| line.starts_with("```"))
        .for_each(|line| *line = "");
    lines.join("\n")
}
