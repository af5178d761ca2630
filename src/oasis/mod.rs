//! The panel: experts post in parallel, then reply and vote, until they agree or the rounds run out.

mod forum;
mod post;

use std::sync::Arc;

use self::forum::{Forum, Post};
use crate::agent::{Agent, PANEL, Prompts, prompt};
use crate::models::{Message, Request};
use crate::runs::{Next, Outcome, Playbook, Policy, Run, Status, Step, StepId};
use crate::text::{Language, say};

pub const KIND: &str = "oasis";
const MOST_ROUNDS: u32 = 3;
const POSTS_FOR_THE_VERDICT: usize = 5;

/// The experts, then the moderator.
pub fn cast(language: Language) -> Vec<Agent> {
    PANEL.cast(language)
}

/// The moderator's place in the cast, which is also the number of experts.
fn moderator(run: &Run) -> usize {
    run.brief.cast.len() - 1
}

pub struct Panel(pub Arc<Prompts>);

impl Policy for Panel {
    fn next(&self, run: &Run) -> Option<Next> {
        if run.is_busy() {
            return None;
        }
        let step = |agent, round| Step { agent, round, after: run.current_round().collect(), ..Step::default() };
        let discuss = |round| Next::Steps((0..moderator(run)).map(|expert| step(expert, round)).collect());
        let Some(last) = run.steps().next_back() else { return Some(discuss(1)) };
        let round = run.step(last).round;
        let conclude = Next::Steps(vec![step(moderator(run), round)]);
        let is_verdict = run.step(last).agent == moderator(run);
        let forum = Forum::read(run, round);
        Some(match run.status(last) {
            Status::Failed(failure) if is_verdict || forum.posts.is_empty() => {
                Next::End(Outcome::Failed(failure.clone()))
            }
            Status::Finished { heard, reply } if is_verdict && *heard == run.steers.len() => {
                Next::End(Outcome::Answered(format!("{}\n\n{}", reply.text.trim(), tally(run, &forum))))
            }
            _ if is_verdict || round >= MOST_ROUNDS || forum.agrees(moderator(run)) => conclude,
            _ if run.current_round().all(|step| run.reply(step).is_none()) => conclude,
            _ => discuss(round + 1),
        })
    }

    fn request(&self, run: &Run, step: StepId) -> Request {
        let (prompts, agent) = (&self.0, run.agent(step));
        let (system, messages) = if run.step(step).agent == moderator(run) {
            (prompt!(prompts, "oasis/moderator", persona = agent.persona), self.summing_up(run, step))
        } else {
            (prompt!(prompts, "oasis/expert", name = agent.name, persona = agent.persona), self.discussion(run, step))
        };
        Request { system: prompts.with_rules(system, &run.brief.rules), messages, ..Request::default() }
    }
}

impl Panel {
    /// One expert's side of the discussion. Each round only adds to it, so vendors' caches serve the earlier ones.
    fn discussion(&self, run: &Run, step: StepId) -> Vec<Message> {
        let (expert, mut messages, mut heard) = (run.step(step).agent, Vec::new(), 0);
        for turn in (0..=step).filter(|&turn| run.step(turn).agent == expert) {
            let round = run.step(turn).round;
            messages.push(Message::User(if round == 1 {
                prompt!(self.0, "oasis/opening", question = run.brief.goal)
            } else {
                let forum = Forum::read(run, round - 1);
                let unseen = forum.posts.iter().filter(|post| post.round == round - 1 && post.author != expert);
                let votes = forum.posts.iter().filter(|post| !post.up.is_empty() || !post.down.is_empty());
                let lines = unseen.map(|post| self.show(run, post)).chain(votes.map(|post| self.show_votes(run, post)));
                prompt!(self.0, "oasis/round", round = round, posts = lines.collect::<Vec<_>>().join("\n\n"))
            }));
            if turn == step || run.reply(turn).is_some() {
                messages.extend(self.0.steers(&run.steers[std::mem::replace(&mut heard, run.heard_by(turn))..heard]));
                messages.extend(run.reply(turn).map(|reply| Message::assistant(&reply.text)));
            }
        }
        messages
    }

