//! The pieces of a message. They come as an array or as a string of CQ codes, and always leave as an array, in
//! which text is only ever text.

use serde::{Deserialize, Serialize};

use crate::net::Loose;

#[derive(Serialize)]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
pub enum Outgoing {
    Text { text: String },
    Reply { id: String },
    Image { file: String },
    Record { file: String },
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Segments {
    Array(Vec<Segment>),
    Coded(String),
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Segment {
    #[serde(rename = "type")]
    pub kind: String,
    pub data: Option<Fields>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
pub struct Fields {
    pub text: Option<String>,
    pub qq: Option<Loose>,
    pub id: Option<Loose>,
    pub name: Option<String>,
    pub file: Option<String>,
    pub file_id: Option<String>,
    pub url: Option<String>,
}

impl Segments {
    pub fn into_vec(self) -> Vec<Segment> {
        match self {
            Self::Array(segments) => segments,
            Self::Coded(coded) => decode(&coded),
        }
    }
}

fn decode(coded: &str) -> Vec<Segment> {
    let mut pieces = coded.split("[CQ:");
    let mut segments = Vec::from_iter(pieces.next().and_then(text));
    for piece in pieces {
        match piece.split_once(']') {
            Some((code, rest)) => segments.extend([Some(segment(code)), text(rest)].into_iter().flatten()),
            None => segments.extend(text(&format!("[CQ:{piece}"))),
        }
    }
    segments
}

fn text(escaped: &str) -> Option<Segment> {
    let data = Some(Fields { text: Some(unescape(escaped)), ..Fields::default() });
    (!escaped.is_empty()).then(|| Segment { kind: "text".to_owned(), data })
}

fn segment(code: &str) -> Segment {
    let (kind, parameters) = code.split_once(',').unwrap_or((code, ""));
    let value =
        |name: &str| parameters.split(',').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')).map(unescape);
    let (qq, id) = (value("qq").map(Loose), value("id").map(Loose));
    let fields = Fields {
        text: None,
        qq,
        id,
        name: value("name"),
        file: value("file"),
        file_id: value("file_id"),
        url: value("url"),
    };
    Segment { kind: kind.to_owned(), data: Some(fields) }
}

fn unescape(text: &str) -> String {
    text.replace("&#91;", "[").replace("&#93;", "]").replace("&#44;", ",").replace("&amp;", "&")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn escape(text: &str) -> String {
        text.replace('&', "&amp;").replace('[', "&#91;").replace(']', "&#93;")
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn codes_and_text_come_apart(words in "([a你&,;\\[\\]]|\\[CQ:at,qq=all\\]|&#91;|&amp;)+", url in "[a=&,\\[\\]]+") {
            let coded = format!("{0}[CQ:image,file=f,url={1}]{0}", escape(&words), escape(&url).replace(',', "&#44;"));
            let fields: Vec<Fields> = decode(&coded).into_iter().filter_map(|segment| segment.data).collect();
            let text = || Fields { text: Some(words.clone()), ..Fields::default() };
            prop_assert_eq!(fields, [text(), Fields { file: Some("f".into()), url: Some(url), ..Fields::default() }, text()]);
        }
    }

    #[test]
    fn fuzz_cq_codes() {
        crate::fuzz::fuzz(
            &["[CQ:reply,id=7][CQ:at,qq=42,name=@甲] a &#91;b&#93; &amp;[CQ:image,file=f,url=http://a/?b&#44;c]"],
            |coded| {
                let words = decode(&escape(coded)).into_iter().map(|segment| segment.data.unwrap().text.unwrap());
                assert_eq!(String::from_iter(words), coded);
                decode(coded).iter().any(|segment| segment.kind != "text")
            },
        );
    }
}
