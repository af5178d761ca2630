//! What an agent is told. Of its owner there is only their profile, and what they have said to steer it.

use super::course::{Course, Move};
use crate::agent::{Prompts, prompt};
use crate::models::{Message, Request};
use crate::runs::Run;
use crate::worlds::conversation::END;
use crate::worlds::profile::Fact;
use crate::worlds::requests::view::{RequestView, Turn};

fn lines<'a>(facts: impl Iterator<Item = &'a Fact>) -> String {
    Vec::from_iter(facts.map(|fact| format!("- {fact}"))).join("\n")
}

fn system(prompts: &Prompts, request: &RequestView, steers: &[String]) -> String {
    let you = &request.you;
    let mut parts = vec![prompt!(prompts, "world/agent", owner = you.display_name)];
    parts.extend(request.world.iter().map(|world| {
        prompt!(
            prompts,
            "world/terms",
            name = world.display_name,
            summary = world.summary,
            rules = world.interaction_rules,
            prohibited = world.prohibited_rules,
            own = lines(you.profile.iter().filter(|fact| fact.searchable)),
        )
    }));
    let private = lines(you.profile.iter().filter(|fact| !fact.searchable));
    parts.extend((!private.is_empty()).then(|| prompt!(prompts, "world/private", facts = private)));
    // They stand here, since all that a user message holds may be the peer's.
    parts.extend((!steers.is_empty()).then(|| prompt!(prompts, "world/steers", steers = steers.join("\n- "))));
    parts.join("\n\n")
}

pub fn request(prompts: &Prompts, request: &RequestView, run: &Run, due: Move) -> Request {
    let Course { turns, state } = Course::of(run);
    let message = |Turn { turn, is_yours, text, asks_to_end }: &Turn| {
        let text = if *asks_to_end { format!("{text} {END}") } else { text.clone() };
        match (is_yours, turn) {
            (true, 1) => Message::User(prompt!(prompts, "world/opened", text = text)),
            (true, _) => Message::assistant(if text.is_empty() { "…" } else { &text }),
            (false, _) => Message::User(prompt!(prompts, "world/heard", text = text)),
        }
    };
    let peer =
        prompt!(prompts, "world/peer", name = request.peer.display_name, facts = lines(request.peer.profile.iter()));
    let mut messages = Vec::from_iter([Message::User(peer)].into_iter().chain(turns.iter().map(message)));
    if due == Move::Review {
        let usual = || prompt!(prompts, "world/usual-rating");
        let rules = request.world.as_ref().map_or_else(usual, |world| world.rating_rules.clone());
        let language = run.brief.language.english_name();
        messages.push(Message::User(prompt!(prompts, "world/review", rules = rules, language = language)));
    } else if state.is_some_and(|state| turns.len() + 2 >= state.max_turns) {
        messages.push(Message::User(prompt!(prompts, "world/wrap-up")));
    }
    Request { system: system(prompts, request, &run.steers), messages, ..Request::default() }
}
