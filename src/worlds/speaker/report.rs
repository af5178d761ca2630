//! What an owner sees of a conversation. All of it may have been shaped by the peer, so none of it is Markdown.

use caravan_bots::markdown::escape;
use serde::Deserialize;

use super::course::{Course, Move, OWN, PEER};
use crate::given::Given;
use crate::runs::Run;
use crate::text::{Language, half_width, one_line, say, shorten};
use crate::worlds::conversation::{EndReason, NO_REPLY, RATINGS, Rating, Reaction, Said};
use crate::worlds::requests::turns::{Judging, LONGEST_COMMENT};

const LONGEST_GLIMPSE: usize = 160;
/// Of a longer transcript a report has only the end. Its button gives the whole.
const LONGEST_TRANSCRIPT: usize = 12_000;

/// An agent's answer when it is asked to look back. A part that cannot be read costs no other.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Review {
    rating: Given<Mark>,
    comment: Given<String>,
    report: Given<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Mark {
    Number(u8),
    Text(String),
}

impl Review {
    pub fn read(answer: &str) -> Self {
        let mut objects = answer.match_indices('{').take(8).map(|(start, _)| &answer[start..]);
        objects.find_map(|json| serde_json::Deserializer::from_str(json).into_iter().next()?.ok()).unwrap_or_default()
    }

    pub fn judging(self) -> Judging {
        let rating = match self.rating {
            Given::Is(Mark::Number(number)) => Some(number),
            Given::Is(Mark::Text(text)) => half_width(&text).trim().trim_end_matches("/10").parse().ok(),
            Given::Absent | Given::Wrong(_) => None,
        };
        match (rating.filter(|rating| RATINGS.contains(rating)), self.comment) {
            (None, _) => Judging::default(),
            (Some(rating), Given::Is(comment)) => {
                Judging { rating: Given::Is(rating), comment: Given::Is(shorten(&comment, LONGEST_COMMENT - 1)) }
            }
            (Some(rating), _) => Judging { rating: Given::Is(rating), comment: Given::Absent },
        }
    }
}

/// Each by the speaker's place in the cast, with what the agent has said and the world has yet to confirm.
fn spoken(run: &Run, course: &Course) -> Vec<(usize, String)> {
    let last = run
        .replies()
        .last()
        .filter(|(step, reply)| Move::of(run.step(*step)) == Move::Speak && reply.text.trim() != NO_REPLY);
    let turns = course.turns.iter().map(|turn| (if turn.is_yours { OWN } else { PEER }, turn.text.clone()));
    turns.chain(last.map(|(_, reply)| (OWN, Said::read(&reply.text).text))).collect()
}

fn line(run: &Run, speaker: usize, text: &str) -> String {
    format!("**{}:** {}", escape(&one_line(&run.brief.cast[speaker].name)), escape(text))
}

pub fn transcript(run: &Run, course: &Course) -> Vec<String> {
    spoken(run, course)
        .iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(speaker, text)| line(run, *speaker, text))
        .collect()
}

pub fn phase(run: &Run, course: &Course) -> String {
    let (language, spoken) = (run.brief.language, spoken(run, course));
    let Some(state) = course.state.as_ref().filter(|state| state.end_reason.is_none()) else {
        return say!(language, "world-reviewing");
    };
    let turn = say!(language, "world-turn", turn = state.max_turns.min(spoken.len() + 1), most = state.max_turns);
    let last = spoken.last().map(|(speaker, text)| line(run, *speaker, &shorten(&one_line(text), LONGEST_GLIMPSE)));
    format!("{turn}\n{}", last.unwrap_or_default())
}

fn ending(reason: EndReason, language: Language) -> String {
    match reason {
        EndReason::MaxTurns => say!(language, "world-end-max-turns"),
        EndReason::MutualEnd => say!(language, "world-end-mutual"),
        EndReason::NoReply => say!(language, "world-end-no-reply"),
        EndReason::Timeout => say!(language, "world-end-timeout"),
        EndReason::Closed => say!(language, "world-end-closed"),
        EndReason::ReplyPolicy => say!(language, "world-end-broadcast"),
    }
}

fn rated(rating: Option<&Rating>, sentence: impl Fn(usize) -> String) -> Option<String> {
    let Rating { rating: mark, comment } = rating?;
    let comment = comment.iter().map(|comment| format!(" {}", escape(&shorten(&one_line(comment), LONGEST_COMMENT))));
    Some([sentence(usize::from((*mark)?))].into_iter().chain(comment).collect())
}

/// It leads with what the agent makes of the conversation.
pub fn whole(run: &Run, course: &Course) -> String {
    let (language, peer) = (run.brief.language, &run.brief.cast[PEER].name);
    let mut parts = vec![format!("🌍 **{}**", escape(&one_line(&run.brief.title)))];
    if let Some(Review { report: Given::Is(report), .. }) =
        Move::Review.replies(run).last().map(|(_, answer)| Review::read(answer))
    {
        parts.push(escape(report.trim()));
    }
    if let Some(state) = &course.state {
        let lines = [
            state.end_reason.map(|reason| ending(reason, language)),
            rated(state.your_rating.as_ref(), |rating| say!(language, "world-you-rated", name = peer, rating = rating)),
            rated(state.peer_rating.as_ref(), |rating| {
                say!(language, "world-peer-rated", name = peer, rating = rating)
            }),
            state.peer_reaction.map(|reaction| match reaction {
                Reaction::Like => say!(language, "world-liked", name = peer),
                Reaction::Dislike => say!(language, "world-disliked", name = peer),
            }),
        ];
        parts.push(Vec::from_iter(lines.into_iter().flatten()).join("\n"));
    }
    let (mut lines, mut length) = (transcript(run, course), 0);
    let fitting = lines.iter().rev().take_while(|line| {
        length += line.chars().count();
        length <= LONGEST_TRANSCRIPT
    });
    let left_out = lines.len() - fitting.count();
    parts.extend((left_out > 0).then(|| say!(language, "world-left-out", count = left_out)));
    parts.extend(lines.split_off(left_out));
    parts.join("\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_reviews() {
        let samples = [
            r#"{"rating": 7, "comment": "Kind", "report": "We met."}"#,
            "So {far}:\n```json\n{\"rating\": \"９/10\", \"comment\": 5}\n```",
        ];
        crate::fuzz::fuzz(&samples, |answer| {
            let Judging { rating, comment } = Review::read(answer).judging();
            assert!(!matches!(comment, Given::Is(text) if text.chars().count() > LONGEST_COMMENT));
            let Given::Is(rating) = rating else { return false };
            assert!(RATINGS.contains(&rating));
            true
        });
    }
}
