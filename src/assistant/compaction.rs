//! Keeps what a model is shown within its window. Only whole exchanges and whole rounds of tools are ever left out.

use crate::agent::history::Window;
use crate::agent::{Prompts, prompt};
use crate::config::Chains;
use crate::models::{BYTES_PER_TOKEN, Message, Wish};
use crate::runs::Round;

/// Every turn pays for its history, so that is kept short even where a window has room for more.
const MOST_HISTORY_BYTES: usize = 64 << 10;
const MOST_ROUNDS_BYTES: usize = 256 << 10;
/// Below this, summaries would be all that the user paid for.
const LEAST_BYTES: usize = 8 << 10;
/// A picture costs few tokens, but makes a request slow to send.
const MEDIA_WEIGHT: usize = 32 << 10;
const MOST_KEPT_RESULT_BYTES: usize = 32 << 10;

/// The bytes that the history may have, and as many for the turn's own work: each a third of the first model's window.
pub struct Room(usize);

impl Room {
    pub fn of(chains: &Chains, wish: &Wish) -> Self {
        let window = wish.models(chains, None).first().and_then(|&id| chains.models[id].facts.window);
        Self(window.map_or(usize::MAX, |tokens| (tokens.saturating_mul(BYTES_PER_TOKEN) / 3) as usize).max(LEAST_BYTES))
    }

    /// The position before which the window should give way to a summary, if it is time for that.
    pub fn cut(&self, window: &Window) -> Option<u64> {
        let most = self.0.min(MOST_HISTORY_BYTES);
        let cut = window.start_of_last(most / 4).filter(|_| window.bytes() > most)?;
        // The next message is most likely about the latest exchange, so that stays if it can.
        let latest = window.exchanges.last().filter(|(_, latest)| latest.bytes() <= most);
        Some(latest.map_or(cut, |(position, _)| cut.min(*position)))
    }

    /// The oldest results go half at a time, so that the start of the transcript seldom changes.
    pub fn fit(&self, prompts: &Prompts, rounds: &[Round]) -> Vec<Message> {
        let (most, mut rounds) =
            (self.0.min(MOST_ROUNDS_BYTES), rounds.iter().map(Round::messages).collect::<Vec<_>>());
        let (sizes, mut first_kept): (Vec<usize>, _) =
            (rounds.iter().map(|round| round.iter().map(weight).sum()).collect(), 0);
        for last in 0..sizes.len() {
            let bytes_from = |first: usize| sizes[first..=last].iter().sum::<usize>();
            if bytes_from(first_kept) > most {
                first_kept = (first_kept..last).find(|&first| bytes_from(first) <= most / 2).unwrap_or(last);
            }
        }
        for round in &mut rounds[..first_kept] {
            round.retain(|message| !matches!(message, Message::Media(_)));
            results(round).for_each(|text| *text = prompt!(prompts, "tools/left-out"));
        }
        rounds.concat()
    }
}

fn weight(message: &Message) -> usize {
    if matches!(message, Message::Media(_)) { MEDIA_WEIGHT } else { message.bytes() }
}

fn results(messages: &mut [Message]) -> impl Iterator<Item = &mut String> {
    messages
        .iter_mut()
        .filter_map(|message| if let Message::ToolResult { text, .. } = message { Some(text) } else { None })
}

/// For an exchange that is about to join the history.
pub fn shorten_results(prompts: &Prompts, messages: &mut [Message]) {
    let mut results: Vec<&mut String> = results(messages).collect();
    if results.iter().map(|text| text.len()).sum::<usize>() > MOST_KEPT_RESULT_BYTES {
        let share = MOST_KEPT_RESULT_BYTES / results.len();
        for text in results.iter_mut().filter(|text| text.len() > share) {
            text.replace_range(
                text.floor_char_boundary(share)..,
                &format!("…\n{}", prompt!(prompts, "tools/left-out")),
            );
        }
    }
}
