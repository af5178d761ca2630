//! Reads an expert's answer. It is asked to be JSON; whatever else comes is posted whole, as prose.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::given::Given;

#[derive(Debug, Default, PartialEq)]
pub struct Draft {
    pub content: String,
    pub reply_to: Option<usize>,
    pub votes: Vec<(usize, Direction)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Down,
}

#[derive(Deserialize)]
struct Answer {
    content: String,
    reply_to: Option<PostRef>,
    votes: Option<Given<Vec<Given<Vote>>>>,
}

#[derive(Deserialize)]
struct Vote {
    post_id: PostRef,
    direction: Option<String>,
}

/// `2`, `"2"` or `"#2"`.
#[derive(Deserialize)]
#[serde(untagged)]
enum PostRef {
    Number(usize),
    Text(String),
    Other(IgnoredAny),
}

impl PostRef {
    fn id(self) -> Option<usize> {
        match self {
            Self::Number(id) => Some(id),
            Self::Text(text) => text.trim().trim_start_matches('#').parse().ok(),
            Self::Other(_) => None,
        }
    }
}

impl Vote {
    fn read(self) -> Option<(usize, Direction)> {
        let direction = match self.direction.unwrap_or_default().trim().to_lowercase().as_str() {
            "" | "up" | "upvote" => Direction::Up,
            "down" | "downvote" => Direction::Down,
            _ => return None,
        };
        Some((self.post_id.id()?, direction))
    }
}

pub fn parse(text: &str) -> Draft {
    let object = text.find('{').zip(text.rfind('}')).and_then(|(start, end)| text.get(start..=end));
    // Models break lines inside strings, which JSON forbids. Between tokens a space does as well.
    let answer =
        object.and_then(|object| serde_json::from_str::<Answer>(&object.replace(['\n', '\r', '\t'], " ")).ok());
    // Prose may quote JSON of its own that has a `content`.
    let is_alone =
        object.is_some_and(|object| text.replacen(object, "", 1).trim().trim_matches('`').trim().len() <= "json".len());
    let is_post = |answer: &Answer| {
        is_alone || answer.votes.is_some() || object.is_some_and(|object| object.contains("\"reply_to\""))
    };
    match answer.filter(|answer| !answer.content.trim().is_empty() && is_post(answer)) {
        Some(Answer { content, reply_to, votes }) => Draft {
            content: content.trim().to_owned(),
            reply_to: reply_to.and_then(PostRef::id),
            votes: votes.and_then(Given::known).into_iter().flatten().filter_map(|vote| vote.known()?.read()).collect(),
        },
        None => Draft { content: text.trim().to_owned(), ..Draft::default() },
    }
}

impl Draft {
    /// As an expert is asked to write it.
    pub fn to_json(&self) -> String {
        let votes = Vec::from_iter(
            self.votes.iter().map(|(id, direction)| serde_json::json!({"post_id": id, "direction": direction})),
        );
        serde_json::json!({"reply_to": self.reply_to, "content": self.content, "votes": votes}).to_string()
    }
}

/// The number in a selector's last `[oasis reply choose N]`.
pub fn choice(text: &str) -> Option<u64> {
    let text = crate::text::half_width(text).to_lowercase();
    text.split('[')
        .skip(1)
        .filter_map(|piece| {
            let words =
                piece.split_once(']')?.0.trim_start().strip_prefix("oasis")?.trim_start().strip_prefix("reply")?;
            words.trim_start().strip_prefix("choose")?.trim().parse().ok()
        })
        .last()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_bad_vote_costs_only_itself() {
        let text = r##"{"content": "two
lines", "reply_to": "#2", "votes": [{"post_id": "1"}, 7, {"post_id": 2, "direction": "sideways"}, {"post_id": 3, "direction": "DOWN"}]}"##;
        let votes = vec![(1, Direction::Up), (3, Direction::Down)];
        assert_eq!(parse(text), Draft { content: "two lines".into(), reply_to: Some(2), votes });
    }

    #[test]
    fn prose_that_quotes_json_is_posted_whole() {
        let text = r#"Send {"role": "user", "content": "hi"} and nothing else."#;
        assert_eq!(parse(text).content, text);
    }

    #[test]
    fn a_selectors_last_choice_counts() {
        assert_eq!(
            choice("[oasis reply choose 1] or rather ［OASIS  Reply choose ２ ］, not [oasis reply choose N]"),
            Some(2)
        );
        assert_eq!(choice("oasis reply choose 3]"), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn json_is_found_in_any_wrapping(content in "[a-z]\\PC{0,40}[a-z]", before in "(Sure:\n)?(```json\n)?", after in "(\n```)?") {
            let draft = parse(&format!("{before}{}{after}", json!({"content": content, "votes": [{"post_id": 1}]})));
            prop_assert_eq!(draft, Draft { content, reply_to: None, votes: vec![(1, Direction::Up)] });
        }

        #[test]
        fn anything_else_is_posted_whole(text in "[a-z{}\"你:, \n]{0,400}") {
            prop_assert_eq!(parse(&text).content, text.trim());
        }
    }

    #[test]
    fn fuzz_posts() {
        let samples = [
            "```json\n{\"reply_to\": \"#2\", \"content\": \"a\nb\", \"votes\": [{\"post_id\": 1, \"direction\": \"down\"}, 3]}\n```",
            "I choose ［oasis reply choose ２］ {so}",
        ];
        crate::fuzz::fuzz(&samples, |text| {
            let (draft, _) = (parse(text), choice(text));
            assert_eq!(draft.content.is_empty(), text.trim().is_empty());
            assert!(draft.content.is_empty() || parse(&draft.to_json()).content == draft.content);
            true
        });
    }
}