    /// The best posts, and each expert's last word so that no dissent is left out.
    fn summing_up(&self, run: &Run, step: StepId) -> Vec<Message> {
        let rounds = run.step(step).round;
        let forum = Forum::read(run, rounds);
        let best: Vec<usize> = forum.ranked().iter().take(POSTS_FOR_THE_VERDICT).map(|post| post.id).collect();
        let is_last_word = |post: &Post| forum.posts[post.id..].iter().all(|later| later.author != post.author);
        let posts = (forum.posts.iter().filter(|post| best.contains(&post.id) || is_last_word(post)))
            .map(|post| format!("{}\n{}", self.show(run, post), self.show_votes(run, post)));
        let posts = posts.collect::<Vec<_>>().join("\n\n");
        let ask = prompt!(self.0, "oasis/verdict", question = run.brief.goal, rounds = rounds, posts = posts);
        [Message::User(ask)].into_iter().chain(self.0.steers(&run.steers)).collect()
    }

    fn show(&self, run: &Run, post: &Post) -> String {
        let author = &run.brief.cast[post.author].name;
        let reply_to = post.reply_to.map(|id| format!(" → #{id}")).unwrap_or_default();
        prompt!(self.0, "oasis/post", id = post.id, author = author, reply_to = reply_to, text = post.content)
    }

    fn show_votes(&self, run: &Run, post: &Post) -> String {
        prompt!(self.0, "oasis/votes", id = post.id, up = names(run, &post.up), down = names(run, &post.down))
    }
}

impl Playbook for Panel {
    fn emblem(&self) -> &'static str {
        "🏝"
    }

    fn phase(&self, run: &Run) -> String {
        let language = run.brief.language;
        match run.steps().next_back().map(|last| run.step(last)) {
            Some(step) if step.agent < moderator(run) => {
                say!(language, "oasis-round", round = u64::from(step.round), most = u64::from(MOST_ROUNDS))
            }
            _ => say!(language, "oasis-concluding"),
        }
    }

    fn posts(&self, run: &Run) -> Vec<String> {
        let show = |post: &Post| {
            let (author, up, down) = (&run.brief.cast[post.author].name, post.up.len(), post.down.len());
            let heading = say!(run.brief.language, "oasis-post", id = post.id, author = author, up = up, down = down);
            let reply_to = post.reply_to.map(|id| format!(" ↩ #{id}")).unwrap_or_default();
            format!("{heading}{reply_to}\n{}", post.content)
        };
        Forum::read(run, MOST_ROUNDS).posts.iter().map(show).collect()
    }
}

/// The count under the verdict. It comes from the votes, so the dissent is named whatever the moderator writes.
fn tally(run: &Run, forum: &Forum) -> String {
    let language = run.brief.language;
    let Some(best) = forum.ranked().into_iter().next().filter(|best| !best.up.is_empty()) else {
        return say!(language, "oasis-no-favourite");
    };
    let (author, backers) = (&run.brief.cast[best.author].name, names(run, &best.up));
    let mut lines = vec![say!(language, "oasis-favourite", id = best.id, author = author, backers = backers)];
    let silent = |expert: &usize| *expert != best.author && !best.up.contains(expert) && !best.down.contains(expert);
    let abstained: Vec<usize> = (0..moderator(run)).filter(silent).collect();
    if !best.down.is_empty() {
        lines.push(say!(language, "oasis-dissent", names = names(run, &best.down)));
    }
    if !abstained.is_empty() {
        lines.push(say!(language, "oasis-abstained", names = names(run, &abstained)));
    }
    if lines.len() == 1 {
        lines.push(say!(language, "oasis-unanimous"));
    }
    lines.join(" ")
}

fn names(run: &Run, experts: &[usize]) -> String {
    let names: Vec<&str> = experts.iter().map(|&expert| run.brief.cast[expert].name.as_str()).collect();
    if names.is_empty() { "-".to_owned() } else { names.join(", ") }
}
